/* The privileged state that each lane of a bare-metal program has. */
#pragma once

#include "target-riscv-simt/warp/cpu.h"

enum {
    MACHINE_STATUS,
    MACHINE_IE,
    MACHINE_TVEC,
    MACHINE_SCRATCH,
    MACHINE_EPC,
    MACHINE_CAUSE,
    MACHINE_TVAL,
    MACHINE_COUNTEREN,
    MACHINE_COUNTINHIBIT,
    MACHINE_ENVCFG,
    /* An inhibited counter's value; else by how much the counter is ahead of the warp's count. */
    MACHINE_CYCLE,
    MACHINE_INSTRET,
    MACHINE_IN_USER_MODE,
    MACHINE_CSRS
};

/* The fields of mstatus. MPP is all ones for machine mode, and FS is all ones for Dirty. */
enum {
    STATUS_MIE = 1 << 3,
    STATUS_MPIE = 1 << 7,
    STATUS_MPP = 3 << 11,
    STATUS_FS = 3 << 13,
    STATUS_MPRV = 1 << 17,
    STATUS_TW = 1 << 21,
};

/* The bits of menvcfg that let user mode use cbo.inval, cbo.clean and cbo.flush, and cbo.zero. */
enum { ENVCFG_CBIE = 1 << 4, ENVCFG_CBCFE = 1 << 6, ENVCFG_CBZE = 1 << 7 };

typedef struct {
    LaneMask not_dirty; /* the lanes whose FS is Off, Initial or Clean */
    uint64_t csrs[][MACHINE_CSRS];
} MachineMode;

static inline MachineMode *cpu_machine_mode(const Cpu *cpu)
{
    return (MachineMode *)((uint8_t *)cpu + cpu->machine_csrs_offset);
}

static inline uint64_t *cpu_machine_csrs(const Cpu *cpu, unsigned lane)
{
    return cpu_machine_mode(cpu)->csrs[lane];
}

void machine_mode_reset(Cpu *cpu);

/* Each of these picks from the active lanes. */
LaneMask machine_mode_users(const Cpu *cpu);
LaneMask machine_mode_users_without(const Cpu *cpu, unsigned envcfg_bit);
LaneMask machine_mode_with_status(const Cpu *cpu, uint64_t any_of_bits);
LaneMask machine_mode_floats_off(const Cpu *cpu);
/* Those that may not access a CSR which exists. */
LaneMask machine_mode_denied(const Cpu *cpu, unsigned csr);

/* Sets FS to Dirty in the active lanes. */
void machine_mode_dirty_floats(Cpu *cpu);

/* For machine-level CSRs but the counters. Writing keeps the CSR's fields legal. */
uint64_t machine_mode_read(const Cpu *cpu, unsigned csr, unsigned lane);
void machine_mode_write(Cpu *cpu, unsigned csr, unsigned lane, uint64_t value);
