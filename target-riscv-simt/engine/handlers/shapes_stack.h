/* Shapes of loads and stores on the lanes' own stacks, which are interleaved: see
 * emu/memory/stacks.h. */
#pragma once

#include "target-riscv-simt/engine/handlers/transfers.h"

/* The row of stack words that holds the byte at `offset`. */
ALWAYS_INLINE Row *stack_row(const Cpu *cpu, xreg offset)
{
    return (Row *)(cpu->stacks.rows + (size_t)(offset & -(xreg)WORD) * LANES);
}

ALWAYS_INLINE Budget load_stack_row(OP_PARAMS, AccessType access)
{
    if (unlikely(!is_stack_row(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    xreg offset = first_stack_offset(op, cpu);
    const Row *row = stack_row(cpu, offset), *upper = stack_row(cpu, offset + WORD);
    unsigned bits = 8 * MIN(access.size, WORD), shift = access.size < WORD ? offset % WORD * 8 : 0;
    Row result;
    FOR_ALL_LANES (lane) {
        xreg field = row->x[lane] >> shift & ~(xreg)0 >> (XLEN - bits);
        uint64_t value = access.value == SIGNED ? extend_sign(field, bits) : field;
        if (access.size > WORD)
            value |= (uint64_t)upper->x[lane] << 32;
        row_set(&result, register_unit(access), lane, value);
    }
    return finish_load(OP_ARGS, &result, access);
}

ALWAYS_INLINE Budget store_stack_row(OP_PARAMS, AccessType access)
{
    if (unlikely(!is_stack_row(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    const Row *source = store_source(op, cpu, access);
    xreg offset = first_stack_offset(op, cpu);
    Row *row = stack_row(cpu, offset);
    unsigned bits = 8 * MIN(access.size, WORD), shift = access.size < WORD ? offset % WORD * 8 : 0;
    xreg field = ~(xreg)0 >> (XLEN - bits) << shift;
    Row lower, upper;
    FOR_ALL_LANES (lane) {
        uint64_t value = row_get(source, register_unit(access), lane);
        lower.x[lane] = (row->x[lane] & ~field) | ((xreg)value << shift & field);
        upper.x[lane] = (xreg)(value >> 32);
    }
    row_commit(cpu, row, &lower, WORD, is_whole(cpu));
    if (access.size > WORD)
        row_commit(cpu, stack_row(cpu, offset + WORD), &upper, WORD, is_whole(cpu));
    return run_next(OP_ARGS);
}

/* Where a lane's bytes lie in the warp's rows. */
ALWAYS_INLINE xreg stack_place(xreg offset, xreg lane, AccessType access)
{
    return (offset & -(xreg)WORD) * LANES + lane * WORD + (access.size < WORD ? offset % WORD : 0);
}

ALWAYS_INLINE void find_stack_places(const Op *op, Cpu *cpu, AccessType access, Row *places)
{
    FOR_ALL_LANES (lane)
        places->x[lane] = stack_place(stack_offset_in(op, cpu, lane), lane_numbers.x[lane], access);
}

/* A doubleword on RV32 lies in two rows. */
ALWAYS_INLINE void load_stack_lane(Row *result, size_t lane, const uint8_t *from, AccessType access)
{
    if (access.size > WORD)
        result->u64[lane] = unit_read(from, 4) | unit_read(from + (size_t)WORD * LANES, 4) << 32;
    else
        load_lane(result, lane, from, access);
}

ALWAYS_INLINE void store_stack_lane(uint8_t *to, const Row *source, size_t lane, AccessType access)
{
    if (access.size > WORD) {
        unit_write(to, 4, source->u64[lane]);
        unit_write(to + (size_t)WORD * LANES, 4, source->u64[lane] >> 32);
    } else {
        store_lane(to, source, lane, access);
    }
}

ALWAYS_INLINE Budget load_stack_scattered(OP_PARAMS, AccessType access)
{
    if (unlikely(!op->countdown || !is_stack_scattered(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    Row places;
    find_stack_places(op, cpu, access, &places);
    const uint8_t *rows = cpu->stacks.rows;
    LaneMask lanes = active_lanes(cpu);
    if (SPECIALISED && known_full(lanes)) {
        Row result;
        _Pragma("GCC unroll 64") for (size_t lane = 0; lane < LANES; lane++)
            load_stack_lane(&result, lane, rows + places.x[lane], access);
        commit_load(op, cpu, &result, access);
        return finish_scattered(OP_ARGS);
    }
    Row *result = load_destination(op, cpu, access);
    FOR_EACH_LANE (lane, lanes)
        load_stack_lane(result, lane, rows + places.x[lane], access);
    return finish_gather(OP_ARGS, access, lanes);
}

ALWAYS_INLINE Budget store_stack_scattered(OP_PARAMS, AccessType access)
{
    if (unlikely(!op->countdown || !is_stack_scattered(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    Row places;
    find_stack_places(op, cpu, access, &places);
    uint8_t *rows = cpu->stacks.rows;
    const Row *source = store_source(op, cpu, access);
    IN_EACH_ACTIVE_LANE(cpu, lane, store_stack_lane(rows + places.x[lane], source, lane, access));
    return finish_scattered(OP_ARGS);
}
