/* Shapes of the instructions that compute an integer from integers. A shape is the loop over lanes
 * that a family of instructions shares; it takes the function for one lane as an argument. */
#pragma once

#include "target-riscv-simt/engine/handlers/dispatch.h"
#include "target-riscv-simt/engine/handlers/semantics_integer.h"

typedef xreg IntegerSemantics(xreg a, xreg b);

ALWAYS_INLINE Budget finish_integer(OP_PARAMS, const Row *result, bool whole)
{
    row_commit(cpu, integer_row(cpu, op->rd), result, sizeof(xreg), whole);
    return run_next(OP_ARGS);
}

ALWAYS_INLINE Budget shape_rr(OP_PARAMS, IntegerSemantics *semantics, bool whole)
{
    const Row *a = integer_row(cpu, op->rs1), *b = integer_row(cpu, op->rs2);
    Row local, *to = integer_row(cpu, op->rd), *result = row_begin(cpu, to, &local, whole);
    FOR_ALL_LANES (lane)
        result->x[lane] = semantics(a->x[lane], b->x[lane]);
    row_end(cpu, to, result, sizeof(xreg), whole);
    return run_next(OP_ARGS);
}

ALWAYS_INLINE Budget shape_ri(OP_PARAMS, IntegerSemantics *semantics, bool whole)
{
    const Row *a = integer_row(cpu, op->rs1);
    xreg immediate = (xreg)op->immediate;
    Row local, *to = integer_row(cpu, op->rd), *result = row_begin(cpu, to, &local, whole);
    FOR_ALL_LANES (lane)
        result->x[lane] = semantics(a->x[lane], immediate);
    row_end(cpu, to, result, sizeof(xreg), whole);
    return run_next(OP_ARGS);
}

/* Writes `first` to every lane, plus the lane's number if `counting` is all ones and not zero. */
ALWAYS_INLINE void write_sequence(Cpu *cpu, unsigned row, xreg first, xreg counting, bool whole)
{
    Row local, *to = integer_row(cpu, row), *result = row_begin(cpu, to, &local, whole);
    FOR_ALL_LANES (lane)
        result->x[lane] = first + (lane_numbers.x[lane] & counting);
    row_end(cpu, to, result, sizeof(xreg), whole);
}

ALWAYS_INLINE void broadcast(Cpu *cpu, unsigned row, xreg value, bool whole)
{
    write_sequence(cpu, row, value, 0, whole);
}

ALWAYS_INLINE Budget shape_sequence(OP_PARAMS, xreg first, xreg counting, bool whole)
{
    write_sequence(cpu, op->rd, first, counting, whole);
    return run_next(OP_ARGS);
}

ALWAYS_INLINE Budget shape_id(OP_PARAMS, bool whole)
{
    return shape_sequence(OP_ARGS, (xreg)cpu_id(cpu, op->csr, 0), (xreg)op->immediate, whole);
}

#define SHAPE_coordinate(name, helper)                                                             \
    DEFINE_HANDLER(name, cpu->is_one_row ? shape_id(OP_ARGS, is_whole(cpu))                        \
                                         : run_helper(OP_ARGS, helper))

/* No vector unit has 64-bit division or high multiplication. But operands are often below 2^31,
 * and then `narrow`, which works on words, gives the same. */
ALWAYS_INLINE Budget shape_rr_wide(OP_PARAMS, IntegerSemantics *semantics, IntegerSemantics *narrow)
{
    if (XLEN == 32)
        return shape_rr(OP_ARGS, semantics, is_whole(cpu));
    const Row *a = integer_row(cpu, op->rs1), *b = integer_row(cpu, op->rs2);
    if (LANES > 1 && narrow &&
        !(active_lanes(cpu) &
          LANES_WHERE(lane, sizeof(xreg), (a->x[lane] | b->x[lane]) >> 31 != 0)))
        return shape_rr(OP_ARGS, narrow, is_whole(cpu));
    Row *result = integer_row(cpu, op->rd);
    FOR_EACH_LANE (lane, active_lanes(cpu))
        result->x[lane] = semantics(a->x[lane], b->x[lane]);
    return run_next(OP_ARGS);
}

#define SHAPE_rr(name, semantics) DEFINE_ARITHMETIC(name, shape_rr(OP_ARGS, sem_##semantics, whole))
#define SHAPE_ri(name, semantics) DEFINE_ARITHMETIC(name, shape_ri(OP_ARGS, sem_##semantics, whole))
#define SHAPE_unary(name, semantics)                                                               \
    DEFINE_HANDLER(name, shape_ri(OP_ARGS, sem_##semantics, is_whole(cpu)))
#define SHAPE_rr_wide(name, semantics)                                                             \
    DEFINE_HANDLER(name, shape_rr_wide(OP_ARGS, sem_##semantics, NULL))
#define SHAPE_divide(name, semantics, narrow)                                                      \
    DEFINE_HANDLER(name, shape_rr_wide(OP_ARGS, sem_##semantics, sem_##narrow))
#define SHAPE_constant(name, ...)                                                                  \
    DEFINE_ARITHMETIC(name, shape_sequence(OP_ARGS, (xreg)op->immediate, 0, whole))
/* It needs no handler, since the translator turns it into a constant. */
#define SHAPE_idle(name, ...) DEFINE_OPERATION(name, NULL, NULL, NULL)
