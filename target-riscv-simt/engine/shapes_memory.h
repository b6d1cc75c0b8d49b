/* Shapes of loads and stores: one per address pattern. Where lanes write to one place, they do so
 * in ascending order. */
#pragma once

#include "target-riscv-simt/engine/float_bits.h"
#include "target-riscv-simt/engine/tiles.h"

/* Bytes per lane of the register that an access reads or writes. */
ALWAYS_INLINE unsigned register_unit(Access access)
{
    return access.value == FLOATING ? access.size : WORD;
}

ALWAYS_INLINE Row *load_destination(const Op *op, Cpu *cpu, Access access)
{
    return access.value == FLOATING ? float_row(cpu, op->rd, access.size)
                                    : integer_row(cpu, op->rd);
}

ALWAYS_INLINE const Row *store_source(const Op *op, Cpu *cpu, Access access)
{
    if (access.value == FLOATING)
        return float_bits_read(cpu, op->rs2, access.size);
    return integer_row(cpu, op->rs2);
}

/* Sets one lane of a load's result from the bytes at `from`. */
ALWAYS_INLINE void load_lane(Row *result, size_t lane, const void *from, Access access)
{
    uint64_t value = unit_read(from, access.size);
    if (access.value == SIGNED)
        value = access.size == 1   ? (uint64_t)(int8_t)value
                : access.size == 2 ? (uint64_t)(int16_t)value
                : access.size == 4 ? (uint64_t)(int32_t)value
                                   : value;
    row_set(result, register_unit(access), lane, value);
}

ALWAYS_INLINE void store_lane(void *to, const Row *source, size_t lane, Access access)
{
    unit_write(to, access.size, row_get(source, register_unit(access), lane));
}

/* Counting comes last: after any store, the compiler forgets that the row is full. */
ALWAYS_INLINE Fuel finish_scattered(OP_PARAMS)
{
    op->countdown--;
    return run_next(OP_ARGS);
}

/* After `lanes` have been loaded straight into the register. */
ALWAYS_INLINE Fuel finish_gather(OP_PARAMS, Access access, LaneMask lanes)
{
    if (access.value == FLOATING)
        float_bits_written(cpu, op->rd, load_destination(op, cpu, access), access.size, lanes);
    return finish_scattered(OP_ARGS);
}

ALWAYS_INLINE void commit_load(const Op *op, Cpu *cpu, const Row *result, Access access)
{
    if (access.value == FLOATING)
        float_bits_commit(cpu, op->rd, result, access.size);
    else
        row_commit(cpu, integer_row(cpu, op->rd), result, WORD, is_whole(cpu));
}

ALWAYS_INLINE Fuel finish_load(OP_PARAMS, const Row *result, Access access)
{
    commit_load(op, cpu, result, access);
    return run_next(OP_ARGS);
}

/* FOR_EACH_LANE over the active lanes, unrolled for a full warp. */
#define IN_EACH_ACTIVE_LANE(cpu, lane, statement)                                                  \
    do {                                                                                           \
        if (active_lanes(cpu) == ALL_LANES) {                                                      \
            _Pragma("GCC unroll 32") for (size_t lane = 0; (lane) < LANES; (lane)++) statement;    \
        } else {                                                                                   \
            FOR_EACH_LANE (lane, active_lanes(cpu))                                                \
                statement;                                                                         \
        }                                                                                          \
    } while (0)

ALWAYS_INLINE bool try_load_uniform(const Op *op, Cpu *cpu, Access access)
{
    if (unlikely(!is_uniform(op, cpu)))
        return false;
    const uint8_t *from = op->window.origin + first_base(op, cpu);
    Row result;
    FOR_ALL_LANES (lane)
        load_lane(&result, lane, from, access);
    commit_load(op, cpu, &result, access);
    return true;
}

ALWAYS_INLINE bool try_store_uniform(const Op *op, Cpu *cpu, Access access)
{
    if (unlikely(!is_uniform(op, cpu)))
        return false;
    const Row *source = store_source(op, cpu, access);
    store_lane(op->window.origin + first_base(op, cpu), source, lanes_last(active_lanes(cpu)),
               access);
    return true;
}

ALWAYS_INLINE Fuel load_uniform(OP_PARAMS, Access access)
{
    return try_load_uniform(op, cpu, access) ? run_next(OP_ARGS) : choose_pattern(OP_ARGS);
}

ALWAYS_INLINE Fuel store_uniform(OP_PARAMS, Access access)
{
    return try_store_uniform(op, cpu, access) ? run_next(OP_ARGS) : choose_pattern(OP_ARGS);
}

