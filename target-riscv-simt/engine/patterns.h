/* Tests of how a warp's addresses relate, and the choice of a handler by them. Each test also
 * proves that the access is allowed. Whatever passes none goes lane by lane (exact/access.c). */
#pragma once

#include "target-riscv-simt/engine/dispatch.h"

enum {
    WORD = sizeof(xreg),
    GROUP = 8,
    /* The scattered handlers take any addresses, so they look for a better pattern now and then. */
    RUNS_PER_EXAMINATION = 64,
};

ALWAYS_INLINE xreg address_in(const Op *op, Cpu *cpu, size_t lane)
{
    return integer_row(cpu, op->rs1)->x[lane] + (xreg)op->immediate;
}

ALWAYS_INLINE xreg first_address(const Op *op, Cpu *cpu)
{
    return address_in(op, cpu, lanes_first(active_lanes(cpu)));
}

ALWAYS_INLINE bool in_window(const Op *op, xreg address)
{
    return (xreg)(address - (xreg)op->window.start) < (xreg)op->window.size;
}

#define IN_ACTIVE_LANES(cpu, lane, condition)                                                      \
    (!(active_lanes(cpu) & ~LANES_WHERE(lane, WORD, condition)))

ALWAYS_INLINE bool is_uniform(const Op *op, Cpu *cpu)
{
    const Row *base = integer_row(cpu, op->rs1);
    xreg first = base->x[lanes_first(active_lanes(cpu))];
    return in_window(op, first + (xreg)op->immediate) &&
           IN_ACTIVE_LANES(cpu, lane, base->x[lane] == first);
}

/* Where lane 0's element would be. */
ALWAYS_INLINE xreg contiguous_start(const Op *op, Cpu *cpu, unsigned size)
{
    return first_address(op, cpu) - lanes_first(active_lanes(cpu)) * size;
}

ALWAYS_INLINE bool is_contiguous(const Op *op, Cpu *cpu, unsigned size)
{
    const Row *base = integer_row(cpu, op->rs1);
    xreg start = contiguous_start(op, cpu, size), start_base = start - (xreg)op->immediate;
    return in_window(op, start) && in_window(op, start + (LANES - 1) * size) &&
           IN_ACTIVE_LANES(cpu, lane, base->x[lane] - lane_numbers.x[lane] * size == start_base);
}

ALWAYS_INLINE bool is_scattered(const Op *op, Cpu *cpu)
{
    return IN_ACTIVE_LANES(cpu, lane, in_window(op, address_in(op, cpu, lane)));
}

/* Whether in a full warp each address is `step` above the one before, but for each group's first.
 */
ALWAYS_INLINE bool is_grouped(const Op *op, Cpu *cpu, unsigned step)
{
    if (LANES < GROUP || active_lanes(cpu) != ALL_LANES)
        return false;
    const Row *base = integer_row(cpu, op->rs1);
    xreg differences[GROUP] = {0}, any = 0;
    bool allowed = true;
    _Pragma("GCC unroll 8") for (size_t first = 0; first + GROUP <= LANES; first += GROUP)
    {
        xreg start = base->x[first], offset = start + (xreg)op->immediate - (xreg)op->window.start;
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

ALWAYS_INLINE bool is_stack_row(const Op *op, Cpu *cpu, unsigned size)
{
    const Row *base = integer_row(cpu, op->rs1), *bottom = integer_row(cpu, ROW_STACK_BOTTOM);
    xreg offset = first_stack_offset(op, cpu), base_offset = offset - (xreg)op->immediate;
    return fits_stack(cpu, offset, size) &&
           IN_ACTIVE_LANES(cpu, lane, base->x[lane] - bottom->x[lane] == base_offset);
}

ALWAYS_INLINE bool is_stack_scattered(const Op *op, Cpu *cpu, unsigned size)
{
    return IN_ACTIVE_LANES(cpu, lane, fits_stack(cpu, stack_offset_in(op, cpu, lane), size));
}

/* Points the window at the region that holds the first lane's address. */
OUT_OF_LINE void move_window(Op *op, Cpu *cpu, Engine *engine, unsigned permissions)
{
    xreg address = first_address(op, cpu);
    if (in_window(op, address))
        return;
    vector_unit_release();
    const Region *region = memory_region_at(engine->memory, address);
    if (region && !(permissions & ~region->permissions) && region->end - region->start >= op->size)
        op->window = (Window){region->start, region->end - region->start - op->size + 1};
}

/* PATTERN_COUNT if none fits. */
static AccessPattern find_pattern(Op *op, Cpu *cpu, Engine *engine, unsigned permissions)
{
    if (first_stack_offset(op, cpu) < cpu->interleaved_size) {
        if (is_stack_row(op, cpu, op->size))
            return PATTERN_STACK_ROW;
        return is_stack_scattered(op, cpu, op->size) ? PATTERN_STACK_SCATTERED : PATTERN_COUNT;
    }
    move_window(op, cpu, engine, permissions);
    if (is_uniform(op, cpu))
        return PATTERN_UNIFORM;
    if (is_contiguous(op, cpu, op->size))
        return PATTERN_CONTIGUOUS;
    if (permissions == ACCESS_READ && is_grouped(op, cpu, 0))
        return PATTERN_UNIFORM_GROUPS;
    if (is_grouped(op, cpu, op->size))
        return PATTERN_CONTIGUOUS_GROUPS;
    return is_scattered(op, cpu) ? PATTERN_SCATTERED : PATTERN_COUNT;
}

/* The first handler of every load and store, and where each goes when its pattern does not hold. */
OUT_OF_LINE Fuel choose_pattern(OP_PARAMS)
{
    const Handlers *handlers = engine->backend->handlers[op->opcode];
    AccessPattern pattern = find_pattern(op, cpu, engine, handlers->access.permission);
    if (pattern == PATTERN_COUNT)
        return run_helper(OP_ARGS, access_execute);
    op->countdown = RUNS_PER_EXAMINATION;
    if (LANES > 1 ||
        pattern != PATTERN_UNIFORM) /* else it may be the first of a pair, and stays so */
        op->run = handlers->patterns[pattern];
    return handlers->patterns[pattern](OP_ARGS);
}
