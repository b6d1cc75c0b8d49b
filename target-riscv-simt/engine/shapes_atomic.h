/* The shape of atomic read-modify-write instructions. Lanes take effect in ascending order. */
#pragma once

#include "target-riscv-simt/engine/shapes_memory.h"

/* Sign-extended words order as the words do, signed or not, so XLEN semantics serve both sizes. */
ALWAYS_INLINE xreg update(uint8_t *place, xreg operand, unsigned size, IntegerSemantics *semantics)
{
    xreg old = size == 4 ? (xreg)(int32_t)unit_read(place, 4) : (xreg)unit_read(place, 8);
    unit_write(place, size, semantics(old, size == 4 ? (xreg)(int32_t)operand : operand));
    return old;
}

/* For addresses that do not all lie in one region. */
OUT_OF_LINE Fuel atomic_anywhere(OP_PARAMS, IntegerSemantics *semantics)
{
    cpu->schedule.active.pc = op->pc;
    vector_unit_release();
    if (!access_check_atomic(op, cpu, engine, ACCESS_READ | ACCESS_WRITE))
        return fuel + op->refund;
    move_window(op, cpu, engine, ACCESS_READ | ACCESS_WRITE);
    const Row *operands = integer_row(cpu, op->rs2);
    FOR_EACH_LANE (lane, active_lanes(cpu)) {
        uint8_t *place = memory_locate(engine->memory, address_in(op, cpu, lane));
        integer_row(cpu, op->rd)->x[lane] = update(place, operands->x[lane], op->size, semantics);
    }
    return run_next(OP_ARGS);
}

ALWAYS_INLINE Fuel shape_atomic(OP_PARAMS, unsigned size, IntegerSemantics *semantics)
{
    const Row *addresses = integer_row(cpu, op->rs1), *operands = integer_row(cpu, op->rs2);
    if (unlikely(!IN_ACTIVE_LANES(
            cpu, lane, in_window(op, addresses->x[lane]) & (addresses->x[lane] % size == 0))))
        return atomic_anywhere(OP_ARGS, semantics);
    Row *result = integer_row(cpu, op->rd);
    uint8_t *flat = engine->flat;
    IN_EACH_ACTIVE_LANE(cpu, lane,
                        result->x[lane] =
                            update(flat + addresses->x[lane], operands->x[lane], size, semantics));
    return run_next(OP_ARGS);
}

#define SHAPE_atomic(name, size, semantics)                                                        \
    DEFINE_HANDLER(name, shape_atomic(OP_ARGS, size, sem_##semantics))
