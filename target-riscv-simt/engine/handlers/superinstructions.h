/* Superinstructions: handlers that run two neighbouring operations, and so save an indirect jump.
 * That jump costs as much as a simple operation on a whole warp, and several times as much as one
 * on a lone thread.
 *
 * A superinstruction is made from the same shapes as its two operations. The second operation keeps
 * its own handler, which runs whenever the first one meets an unusual case. */
#pragma once

#include "target-riscv-simt/engine/handlers/shapes_control.h"
#include "target-riscv-simt/engine/handlers/shapes_memory.h"

/* The first half returns true after handling its usual case. Otherwise it does nothing, and returns
 * false. */
#define FIRST_rr(name, semantics) (compute_rr(op, cpu, sem_##semantics, whole), true)
#define FIRST_ri(name, semantics) (compute_ri(op, cpu, sem_##semantics, whole), true)
#define FIRST_constant(name, ...) (broadcast(cpu, op->rd, (xreg)op->immediate, whole), true)
#define FIRST_branch(name, condition) (!lanes_taking(op, cpu, sem_##condition))
#define FIRST_load(name, ...) try_load_uniform(op, cpu, op_##name##_handlers.access)
#define FIRST_store(name, ...) try_store_uniform(op, cpu, op_##name##_handlers.access)

#define SECOND_rr(name, semantics) shape_rr(OP_ARGS, sem_##semantics, whole)
#define SECOND_ri(name, semantics) shape_ri(OP_ARGS, sem_##semantics, whole)
#define SECOND_constant(name, ...) shape_sequence(OP_ARGS, (xreg)op->immediate, 0, whole)
#define SECOND_branch(name, condition) shape_branch(OP_ARGS, sem_##condition, whole)
#define SECOND_control(name, shape) shape_##shape(OP_ARGS, whole)
#define SECOND_load(name, ...) (FIRST_load(name) ? run_next(OP_ARGS) : op->run(OP_ARGS))
#define SECOND_store(name, ...) (FIRST_store(name) ? run_next(OP_ARGS) : op->run(OP_ARGS))

#define FUSIBLE_FIRST(name, shape, ...)                                                            \
    ALWAYS_INLINE bool first_##name(const Op *op, Cpu *cpu, bool whole G_GNUC_UNUSED)              \
    {                                                                                              \
        return FIRST_##shape(name, __VA_ARGS__);                                                   \
    }
#define FUSIBLE_SECOND(name, shape, ...)                                                           \
    ALWAYS_INLINE Budget second_##name(OP_PARAMS, bool whole G_GNUC_UNUSED)                        \
    {                                                                                              \
        return SECOND_##shape(name, __VA_ARGS__);                                                  \
    }
#define FUSIBLE(...) FUSIBLE_FIRST(__VA_ARGS__) FUSIBLE_SECOND(__VA_ARGS__)

/* Each instruction of these shapes gets its two halves, from its row in the table. */
#define HALVES_rr(name, ...) FUSIBLE(name, rr, __VA_ARGS__)
#define HALVES_ri(name, ...) FUSIBLE(name, ri, __VA_ARGS__)
#define HALVES_constant(name, ...) FUSIBLE(name, constant, __VA_ARGS__)
#define HALVES_branch(name, ...) FUSIBLE(name, branch, __VA_ARGS__)
#define HALVES_load(name, ...) FUSIBLE(name, load, __VA_ARGS__)
#define HALVES_store(name, ...) FUSIBLE(name, store, __VA_ARGS__)
#define HALVES_control(name, ...) FUSIBLE_SECOND(name, control, __VA_ARGS__)
#define HALVES_rr_wide(...)
#define HALVES_divide(...)
#define HALVES_unary(...)
#define HALVES_plain(...)
#define HALVES_helper(...)
#define HALVES_atomic(...)
#define HALVES_collective(...)
#define HALVES_from_float(...)
#define HALVES_to_float(...)
#define FLOAT(...)
#define INSN(name, pattern, operands, xlens, extension, properties, shape, ...)                    \
    ONLY_ON_##xlens(HALVES_##shape(name, __VA_ARGS__))
#include "target-riscv-simt/isa/insns.def"

