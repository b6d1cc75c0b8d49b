/* Shapes of loads and stores: one per address pattern. Where lanes write to one place, they do so
 * in ascending order. */
#pragma once

#include "target-riscv-simt/engine/handlers/shapes_stack.h"
#include "target-riscv-simt/engine/handlers/tiles.h"

ALWAYS_INLINE Budget load_uniform(OP_PARAMS, AccessType access)
{
    if (unlikely(!is_uniform(op, cpu)))
        return choose_pattern(OP_ARGS);
    const uint8_t *from = op->window.origin + first_base(op, cpu);
    Row result;
    FOR_ALL_LANES (lane)
        load_lane(&result, lane, from, access);
    return finish_load(OP_ARGS, &result, access);
}

ALWAYS_INLINE Budget store_uniform(OP_PARAMS, AccessType access)
{
    if (unlikely(!is_uniform(op, cpu)))
        return choose_pattern(OP_ARGS);
    const Row *source = store_source(op, cpu, access);
    store_lane(op->window.origin + first_base(op, cpu), source, lanes_last(active_lanes(cpu)),
               access);
    return run_next(OP_ARGS);
}

ALWAYS_INLINE Budget load_contiguous(OP_PARAMS, AccessType access)
{
    if (unlikely(!is_contiguous(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    const uint8_t *from = op->window.origin + contiguous_start(op, cpu, access.size);
    Row result;
    FOR_ALL_LANES (lane)
        load_lane(&result, lane, from + lane * access.size, access);
    return finish_load(OP_ARGS, &result, access);
}

/* Stores to consecutive elements. It may store the whole row only if all of `owners` are active,
 * since an inactive lane's element may belong to another warp. */
ALWAYS_INLINE void store_neighbours(const Op *op, Cpu *cpu, uint8_t *to, AccessType access,
                                    LaneMask owners)
{
    const Row *source = store_source(op, cpu, access);
    if (known_full(active_lanes(cpu)) || active_lanes(cpu) == owners) {
        FOR_ALL_LANES (lane)
            store_lane(to + lane * access.size, source, lane, access);
    } else {
        FOR_EACH_LANE (lane, active_lanes(cpu))
            store_lane(to + lane * access.size, source, lane, access);
    }
}

ALWAYS_INLINE Budget store_contiguous(OP_PARAMS, AccessType access)
{
    if (unlikely(!is_contiguous(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    store_neighbours(op, cpu, op->window.origin + contiguous_start(op, cpu, access.size), access,
                     ALL_LANES);
    return run_next(OP_ARGS);
}

/* `step` is 0 or the size of the access. */
ALWAYS_INLINE Budget load_groups(OP_PARAMS, AccessType access, unsigned step)
{
    if (unlikely(!is_grouped(op, cpu, step)))
        return choose_pattern(OP_ARGS);
    Row result;
    _Pragma("GCC unroll 8") for (size_t first = 0; first + GROUP <= LANES; first += GROUP)
    {
        const uint8_t *from = op->window.origin + base_in(op, cpu, first);
        _Pragma("GCC unroll 1") for (size_t lane = 0; lane < GROUP; lane++)
            load_lane(&result, first + lane, from + lane * step, access);
    }
    return finish_load(OP_ARGS, &result, access);
}

ALWAYS_INLINE Budget load_uniform_groups(OP_PARAMS, AccessType access)
{
    return load_groups(OP_ARGS, access, 0);
}

ALWAYS_INLINE Budget load_contiguous_groups(OP_PARAMS, AccessType access)
{
    return load_groups(OP_ARGS, access, access.size);
}

/* find_pattern never chooses this for a store, since lanes seldom store to one address. */
ALWAYS_INLINE Budget store_uniform_groups(OP_PARAMS, AccessType access G_GNUC_UNUSED)
{
    return choose_pattern(OP_ARGS);
}

ALWAYS_INLINE Budget store_contiguous_groups(OP_PARAMS, AccessType access)
{
    if (unlikely(!is_grouped(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    const Row *source = store_source(op, cpu, access);
    _Pragma("GCC unroll 8") for (size_t first = 0; first + GROUP <= LANES; first += GROUP)
    {
        uint8_t *to = op->window.origin + base_in(op, cpu, first);
        _Pragma("GCC ivdep") _Pragma("GCC unroll 1") for (size_t lane = 0; lane < GROUP; lane++)
            store_lane(to + lane * access.size, source, first + lane, access);
    }
    return run_next(OP_ARGS);
}

/* Each lane's bytes are at `origin` plus the XLEN-bit sum of its base and `offset`. */
ALWAYS_INLINE Budget gather(OP_PARAMS, AccessType access, const uint8_t *origin, xreg offset)
{
    const Row *base = integer_row(cpu, op->rs1);
    LaneMask lanes = active_lanes(cpu);
    /* Build the row in vector registers: a vector load of a row that was just stored lane by lane
     * would stall the next operation. */
    if (SPECIALISED && known_full(lanes)) {
        Row result;
        _Pragma("GCC unroll 64") for (size_t lane = 0; lane < LANES; lane++)
            load_lane(&result, lane, origin + (xreg)(base->x[lane] + offset), access);
        commit_load(op, cpu, &result, access);
        return finish_scattered(OP_ARGS);
    }
    Row *result = load_destination(op, cpu, access);
    IN_EACH_ACTIVE_LANE(cpu, lane,
                        load_lane(result, lane, origin + (xreg)(base->x[lane] + offset), access));
    return finish_gather(OP_ARGS, access, lanes);
}

ALWAYS_INLINE Budget scatter(OP_PARAMS, AccessType access, uint8_t *origin, xreg offset)
{
    const Row *base = integer_row(cpu, op->rs1), *source = store_source(op, cpu, access);
    IN_EACH_ACTIVE_LANE(cpu, lane,
                        store_lane(origin + (xreg)(base->x[lane] + offset), source, lane, access));
    return finish_scattered(OP_ARGS);
}

ALWAYS_INLINE Budget load_scattered(OP_PARAMS, AccessType access)
{
    if (unlikely(!op->countdown || !is_scattered(op, cpu)))
        return choose_pattern(OP_ARGS);
    return gather(OP_ARGS, access, op->window.origin, 0);
}

ALWAYS_INLINE Budget store_scattered(OP_PARAMS, AccessType access)
{
    if (unlikely(!op->countdown || !is_scattered(op, cpu)))
        return choose_pattern(OP_ARGS);
    return scatter(OP_ARGS, access, op->window.origin, 0);
}

ALWAYS_INLINE Budget load_far_apart(OP_PARAMS, AccessType access)
{
    if (unlikely(!op->countdown || !is_far_apart(op, cpu, MAY_READ)))
        return choose_pattern(OP_ARGS);
    return gather(OP_ARGS, access, core_of(cpu)->flat, (xreg)op->immediate);
}

ALWAYS_INLINE Budget store_far_apart(OP_PARAMS, AccessType access)
{
    if (unlikely(!op->countdown || !is_far_apart(op, cpu, MAY_WRITE)))
        return choose_pattern(OP_ARGS);
    return scatter(OP_ARGS, access, core_of(cpu)->flat, (xreg)op->immediate);
}

ALWAYS_INLINE Budget load_crowded(OP_PARAMS, AccessType access)
{
    const uint8_t *from = tile_row(op, cpu, access);
    if (!from)
        return change_tile(OP_ARGS);
    Row result;
    FOR_ALL_LANES (lane)
        load_lane(&result, lane, from + lane * access.size, access);
    commit_load(op, cpu, &result, access);
    return finish_in_tile(OP_ARGS, access);
}

ALWAYS_INLINE Budget store_crowded(OP_PARAMS, AccessType access)
{
    uint8_t *to = tile_row(op, cpu, access);
    if (!to)
        return change_tile(OP_ARGS);
    store_neighbours(op, cpu, to, access, last_tile(op, cpu)->spacing.lanes);
    return finish_in_tile(OP_ARGS, access);
}

/* Groups exist only in a full row, so one copy does for both handlers. */
#define COPIES_FULL(name, call)                                                                    \
    COPIES_ONE(name, likely(active_lanes(cpu) == ALL_LANES) ? (call) : choose_pattern(OP_ARGS))

/* The patterns that find_pattern can return, and the copies of each one's handler. */
/* clang-format off */
#if LANES == 1
#define EACH_PATTERN(X, ...)                                                                       \
    X(PATTERN_UNIFORM,           uniform,           ONE,      __VA_ARGS__)                         \
    X(PATTERN_STACK_ROW,         stack_row,         ONE,      __VA_ARGS__)
#else
#define EACH_PATTERN(X, ...)                                                                       \
    X(PATTERN_UNIFORM,           uniform,           TWO,      __VA_ARGS__)                         \
    X(PATTERN_CONTIGUOUS,        contiguous,        TWO,      __VA_ARGS__)                         \
    X(PATTERN_UNIFORM_GROUPS,    uniform_groups,    FULL,     __VA_ARGS__)                         \
    X(PATTERN_CONTIGUOUS_GROUPS, contiguous_groups, FULL,     __VA_ARGS__)                         \
    X(PATTERN_SCATTERED,         scattered,         UNROLLED, __VA_ARGS__)                         \
    X(PATTERN_FAR_APART,         far_apart,         ONE,      __VA_ARGS__)                         \
    X(PATTERN_CROWDED,           crowded,           TWO,      __VA_ARGS__)                         \
    X(PATTERN_STACK_ROW,         stack_row,         TWO,      __VA_ARGS__)                         \
    X(PATTERN_STACK_SCATTERED,   stack_scattered,   UNROLLED, __VA_ARGS__)
#endif
/* clang-format on */

#define PATTERN_ENTRY(index, pattern, copies, name)                                                \
    [index] = {name##_##pattern##_partial, name##_##pattern##_full},
#define DEFINE_PATTERN_HANDLER(index, pattern, copies, name, direction, size, value, permission)   \
    COPIES_##copies(name##_##pattern,                                                              \
                    (index) < PATTERN_CROWDED && must_check_tiles(OP_ARGS, permission)             \
                        ? close_touched_tiles(OP_ARGS, permission)                                 \
                        : direction##_##pattern(OP_ARGS, (AccessType){size, value, permission}))

/* A lone thread's access is nearly always uniform, so it begins with that handler. */
#define DEFINE_ACCESS_HANDLERS(name, direction, ...)                                               \
    EACH_PATTERN(DEFINE_PATTERN_HANDLER, name, direction, __VA_ARGS__)                             \
    static const AccessHandlers name##_handlers = {{__VA_ARGS__},                                  \
                                                   {EACH_PATTERN(PATTERN_ENTRY, name)}};           \
    DEFINE_OPERATION(name, choose_pattern, LANES == 1 ? name##_uniform_full : choose_pattern,      \
                     &name##_handlers)

#define SHAPE_load(name, size, value) DEFINE_ACCESS_HANDLERS(name, load, size, value, MAY_READ)
#define SHAPE_store(name, size, value) DEFINE_ACCESS_HANDLERS(name, store, size, value, MAY_WRITE)
