/* Finds the pattern of a warp's addresses, much as a GPU's coalescer does, and picks the handler
 * for it. A pattern's test also proves that the access is allowed. An access that fits no pattern
 * goes lane by lane, in helpers/access.c. */
#pragma once

#include "target-riscv-simt/engine/handlers/dispatch.h"

enum {
    WORD = sizeof(xreg),
    GROUP = 8,
    /* The scattered handlers take any addresses, so they look for a better pattern now and then. */
    RUNS_PER_REVIEW = 64,
    FIRST_TILE_CREDIT = 12, /* see tiles.h */
};

ALWAYS_INLINE xreg base_in(const Op *op, Cpu *cpu, size_t lane)
{
    return integer_row(cpu, op->rs1)->x[lane];
}

ALWAYS_INLINE xreg address_in(const Op *op, Cpu *cpu, size_t lane)
{
    return base_in(op, cpu, lane) + (xreg)op->immediate;
}

ALWAYS_INLINE xreg first_base(const Op *op, Cpu *cpu)
{
    return base_in(op, cpu, lanes_first(active_lanes(cpu)));
}

ALWAYS_INLINE bool in_window(const Op *op, xreg base)
{
    return likely((xreg)(base - (xreg)op->window.start) < (xreg)op->window.size);
}

SHARED_STEP bool bases_are_equal(const Op *op, Cpu *cpu)
{
    xreg first = first_base(op, cpu);
    return IN_ACTIVE_LANES(cpu, lane, WORD, base_in(op, cpu, lane) == first);
}

ALWAYS_INLINE bool is_uniform(const Op *op, Cpu *cpu)
{
    return in_window(op, first_base(op, cpu)) && bases_are_equal(op, cpu);
}

/* The base that lane 0 would have if it were active and the addresses were contiguous. */
ALWAYS_INLINE xreg contiguous_start(const Op *op, Cpu *cpu, unsigned size)
{
    return first_base(op, cpu) - lanes_first(active_lanes(cpu)) * size;
}

SHARED_STEP bool bases_are_contiguous(const Op *op, Cpu *cpu, unsigned size)
{
    xreg start = contiguous_start(op, cpu, size);
    return IN_ACTIVE_LANES(cpu, lane, WORD,
                           base_in(op, cpu, lane) - lane_numbers.x[lane] * size == start);
}

ALWAYS_INLINE bool is_contiguous(const Op *op, Cpu *cpu, unsigned size)
{
    xreg start = contiguous_start(op, cpu, size);
    return in_window(op, start) && in_window(op, start + (LANES - 1) * size) &&
           bases_are_contiguous(op, cpu, size);
}

/* Whether in_window holds in every active lane. The sign bits are flipped because AVX2 has only
 * signed comparisons. */
SHARED_STEP bool is_scattered(const Op *op, Cpu *cpu)
{
    const xreg sign = (xreg)1 << (XLEN - 1);
    xreg start = (xreg)op->window.start ^ sign, size = (xreg)op->window.size ^ sign;
    __asm__("" : "+r"(start)); /* without this, gcc flips the sign again in every lane */
    return IN_ACTIVE_LANES(cpu, lane, WORD, (sxreg)(base_in(op, cpu, lane) - start) < (sxreg)size);
}

OUT_OF_LINE bool is_far_apart(const Op *op, Cpu *cpu, unsigned permission)
{
    vector_unit_release();
    FOR_EACH_LANE (lane, active_lanes(cpu)) {
        if (!core_page_allows(cpu, address_in(op, cpu, lane), op->size, permission))
            return false;
    }
    return true;
}

/* Whether most lanes' addresses fall in the same few sets of the host's cache: see tile_cache.h. */
ALWAYS_INLINE bool is_crowded(const Op *op, Cpu *cpu)
{
    xreg last = base_in(op, cpu, lanes_last(active_lanes(cpu)));
    LaneMask crowd = LANES_WHERE(lane, WORD,
                                 ((base_in(op, cpu, lane) - last) % CROWDING_STRIDE == 0) &
                                     (base_in(op, cpu, lane) != last));
    return is_a_crowd(lanes_count(crowd & active_lanes(cpu)), lanes_count(active_lanes(cpu)));
}

/* Whether in a full warp each address is `step` above the one before, within each group. */
SHARED_STEP bool is_grouped(const Op *op, Cpu *cpu, unsigned step)
{
    if (LANES < GROUP || active_lanes(cpu) != ALL_LANES)
        return false;
    const Row *base = integer_row(cpu, op->rs1);
    xreg differences[GROUP] = {0}, any = 0;
    bool allowed = true;
    _Pragma("GCC unroll 8") for (size_t first = 0; first + GROUP <= LANES; first += GROUP)
    {
        xreg start = base->x[first], offset = start - (xreg)op->window.start;
        allowed &=
            offset < (xreg)op->window.size && (xreg)op->window.size - offset > (GROUP - 1) * step;
        _Pragma("GCC unroll 1") for (size_t lane = 0; lane < GROUP; lane++) differences[lane] |=
            (base->x[first + lane] - lane_numbers.x[lane] * step) ^ start;
    }
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < GROUP; lane++) any |= differences[lane];
    return allowed && !any;
}