ALWAYS_INLINE Fuel load_contiguous(OP_PARAMS, Access access)
{
    if (unlikely(!is_contiguous(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    const uint8_t *from = op->window.origin + contiguous_start(op, cpu, access.size);
    Row result;
    FOR_ALL_LANES (lane)
        load_lane(&result, lane, from + lane * access.size, access);
    return finish_load(OP_ARGS, &result, access);
}

/* Elements of lanes that are off may be other warps', so they are not even written back. */
ALWAYS_INLINE void store_neighbours(const Op *op, Cpu *cpu, uint8_t *to, Access access)
{
    const Row *source = store_source(op, cpu, access);
    if (active_lanes(cpu) == ALL_LANES) {
        FOR_ALL_LANES (lane)
            store_lane(to + lane * access.size, source, lane, access);
    } else {
        FOR_EACH_LANE (lane, active_lanes(cpu))
            store_lane(to + lane * access.size, source, lane, access);
    }
}

ALWAYS_INLINE Fuel store_contiguous(OP_PARAMS, Access access)
{
    if (unlikely(!is_contiguous(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    store_neighbours(op, cpu, op->window.origin + contiguous_start(op, cpu, access.size), access);
    return run_next(OP_ARGS);
}

/* `step` is 0 or the size of the access. */
ALWAYS_INLINE Fuel load_groups(OP_PARAMS, Access access, unsigned step)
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

ALWAYS_INLINE Fuel load_uniform_groups(OP_PARAMS, Access access)
{
    return load_groups(OP_ARGS, access, 0);
}

ALWAYS_INLINE Fuel load_contiguous_groups(OP_PARAMS, Access access)
{
    return load_groups(OP_ARGS, access, access.size);
}

/* Lanes that share an address are rare among stores. */
ALWAYS_INLINE Fuel store_uniform_groups(OP_PARAMS, Access access G_GNUC_UNUSED)
{
    return choose_pattern(OP_ARGS);
}

ALWAYS_INLINE Fuel store_contiguous_groups(OP_PARAMS, Access access)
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
ALWAYS_INLINE Fuel gather(OP_PARAMS, Access access, const uint8_t *origin, xreg offset)
{
    const Row *base = integer_row(cpu, op->rs1);
    LaneMask lanes = active_lanes(cpu);
    /* Put together in vectors: the next operation would stall on a row stored lane by lane. */
    if (known_full(lanes)) {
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

ALWAYS_INLINE Fuel scatter(OP_PARAMS, Access access, uint8_t *origin, xreg offset)
{
    const Row *base = integer_row(cpu, op->rs1), *source = store_source(op, cpu, access);
    IN_EACH_ACTIVE_LANE(cpu, lane,
                        store_lane(origin + (xreg)(base->x[lane] + offset), source, lane, access));
    return finish_scattered(OP_ARGS);
}

ALWAYS_INLINE Fuel load_scattered(OP_PARAMS, Access access)
{
    if (unlikely(!op->countdown || !is_scattered(op, cpu)))
        return choose_pattern(OP_ARGS);
    return gather(OP_ARGS, access, op->window.origin, 0);
}

ALWAYS_INLINE Fuel store_scattered(OP_PARAMS, Access access)
{
    if (unlikely(!op->countdown || !is_scattered(op, cpu)))
        return choose_pattern(OP_ARGS);
    return scatter(OP_ARGS, access, op->window.origin, 0);
}

ALWAYS_INLINE Fuel load_far_apart(OP_PARAMS, Access access)
{
    if (unlikely(!op->countdown || !is_far_apart(op, cpu, ACCESS_READ)))
        return choose_pattern(OP_ARGS);
    return gather(OP_ARGS, access, cpu->engine->memory->flat, (xreg)op->immediate);
}

ALWAYS_INLINE Fuel store_far_apart(OP_PARAMS, Access access)
{
    if (unlikely(!op->countdown || !is_far_apart(op, cpu, ACCESS_WRITE)))
        return choose_pattern(OP_ARGS);
    return scatter(OP_ARGS, access, cpu->engine->memory->flat, (xreg)op->immediate);
}

ALWAYS_INLINE Fuel load_crowded(OP_PARAMS, Access access)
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

ALWAYS_INLINE Fuel store_crowded(OP_PARAMS, Access access)
{
    uint8_t *to = tile_row(op, cpu, access);
    if (!to)
        return change_tile(OP_ARGS);
    store_neighbours(op, cpu, to, access);
    return finish_in_tile(OP_ARGS, access);
}

/* The row of stack words that holds the byte at `offset`. */
ALWAYS_INLINE Row *stack_row(const Cpu *cpu, xreg offset)
{
    return (Row *)(cpu->stacks.rows + (size_t)(offset & -(xreg)WORD) * LANES);
}

ALWAYS_INLINE Fuel load_stack_row(OP_PARAMS, Access access)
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

ALWAYS_INLINE Fuel store_stack_row(OP_PARAMS, Access access)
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
ALWAYS_INLINE xreg stack_place(xreg offset, xreg lane, Access access)
{
    return (offset & -(xreg)WORD) * LANES + lane * WORD + (access.size < WORD ? offset % WORD : 0);
}

ALWAYS_INLINE void find_stack_places(const Op *op, Cpu *cpu, Access access, Row *places)
{
    FOR_ALL_LANES (lane)
        places->x[lane] = stack_place(stack_offset_in(op, cpu, lane), lane_numbers.x[lane], access);
}

/* A doubleword on RV32 lies in two rows. */
ALWAYS_INLINE void load_stack_lane(Row *result, size_t lane, const uint8_t *from, Access access)
{
    if (access.size > WORD)
        result->u64[lane] = unit_read(from, 4) | unit_read(from + (size_t)WORD * LANES, 4) << 32;
    else
        load_lane(result, lane, from, access);
}

ALWAYS_INLINE void store_stack_lane(uint8_t *to, const Row *source, size_t lane, Access access)
{
    if (access.size > WORD) {
        unit_write(to, 4, source->u64[lane]);
        unit_write(to + (size_t)WORD * LANES, 4, source->u64[lane] >> 32);
    } else {
        store_lane(to, source, lane, access);
    }
}

ALWAYS_INLINE Fuel load_stack_scattered(OP_PARAMS, Access access)
{
    if (unlikely(!op->countdown || !is_stack_scattered(op, cpu, access.size)))
        return choose_pattern(OP_ARGS);
    Row places;
    find_stack_places(op, cpu, access, &places);
    const uint8_t *rows = cpu->stacks.rows;
    LaneMask lanes = active_lanes(cpu);
    if (known_full(lanes)) {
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

ALWAYS_INLINE Fuel store_stack_scattered(OP_PARAMS, Access access)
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

/* clang-format off */
#define EACH_PATTERN(X, ...)                                                                       \
    X(PATTERN_UNIFORM, uniform, __VA_ARGS__)                                                       \
    X(PATTERN_CONTIGUOUS, contiguous, __VA_ARGS__)                                                 \
    X(PATTERN_UNIFORM_GROUPS, uniform_groups, __VA_ARGS__)                                         \
    X(PATTERN_CONTIGUOUS_GROUPS, contiguous_groups, __VA_ARGS__)                                   \
    X(PATTERN_SCATTERED, scattered, __VA_ARGS__)                                                   \
    X(PATTERN_FAR_APART, far_apart, __VA_ARGS__)                                                   \
    X(PATTERN_CROWDED, crowded, __VA_ARGS__)                                                       \
    X(PATTERN_STACK_ROW, stack_row, __VA_ARGS__)                                                   \
    X(PATTERN_STACK_SCATTERED, stack_scattered, __VA_ARGS__)
/* clang-format on */

#define PATTERN_ENTRY(index, pattern, name)                                                        \
    [index] = {name##_##pattern##_partial, name##_##pattern##_full},
#define DEFINE_PATTERN_HANDLER(index, pattern, name, direction, size, value, permission)           \
    DEFINE_FULL_AND_PARTIAL(                                                                       \
        name##_##pattern, (index) < PATTERN_CROWDED && must_make_way(OP_ARGS, permission)          \
                              ? make_way(OP_ARGS, permission)                                      \
                              : direction##_##pattern(OP_ARGS, (Access){size, value, permission}))

/* A lone thread's access is nearly always uniform, so it begins with that handler. */
#define DEFINE_ACCESS_HANDLERS(name, direction, ...)                                               \
    EACH_PATTERN(DEFINE_PATTERN_HANDLER, name, direction, __VA_ARGS__)                             \
    static const AccessHandlers name##_handlers = {{__VA_ARGS__},                                  \
                                                   {EACH_PATTERN(PATTERN_ENTRY, name)}};           \
    DEFINE_OPERATION(name, choose_pattern, LANES == 1 ? name##_uniform_full : choose_pattern,      \
                     &name##_handlers)

#define SHAPE_load(name, size, value) DEFINE_ACCESS_HANDLERS(name, load, size, value, ACCESS_READ)
#define SHAPE_store(name, size, value)                                                             \
    DEFINE_ACCESS_HANDLERS(name, store, size, value, ACCESS_WRITE)
