/* The control and status registers that exist. */
#pragma once

#include "target-riscv-simt/isa/insn.h"

enum {
#define CSR(identifier, name, number, xlens) CSR_##identifier = (number),
#define CSR_SERIES(...)
#include "target-riscv-simt/isa/csrs.def"
};

/* The ids and sizes of the SIMT extension are consecutive. */
enum { ID_CSR_COUNT = CSR_SHARED_SIZE - CSR_GLOBAL_ID + 1 };

static inline bool csr_is_vortexs(unsigned number)
{
    return (number >= CSR_VX_LANE && number <= CSR_VX_ACTIVE_LANES) ||
           (number >= CSR_VX_LANES && number <= CSR_VX_LOCAL);
}

static inline bool csr_is_float(unsigned number)
{
    return number >= CSR_FFLAGS && number <= CSR_FCSR;
}

/* Numbered as their bits in mcounteren. Those from COUNTER_HPM up count nothing. */
enum { COUNTER_CYCLE, COUNTER_TIME, COUNTER_INSTRET, COUNTER_HPM, COUNTER_COUNT = 32 };

/* On RV32, the upper half of a counter is a CSR of its own, with this bit in its number. */
enum { CSR_UPPER_HALF = 0x80 };

static inline unsigned csr_counter(unsigned number)
{
    return number % COUNTER_COUNT;
}

static inline bool csr_is_counter(unsigned number)
{
    unsigned first = (number & ~CSR_UPPER_HALF) - csr_counter(number);
    return first == CSR_CYCLE || first == CSR_MCYCLE;
}

static inline bool csr_is_machine_level(unsigned number)
{
    return (number >> 8 & 3) == 3;
}

/* Only bare-metal programs have these. Every program has mhartid. */
static inline bool csr_needs_machine_mode(unsigned number)
{
    return csr_is_machine_level(number) && number != CSR_MHARTID;
}

/* NULL for a CSR that does not exist at this XLEN. */
const char *csr_name(unsigned number, unsigned xlen);

bool insn_is_csr_access(const Insn *insn);
bool insn_writes_csr(const Insn *insn);

/* For a CSR access: whether the CSR exists, and allows any write that it makes. */
bool insn_csr_access_is_legal(const Insn *insn, unsigned xlen);
