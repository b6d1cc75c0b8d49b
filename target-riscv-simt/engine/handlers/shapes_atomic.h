/* The shape of atomic read-modify-write instructions. Lanes take effect in ascending order. */
#pragma once

#include "target-riscv-simt/engine/handlers/shapes_memory.h"

/* The sum of two floats that are given as bits. It rounds to nearest, and raises no flags. */
#define FLOAT_SUM(name, real, bits, canonical_nan)                                                 \
    ALWAYS_INLINE xreg sem_##name(xreg a, xreg b)                                                  \
    {                                                                                              \
        union {                                                                                    \
            bits word;                                                                             \
            real value;                                                                            \
        } sum = {(bits)a}, addend = {(bits)b};                                                     \
        sum.value += addend.value;                                                                 \
        return (xreg)(__builtin_isnan(sum.value) ? (canonical_nan) : sum.word);                    \
    }

FLOAT_SUM(add_singles, float, uint32_t, 0x7fc00000)
FLOAT_SUM(add_doubles, double, uint64_t, 0x7ff8000000000000)

/* Updates memory for one lane, and returns the old value. Sign extension keeps the order of words,
 * signed or unsigned, so one XLEN-wide function serves both sizes. */
ALWAYS_INLINE xreg update(uint8_t *place, xreg operand, unsigned size, IntegerSemantics *semantics)
{
    xreg old = size == 4 ? (xreg)(int32_t)unit_read(place, 4) : (xreg)unit_read(place, 8);
    unit_write(place, size, semantics(old, size == 4 ? (xreg)(int32_t)operand : operand));
    return old;
}

/* The first of `lanes`, and those that follow it at the same address. */
ALWAYS_INLINE LaneMask lanes_at_one_place(const Row *addresses, LaneMask lanes)
{
    LaneMask rest = lanes;
    while (rest && addresses->x[lanes_first(rest)] == addresses->x[lanes_first(lanes)])
        rest &= rest - 1;
    return lanes & ~rest;
}

/* For addresses that do not all lie in one region, or that other host threads may use. Neighbouring
 * lanes at one address need only one of the host's atomic operations, which are slow. */
OUT_OF_LINE bool update_anywhere(Op *op, Cpu *cpu, IntegerSemantics *semantics, bool checked)
{
    cpu->schedule.active.pc = op->pc;
    vector_unit_release();
    close_tiles(cpu);
    if (!checked && !access_check_atomic(op, cpu, cpu->engine, MAY_READ | MAY_WRITE))
        return false;
    move_window(op, cpu, MAY_READ | MAY_WRITE);
    const Row *addresses = integer_row(cpu, op->rs1), *operands = integer_row(cpu, op->rs2);
    for (LaneMask left = active_lanes(cpu), lanes; left; left &= ~lanes) {
        lanes = lanes_at_one_place(addresses, left);
        xreg address = addresses->x[lanes_first(lanes)], results[LANES];
        uint8_t *place =
            checked ? op->window.origin + address : engine_locate(cpu->engine, address);
        WordVersion *version = core_word_version(core_of(cpu), address);
        if (version)
            word_version_lock(version);
        uint64_t old, new;
        do {
            old = new = op->size == 4 ? *(volatile uint32_t *)place : *(volatile uint64_t *)place;
            FOR_EACH_LANE (lane, lanes)
                results[lane] = update((uint8_t *)&new, operands->x[lane], op->size, semantics);
        } while (!host_word_swap(place, op->size, old, new));
        if (version)
            word_version_unlock(version);
        FOR_EACH_LANE (lane, lanes)
            integer_row(cpu, op->rd)->x[lane] = results[lane];
    }
    return true;
}

OUT_OF_LINE Budget atomic_anywhere(OP_PARAMS, IntegerSemantics *semantics, bool checked)
{
    return update_anywhere(op, cpu, semantics, checked) ? run_next(OP_ARGS) : budget + op->refund;
}

/* Whether no other host thread can use the window. A thread block runs on one host thread, so that
 * always holds for its shared memory. */
ALWAYS_INLINE bool window_is_private(const Op *op, const Cpu *cpu)
{
    return !core_of(cpu)->concurrent ||
           op->window.start - core_of(cpu)->shared_start < core_of(cpu)->shared_span;
}

SHARED_STEP bool are_aligned_in_window(const Op *op, Cpu *cpu, unsigned size)
{
    const Row *addresses = integer_row(cpu, op->rs1);
    return IN_ACTIVE_LANES(cpu, lane, WORD,
                           in_window(op, addresses->x[lane]) &
                               ((addresses->x[lane] & (size - 1)) == 0));
}

ALWAYS_INLINE Budget shape_atomic(OP_PARAMS, unsigned size, IntegerSemantics *semantics)
{
    const Row *addresses = integer_row(cpu, op->rs1), *operands = integer_row(cpu, op->rs2);
    if (unlikely(!are_aligned_in_window(op, cpu, size)))
        return atomic_anywhere(OP_ARGS, semantics, false);
    if (unlikely(!window_is_private(op, cpu) || has_open_tiles(cpu)))
        return atomic_anywhere(OP_ARGS, semantics, true);
    Row *result = integer_row(cpu, op->rd);
    uint8_t *flat = op->window.origin;
    IN_EACH_ACTIVE_LANE(cpu, lane,
                        result->x[lane] =
                            update(flat + addresses->x[lane], operands->x[lane], size, semantics));
    return run_next(OP_ARGS);
}

#define SHAPE_atomic(name, size, semantics)                                                        \
    DEFINE_HANDLER(name, shape_atomic(OP_ARGS, size, sem_##semantics))