/* The instructions that are fused: the commonest in compiled code. The number of handlers is the
 * product of the two lists, so wide rows, which gain less, get shorter ones. A macro cannot expand
 * within itself, so each list is spelled once for first operations and once for second ones. */
/* clang-format off */
#if !SPECIALISED
#define EACH_FIRST(X)
#elif LANES == 1
#define EACH_FIRST(X)                                                                              \
    X(lui) X(addi) X(add) X(sub) X(slli) X(srli) X(andi) X(and) X(or) X(xor) X(mul)                \
    X(beq) X(bne) X(blt) X(bge) X(bltu) X(bgeu) X(lw) X(lh) X(lbu) X(sw) X(sb)                     \
    ONLY_ON_RV64(X(addiw) X(addw) X(slliw) X(srliw) X(mulw) X(ld) X(sd))
#define EACH_SECOND(X, a)                                                                          \
    X(a, lui) X(a, addi) X(a, add) X(a, sub) X(a, slli) X(a, srli) X(a, andi) X(a, and) X(a, or)   \
    X(a, xor) X(a, mul) X(a, beq) X(a, bne) X(a, blt) X(a, bge) X(a, bltu) X(a, bgeu) X(a, lw)     \
    X(a, lh) X(a, lbu) X(a, sw) X(a, sb) X(a, jal) X(a, jalr)                                      \
    ONLY_ON_RV64(X(a, addiw) X(a, addw) X(a, slliw) X(a, srliw) X(a, mulw) X(a, ld) X(a, sd))
#else
#define EACH_FIRST(X)                                                                              \
    X(lui) X(addi) X(add) X(slli) X(srli) X(andi) X(and) X(or) X(xor)                              \
    ONLY_ON_RV64(X(addiw) X(addw) X(slliw) X(srliw))
#define EACH_SECOND(X, a)                                                                          \
    X(a, lui) X(a, addi) X(a, add) X(a, slli) X(a, srli) X(a, andi) X(a, and) X(a, or) X(a, xor)   \
    X(a, beq) X(a, bne) X(a, bltu)                                                                 \
    ONLY_ON_RV64(X(a, addiw) X(a, addw) X(a, slliw) X(a, srliw))
#endif
/* clang-format on */

/* Only loads, stores and branches can fail as the first half, and only a lone thread's are fused
 * there. So the fallback is the handler for whole warps. */
#define SUPERINSTRUCTION_BODY(a, b)                                                                \
    (likely(first_##a(op, cpu, whole)) ? second_##b(op + 1, cpu, budget, whole)                    \
                                       : op_##a##_operation.whole(OP_ARGS))
#if XLEN == 32 || LANES == 1
#define DEFINE_SUPERINSTRUCTION(a, b)                                                              \
    DEFINE_WHOLE_AND_MASKED(a##_then_##b, SUPERINSTRUCTION_BODY(a, b))
#else
/* Masked operations on rows of doublewords are so long that a jump between them hardly counts. */
#define DEFINE_SUPERINSTRUCTION(a, b)                                                              \
    static Budget a##_then_##b##_whole(OP_PARAMS)                                                  \
    {                                                                                              \
        const bool whole = true;                                                                   \
        return SUPERINSTRUCTION_BODY(a, b);                                                        \
    }                                                                                              \
    DEFINE_OPERATION(a##_then_##b, NULL, a##_then_##b##_whole, NULL)
#endif
#define DEFINE_SUPERINSTRUCTIONS(a) EACH_SECOND(DEFINE_SUPERINSTRUCTION, a)
EACH_FIRST(DEFINE_SUPERINSTRUCTIONS)

#define SUPERINSTRUCTION_CASE(a, b)                                                                \
    case OP_##a *OPERATION_COUNT + OP_##b:                                                         \
        return HANDLER_OF(a##_then_##b, whole);
#define SUPERINSTRUCTION_CASES(a) EACH_SECOND(SUPERINSTRUCTION_CASE, a)

/* NOLINTNEXTLINE(readability-function-size): it is a table */
static Handler *find_superinstruction(unsigned first, unsigned second, bool whole G_GNUC_UNUSED)
{
    switch (first * OPERATION_COUNT + second) {
        EACH_FIRST(SUPERINSTRUCTION_CASES)
    default:
        return NULL;
    }
}
