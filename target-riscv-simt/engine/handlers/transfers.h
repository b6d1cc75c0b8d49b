/* What the shapes of loads and stores share: moving bytes between memory and a register's lanes. */
#pragma once

#include "target-riscv-simt/engine/handlers/float_bits.h"
#include "target-riscv-simt/engine/handlers/patterns.h"

/* Bytes per lane of the register that an access reads or writes. */
ALWAYS_INLINE unsigned register_unit(AccessType access)
{
    return access.value == FLOATING ? access.size : WORD;
}

ALWAYS_INLINE Row *load_destination(const Op *op, Cpu *cpu, AccessType access)
{
    return access.value == FLOATING ? float_row(cpu, op->rd, access.size)
                                    : integer_row(cpu, op->rd);
}

ALWAYS_INLINE const Row *store_source(const Op *op, Cpu *cpu, AccessType access)
{
    if (access.value == FLOATING)
        return float_bits_read(cpu, op->rs2, access.size);
    return integer_row(cpu, op->rs2);
}

/* Sets one lane of a load's result from the bytes at `from`. */
ALWAYS_INLINE void load_lane(Row *result, size_t lane, const void *from, AccessType access)
{
    uint64_t value = unit_read(from, access.size);
    if (access.value == SIGNED)
        value = access.size == 1   ? (uint64_t)(int8_t)value
                : access.size == 2 ? (uint64_t)(int16_t)value
                : access.size == 4 ? (uint64_t)(int32_t)value
                                   : value;
    row_set(result, register_unit(access), lane, value);
}

ALWAYS_INLINE void store_lane(void *to, const Row *source, size_t lane, AccessType access)
{
    unit_write(to, access.size, row_get(source, register_unit(access), lane));
}

/* Counts down to the next review of the pattern. This comes last, because after any store the
 * compiler forgets that the row is full. */
ALWAYS_INLINE Budget finish_scattered(OP_PARAMS)
{
    op->countdown--;
    return run_next(OP_ARGS);
}

/* Finishes a load that has written `lanes` straight into its register. */
ALWAYS_INLINE Budget finish_gather(OP_PARAMS, AccessType access, LaneMask lanes)
{
    if (access.value == FLOATING)
        float_bits_written(cpu, op->rd, load_destination(op, cpu, access), access.size, lanes);
    return finish_scattered(OP_ARGS);
}

ALWAYS_INLINE void commit_load(const Op *op, Cpu *cpu, const Row *result, AccessType access)
{
    if (access.value == FLOATING)
        float_bits_commit(cpu, op->rd, result, access.size);
    else
        row_commit(cpu, integer_row(cpu, op->rd), result, WORD, is_whole(cpu));
}

ALWAYS_INLINE Budget finish_load(OP_PARAMS, const Row *result, AccessType access)
{
    commit_load(op, cpu, result, access);
    return run_next(OP_ARGS);
}

/* FOR_EACH_LANE over the active lanes, unrolled for a full warp. */
#define IN_EACH_ACTIVE_LANE(cpu, lane, statement)                                                  \
    do {                                                                                           \
        if (SPECIALISED && active_lanes(cpu) == ALL_LANES) {                                       \
            _Pragma("GCC unroll 32") for (size_t lane = 0; (lane) < LANES; (lane)++) statement;    \
        } else {                                                                                   \
            FOR_EACH_LANE (lane, active_lanes(cpu))                                                \
                statement;                                                                         \
        }                                                                                          \
    } while (0)
