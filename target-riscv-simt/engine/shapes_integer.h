/* Shapes of the instructions that compute an integer from integers. */
#pragma once

#include "target-riscv-simt/engine/dispatch.h"
#include "target-riscv-simt/engine/semantics_integer.h"

typedef xreg IntegerSemantics(xreg a, xreg b);

ALWAYS_INLINE Fuel finish_integer(OP_PARAMS, const Row *result, bool whole)
{
    row_commit(cpu, integer_row(cpu, op->rd), result, sizeof(xreg), whole);
    return run_next(OP_ARGS);
}

ALWAYS_INLINE Fuel shape_rr(OP_PARAMS, IntegerSemantics *semantics, bool whole)
{
    const Row *a = integer_row(cpu, op->rs1), *b = integer_row(cpu, op->rs2);
    Row result;
    FOR_ALL_LANES (lane)
        result.x[lane] = semantics(a->x[lane], b->x[lane]);
    return finish_integer(OP_ARGS, &result, whole);
}

ALWAYS_INLINE Fuel shape_ri(OP_PARAMS, IntegerSemantics *semantics, bool whole)
{
    const Row *a = integer_row(cpu, op->rs1);
    xreg immediate = (xreg)op->immediate;
    Row result;
    FOR_ALL_LANES (lane)
        result.x[lane] = semantics(a->x[lane], immediate);
    return finish_integer(OP_ARGS, &result, whole);
}

/* No vector unit has 64-bit division or high multiplication, so lanes that are off would cost. */
ALWAYS_INLINE Fuel shape_rr_wide(OP_PARAMS, IntegerSemantics *semantics)
{
    if (XLEN == 32)
        return shape_rr(OP_ARGS, semantics, is_whole(cpu));
    const Row *a = integer_row(cpu, op->rs1), *b = integer_row(cpu, op->rs2);
    Row *result = integer_row(cpu, op->rd);
    FOR_EACH_LANE (lane, active_lanes(cpu))
        result->x[lane] = semantics(a->x[lane], b->x[lane]);
    return run_next(OP_ARGS);
}

/* `first` in lane 0, and one more in each next lane where `counting` is all ones. */
ALWAYS_INLINE Fuel shape_sequence(OP_PARAMS, xreg first, xreg counting, bool whole)
{
    Row result;
    FOR_ALL_LANES (lane)
        result.x[lane] = first + (lane_numbers.x[lane] & counting);
    return finish_integer(OP_ARGS, &result, whole);
}

#define SHAPE_rr(name, semantics)                                                                  \
    DEFINE_HANDLER_PAIR(name, shape_rr(OP_ARGS, sem_##semantics, whole))
#define SHAPE_ri(name, semantics)                                                                  \
    DEFINE_HANDLER_PAIR(name, shape_ri(OP_ARGS, sem_##semantics, whole))
#define SHAPE_unary(name, semantics)                                                               \
    DEFINE_HANDLER(name, shape_ri(OP_ARGS, sem_##semantics, is_whole(cpu)))
#define SHAPE_rr_wide(name, semantics) DEFINE_HANDLER(name, shape_rr_wide(OP_ARGS, sem_##semantics))
#define SHAPE_constant(name, ...)                                                                  \
    DEFINE_HANDLER_PAIR(name, shape_sequence(OP_ARGS, (xreg)op->immediate, 0, whole))
