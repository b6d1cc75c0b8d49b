/* Shapes of branches and jumps. */
#pragma once

#include "target-riscv-simt/engine/handlers/shapes_integer.h"

OUT_OF_LINE void tell_mechanism_of_split(OP_PARAMS, LaneMask taken)
{
    core_count_issued(cpu, budget);
    vector_unit_release();
    Path sides[] = {{(GuestAddr)op->immediate, taken},
                    {op_next_pc(op, XLEN), active_lanes(cpu) & ~taken}};
    cpu->schedule.active.pc = op->pc;
    flow_step(cpu, core_of(cpu)->counters, sides, 2, 0);
}

OUT_OF_LINE Budget split(OP_PARAMS, LaneMask taken)
{
    if (unlikely((GuestAddr)op->immediate == op_next_pc(op, XLEN)))
        return run_next(OP_ARGS);
    if (unlikely(cpu->mechanism->nesting))
        return run_helper(OP_ARGS, system_divergence);
    budget += op->refund;
    tell_mechanism_of_split(OP_ARGS, taken);
    return run_active_path(cpu, budget);
}

ALWAYS_INLINE LaneMask lanes_taking(const Op *op, Cpu *cpu, IntegerSemantics *condition)
{
    const Row *a = integer_row(cpu, op->rs1), *b = integer_row(cpu, op->rs2);
    return active_lanes(cpu) &
           LANES_WHERE(lane, sizeof(xreg), condition(a->x[lane], b->x[lane]) != 0);
}

ALWAYS_INLINE Budget shape_branch(OP_PARAMS, IntegerSemantics *condition, bool whole)
{
    LaneMask active = active_lanes(cpu), taken = lanes_taking(op, cpu, condition);
    if (!taken)
        return run_next(OP_ARGS);
    if (taken == active)
        return jump_directly(OP_ARGS, whole);
    return split(OP_ARGS, taken);
}

ALWAYS_INLINE void write_link(const Op *op, Cpu *cpu, bool whole)
{
    if (LANES == 1 || op->rd != ROW_SINK)
        broadcast(cpu, op->rd, (xreg)op_next_pc(op, XLEN), whole);
}

ALWAYS_INLINE Budget shape_jump(OP_PARAMS, bool whole)
{
    write_link(op, cpu, whole);
    return jump_directly(OP_ARGS, whole);
}

ALWAYS_INLINE xreg indirect_target(const Op *op, xreg base)
{
    return (base + (xreg)op->immediate) & ~(xreg)1;
}

OUT_OF_LINE void tell_mechanism_of_targets(OP_PARAMS)
{
    const Row *base = integer_row(cpu, op->rs1);
    Path targets[LANES];
    unsigned count = 0;
    for (LaneMask left = active_lanes(cpu); left; left &= ~targets[count++].lanes) {
        xreg target = indirect_target(op, base->x[lanes_first(left)]);
        LaneMask same =
            LANES_WHERE(lane, sizeof(xreg), indirect_target(op, base->x[lane]) == target);
        targets[count] = (Path){target, left & same};
    }
    write_link(op, cpu, false);
    core_count_issued(cpu, budget);
    vector_unit_release();
    cpu->schedule.active.pc = op->pc;
    flow_step(cpu, core_of(cpu)->counters, targets, count, op->calls);
}

OUT_OF_LINE Budget jump_apart(OP_PARAMS)
{
    if (unlikely(cpu->mechanism->nesting))
        return run_helper(OP_ARGS, system_divergence);
    budget += op->refund;
    tell_mechanism_of_targets(OP_ARGS);
    return run_active_path(cpu, budget);
}

ALWAYS_INLINE Budget shape_jump_indirect(OP_PARAMS, bool whole)
{
    const Row *base = integer_row(cpu, op->rs1);
    xreg first = base->x[lanes_first(active_lanes(cpu))];
    if (unlikely(!IN_ACTIVE_LANES(cpu, lane, sizeof(xreg), base->x[lane] == first)))
        return jump_apart(OP_ARGS);
    xreg target = indirect_target(op, first);
    write_link(op, cpu, whole);
    return jump_indirectly(OP_ARGS, target, whole);
}

/* A fence needs the host's only while other host threads run: warps on one thread see each other's
 * accesses in order. */
ALWAYS_INLINE Budget shape_fence(OP_PARAMS)
{
    if (core_of(cpu)->concurrent)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return run_next(OP_ARGS);
}

#define SHAPE_branch(name, condition)                                                              \
    DEFINE_WHOLE_AND_MASKED(name, shape_branch(OP_ARGS, sem_##condition, whole))
#define SHAPE_control(name, shape) DEFINE_WHOLE_AND_MASKED(name, shape_##shape(OP_ARGS, whole))
#define SHAPE_plain(name, shape) DEFINE_HANDLER(name, shape_##shape(OP_ARGS))
