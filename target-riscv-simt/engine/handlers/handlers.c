/* One back end: the handlers of all operations, made from the rows of insns.def. The build compiles
 * this file once per vector unit, XLEN and row width, with SIMD_HEADER, XLEN, LANES, SPECIALISED
 * and BACKEND_SYMBOL set. */
#include "target-riscv-simt/engine/handlers/shapes_atomic.h"
#include "target-riscv-simt/engine/handlers/shapes_collective.h"
#include "target-riscv-simt/engine/handlers/shapes_control.h"
#include "target-riscv-simt/engine/handlers/shapes_float.h"

#define ONLY_ON_ANY(...) __VA_ARGS__
#if XLEN == 32
#define ONLY_ON_RV32(...) __VA_ARGS__
#define ONLY_ON_RV64(...)
#else
#define ONLY_ON_RV32(...)
#define ONLY_ON_RV64(...) __VA_ARGS__
#endif

#define INSN(name, pattern, operands, xlens, extension, properties, shape, ...)                    \
    ONLY_ON_##xlens(SHAPE_##shape(op_##name, __VA_ARGS__))
#include "target-riscv-simt/isa/insns.def"

static Budget step_mechanism(OP_PARAMS)
{
    cpu->schedule.active.pc = op[-1].pc;
    tell_mechanism(cpu, budget, (GuestAddr)op->immediate, 0);
    return run_active_path(cpu, budget);
}

OUT_OF_LINE Budget fill_tls(OP_PARAMS)
{
    vector_unit_release();
    cpu_fill_tls(cpu);
    return run_next(OP_ARGS);
}

/* The immediate is 1 if the next instruction adds rs2 to sp, and -1 if it subtracts it. */
ALWAYS_INLINE Budget check_stack(OP_PARAMS)
{
    const Row *sp = integer_row(cpu, REG_SP), *change = integer_row(cpu, op->rs2);
    const Row *bottom = integer_row(cpu, ROW_STACK_BOTTOM);
    bool subtracts = op->immediate < 0;
    if (likely(IN_ACTIVE_LANES(cpu, lane, WORD,
                               sp->x[lane] + (subtracts ? -change->x[lane] : change->x[lane]) -
                                       bottom->x[lane] <=
                                   (xreg)cpu->stacks.size)))
        return run_next(OP_ARGS);
    return run_helper(OP_ARGS, access_check_new_frame);
}

ALWAYS_INLINE AddressShape address_shape(const Op *op, Cpu *cpu)
{
    if (IN_ACTIVE_LANES(cpu, lane, WORD,
                        stack_offset_in(op, cpu, lane) < (xreg)cpu->interleaved_size))
        return ADDRESSES_OWN_STACKS;
    if (bases_are_equal(op, cpu))
        return ADDRESSES_UNIFORM;
    if (bases_are_contiguous(op, cpu, op->size))
        return ADDRESSES_CONTIGUOUS;
    return ADDRESSES_SCATTERED;
}

ALWAYS_INLINE Budget probe_access(OP_PARAMS)
{
    core_of(cpu)->probed.shape = address_shape(op, cpu);
    FOR_ALL_LANES (lane)
        core_of(cpu)->probed.addresses[lane] = address_in(op, cpu, lane);
    return run_helper(OP_ARGS, probing_access);
}

DEFINE_WHOLE_AND_MASKED(fall_through, jump_directly(OP_ARGS, whole))
DEFINE_WHOLE_AND_MASKED(read_id, shape_id(OP_ARGS, whole))
DEFINE_HANDLER(step_mechanism, step_mechanism(OP_ARGS))
DEFINE_HANDLER(fill_tls, cpu->tls_pending ? fill_tls(OP_ARGS) : run_next(OP_ARGS))
DEFINE_HANDLER(check_stack, check_stack(OP_ARGS))
DEFINE_HANDLER(probe_access, probe_access(OP_ARGS))
DEFINE_HANDLER(probe_block, run_helper(OP_ARGS, cache_block_probe))
DEFINE_HANDLER(probe, run_helper(OP_ARGS, probing_instruction))
DEFINE_HANDLER(illegal, run_helper(OP_ARGS, system_illegal))
DEFINE_HANDLER(fetch_fault, run_helper(OP_ARGS, system_fetch_fault))

static Handler *find_handler(unsigned opcode, bool whole)
{
#define HANDLER_CASE(opcode, name)                                                                 \
    case opcode:                                                                                   \
        return HANDLER_OF(name, whole);
#define INSN(name, pattern, operands, xlens, ...)                                                  \
    ONLY_ON_##xlens(HANDLER_CASE(OP_##name, op_##name))
    switch (opcode) {
#include "target-riscv-simt/isa/insns.def"
        HANDLER_CASE(OP_FALL_THROUGH, fall_through)
        HANDLER_CASE(OP_FETCH_FAULT, fetch_fault)
        HANDLER_CASE(OP_PROBE, probe)
        HANDLER_CASE(OP_PROBE_ACCESS, probe_access)
        HANDLER_CASE(OP_PROBE_BLOCK, probe_block)
        HANDLER_CASE(OP_FILL_TLS, fill_tls)
        HANDLER_CASE(OP_CHECK_STACK, check_stack)
        HANDLER_CASE(OP_STEP_MECHANISM, step_mechanism)
        HANDLER_CASE(OP_READ_ID, read_id)
    default:
        return HANDLER_OF(illegal, whole);
    }
}

static const AccessHandlers *find_access(unsigned opcode)
{
#define INSN(name, pattern, operands, xlens, ...)                                                  \
    ONLY_ON_##xlens(case OP_##name : return op_##name##_operation.access;)
    switch (opcode) {
#include "target-riscv-simt/isa/insns.def"
    default:
        return NULL;
    }
}

static void start_registers(Cpu *cpu, const StartRegisters *registers)
{
    const StartRegisters start = *registers;
    const Row *bottom = integer_row(cpu, ROW_STACK_BOTTOM);
    xreg has_tls = start.has_tls ? ~(xreg)0 : 0;
    FOR_ALL_LANES (lane) {
        integer_row(cpu, REG_RA)->x[lane] = (xreg)start.ra;
        integer_row(cpu, REG_SP)->x[lane] = bottom->x[lane] + (xreg)start.sp_offset;
        integer_row(cpu, REG_GP)->x[lane] = (xreg)start.gp;
        integer_row(cpu, REG_TP)->x[lane] = (bottom->x[lane] + (xreg)start.tp_offset) & has_tls;
        integer_row(cpu, REG_A0)->x[lane] = (xreg)start.a0;
    }
    vector_unit_release();
}

const Backend BACKEND_SYMBOL = {
    .xlen = XLEN,
    .width = LANES,
    .find_handler = find_handler,
    .find_access = find_access,
    .run = run_warp,
    .start_registers = start_registers,
};
