/* Copies a register's values in all lanes out of a warp. */
#include "target-riscv-simt/commit/recorder.h"

void rows_read_integers(const Cpu *cpu, unsigned row, LaneMask lanes, uint64_t *restrict values)
{
    size_t first = (size_t)row * cpu->width, count = lanes_last(lanes) + 1;
    const void *rows = cpu->rows;
    if (cpu->xlen == 64) {
        memcpy(values, (const uint64_t *)rows + first, count * sizeof *values);
        return;
    }
    for (size_t lane = 0; lane < count; lane++)
        values[lane] = ((const uint32_t *)rows)[first + lane];
}

void rows_read_floats(const Cpu *cpu, unsigned reg, LaneMask lanes, uint64_t *restrict values)
{
    size_t first = (size_t)reg * cpu->width, count = lanes_last(lanes) + 1;
    const uint32_t *singles =
        (const void *)(cpu->rows + rows_singles_offset(cpu->xlen, cpu->width));
    const uint64_t *doubles =
        (const void *)(cpu->rows + rows_doubles_offset(cpu->xlen, cpu->width));
    LaneMask boxed = lanes & cpu->boxed[reg];
    if (boxed == lanes) {
        for (size_t lane = 0; lane < count; lane++)
            values[lane] = NAN_BOX | singles[first + lane];
        return;
    }
    memcpy(values, doubles + first, count * sizeof *values);
    FOR_EACH_LANE (lane, boxed)
        values[lane] = NAN_BOX | singles[first + lane];
}
