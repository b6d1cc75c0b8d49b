/* The privileged state that each lane of a bare-metal program has. */
#pragma once

#include "target-riscv-simt/cpu.h"

enum {
    MACHINE_STATUS,
    MACHINE_IE,
    MACHINE_TVEC,
    MACHINE_SCRATCH,
    MACHINE_EPC,
    MACHINE_CAUSE,
    MACHINE_TVAL,
    MACHINE_IN_USER_MODE,
    MACHINE_CSRS
};

static inline uint64_t *cpu_machine_csrs(const Cpu *cpu, unsigned lane)
{
    return (uint64_t *)((uint8_t *)cpu + cpu->machine_csrs_offset) + (size_t)lane * MACHINE_CSRS;
}
