/* A float register as plain bits, for loads, stores and moves. See Cpu.boxed. */
#pragma once

#include "target-riscv-simt/engine/handlers/shapes_integer.h"

/* Fills in `lanes` of one of a register's two rows from the other row, where their values are. */
SHARED_STEP void float_copy_across(Cpu *cpu, unsigned reg, unsigned unit, LaneMask lanes)
{
    Row *singles = float_row(cpu, reg, 4), *doubles = float_row(cpu, reg, 8), copy;
    if (unit == 8) {
        FOR_ALL_LANES (lane)
            copy.u64[lane] = NAN_BOX | singles->u32[lane];
        row_blend(doubles, &copy, 8, lanes);
    } else {
        FOR_ALL_LANES (lane)
            copy.u32[lane] = (uint32_t)doubles->u64[lane];
        row_blend(singles, &copy, 4, lanes);
    }
}

/* The row of a register's low 4 or all 8 bytes, valid in all active lanes. */
ALWAYS_INLINE const Row *float_bits_read(Cpu *cpu, unsigned reg, unsigned unit)
{
    LaneMask elsewhere = active_lanes(cpu) & (unit == 8 ? cpu->boxed[reg] : ~cpu->boxed[reg]);
    if (unlikely(elsewhere))
        float_copy_across(cpu, reg, unit, elsewhere);
    return float_row(cpu, reg, unit);
}

/* Notes that `lanes` of a register have been written in the row of this unit. */
ALWAYS_INLINE void float_written(Cpu *cpu, unsigned reg, unsigned unit, LaneMask lanes)
{
    cpu->boxed[reg] = unit == 8 ? cpu->boxed[reg] & ~lanes : cpu->boxed[reg] | lanes;
}

/* Moves those of `lanes` whose new double is really a NaN-boxed single to the row of singles. */
SHARED_STEP void float_find_singles(Cpu *cpu, unsigned reg, const Row *bits, LaneMask lanes)
{
    Row boxed, singles;
    FOR_ALL_LANES (lane)
        row_set_truth(&boxed, 8, lane, bits->u64[lane] >> 32 == UINT32_MAX);
    if (likely(!row_any(&boxed, 8, lanes)))
        return;
    lanes &= row_signs(&boxed, 8);
    FOR_ALL_LANES (lane)
        singles.u32[lane] = (uint32_t)bits->u64[lane];
    row_blend(float_row(cpu, reg, 4), &singles, 4, lanes);
    float_written(cpu, reg, 4, lanes);
}

/* Like float_written, for arbitrary bits: 8 bytes may be a boxed single, as when a function
 * restores a saved register. */
ALWAYS_INLINE void float_bits_written(Cpu *cpu, unsigned reg, const Row *bits, unsigned unit,
                                      LaneMask lanes)
{
    float_written(cpu, reg, unit, lanes);
    /* A step that is called reads the register, so that the address of `bits` does not escape. */
    if (unit == 8)
        float_find_singles(cpu, reg, SPECIALISED ? bits : float_row(cpu, reg, 8), lanes);
}

/* Writes the active lanes of a register. */
ALWAYS_INLINE void float_bits_commit(Cpu *cpu, unsigned reg, const Row *bits, unsigned unit)
{
    LaneMask lanes = active_lanes(cpu);
    row_commit(cpu, float_row(cpu, reg, unit), bits, unit, is_whole(cpu));
    float_bits_written(cpu, reg, bits, unit, lanes);
}

ALWAYS_INLINE Budget shape_from_float(OP_PARAMS, unsigned unit)
{
    const Row *bits = float_bits_read(cpu, op->rs1, unit);
    Row result;
    FOR_ALL_LANES (lane)
        result.x[lane] = unit == 4 ? (xreg)(int32_t)bits->u32[lane] : (xreg)bits->u64[lane];
    return finish_integer(OP_ARGS, &result, is_whole(cpu));
}

ALWAYS_INLINE Budget shape_to_float(OP_PARAMS, unsigned unit)
{
    const Row *bits = integer_row(cpu, op->rs1);
    Row result;
    FOR_ALL_LANES (lane)
        row_set(&result, unit, lane, bits->x[lane]);
    float_bits_commit(cpu, op->rd, &result, unit);
    return run_next(OP_ARGS);
}

#define SHAPE_from_float(name, unit) DEFINE_HANDLER(name, shape_from_float(OP_ARGS, unit))
#define SHAPE_to_float(name, unit) DEFINE_HANDLER(name, shape_to_float(OP_ARGS, unit))