ALWAYS_INLINE xreg stack_offset_in(const Op *op, Cpu *cpu, size_t lane)
{
    return address_in(op, cpu, lane) - integer_row(cpu, ROW_STACK_BOTTOM)->x[lane];
}

ALWAYS_INLINE xreg first_stack_offset(const Op *op, Cpu *cpu)
{
    return stack_offset_in(op, cpu, lanes_first(active_lanes(cpu)));
}

/* An aligned access lies in one row, or in two whole ones, and cannot cross the stack's top. */
ALWAYS_INLINE bool fits_stack(const Cpu *cpu, xreg offset, unsigned size)
{
    return (offset < (xreg)cpu->interleaved_size) & ((offset & (size - 1)) == 0);
}

SHARED_STEP bool is_stack_row(const Op *op, Cpu *cpu, unsigned size)
{
    const Row *base = integer_row(cpu, op->rs1), *bottom = integer_row(cpu, ROW_STACK_BOTTOM);
    xreg offset = first_stack_offset(op, cpu), base_offset = offset - (xreg)op->immediate;
    return fits_stack(cpu, offset, size) &&
           IN_ACTIVE_LANES(cpu, lane, WORD, base->x[lane] - bottom->x[lane] == base_offset);
}

SHARED_STEP bool is_stack_scattered(const Op *op, Cpu *cpu, unsigned size)
{
    return IN_ACTIVE_LANES(cpu, lane, WORD, fits_stack(cpu, stack_offset_in(op, cpu, lane), size));
}

/* Points the window at the region that holds the first lane's address. */
OUT_OF_LINE void move_window(Op *op, Cpu *cpu, unsigned permissions)
{
    if (in_window(op, first_base(op, cpu)))
        return;
    vector_unit_release();
    engine_move_window(cpu->engine, op, (xreg)(first_base(op, cpu) + op->immediate), permissions);
}

/* Returns the cheapest pattern that the addresses fit, or PATTERN_COUNT if they fit none. */
static AccessPattern find_pattern(Op *op, Cpu *cpu, unsigned permissions, bool may_tile)
{
    if (first_stack_offset(op, cpu) < cpu->interleaved_size) {
        if (is_stack_row(op, cpu, op->size))
            return PATTERN_STACK_ROW;
        return LANES > 1 && is_stack_scattered(op, cpu, op->size) ? PATTERN_STACK_SCATTERED
                                                                  : PATTERN_COUNT;
    }
    move_window(op, cpu, permissions);
    if (is_uniform(op, cpu))
        return PATTERN_UNIFORM;
    if (LANES == 1)
        return PATTERN_COUNT;
    if (is_contiguous(op, cpu, op->size))
        return PATTERN_CONTIGUOUS;
    if (permissions == MAY_READ && is_grouped(op, cpu, 0))
        return PATTERN_UNIFORM_GROUPS;
    if (is_grouped(op, cpu, op->size))
        return PATTERN_CONTIGUOUS_GROUPS;
    if (may_tile && is_crowded(op, cpu))
        return PATTERN_CROWDED;
    if (is_scattered(op, cpu))
        return PATTERN_SCATTERED;
    return is_far_apart(op, cpu, permissions) ? PATTERN_FAR_APART : PATTERN_COUNT;
}

static const AccessHandlers *find_access(unsigned opcode); /* in handlers.c */

/* Gives the operation the handler for its current pattern, and runs that. A handler that takes any
 * addresses will look for a better pattern after `runs` executions. */
OUT_OF_LINE Budget adopt_pattern(OP_PARAMS, bool may_tile, uint8_t runs)
{
    const AccessHandlers *handlers = find_access(op->opcode);
    AccessPattern pattern = find_pattern(op, cpu, handlers->access.permission, may_tile);
    if (pattern == PATTERN_COUNT)
        return run_helper(OP_ARGS, access_execute);
    op->countdown = runs;
    if (pattern == PATTERN_CROWDED) {
        vector_unit_release();
        tile_cache_prepare(&core_of(cpu)->tiles);
        op->countdown = FIRST_TILE_CREDIT;
    }
    op->run = handlers->patterns[pattern][active_lanes(cpu) == ALL_LANES];
    return op->run(OP_ARGS);
}

/* The first handler of every load and store, and where each goes when its pattern does not hold. */
OUT_OF_LINE Budget choose_pattern(OP_PARAMS)
{
    return adopt_pattern(OP_ARGS, LANES > 1 && !core_of(cpu)->concurrent, RUNS_PER_REVIEW);
}

ALWAYS_INLINE Budget give_up_tiles(OP_PARAMS)
{
    return adopt_pattern(OP_ARGS, false, UINT8_MAX);
}
