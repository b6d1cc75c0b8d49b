/* The control and status registers that exist. */
#pragma once

#include "target-riscv-simt/isa/insn.h"

enum {
#define CSR(identifier, name, number, xlens) CSR_##identifier = (number),
#include "target-riscv-simt/isa/csrs.def"
};

/* The ids and sizes of the SIMT extension are consecutive. */
enum { ID_CSR_COUNT = CSR_SHARED_SIZE - CSR_GLOBAL_ID + 1 };

static inline bool csr_is_float(unsigned number)
{
    return number >= CSR_FFLAGS && number <= CSR_FCSR;
}

/* Only bare-metal programs have these. Every program has mhartid. */
static inline bool csr_is_machine_level(unsigned number)
{
    return (number >> 8 & 3) == 3 && number != CSR_MHARTID;
}

/* NULL for a CSR that does not exist at this XLEN. */
const char *csr_name(unsigned number, unsigned xlen);

bool insn_is_csr_access(const Insn *insn);

/* For a CSR access: whether the CSR exists, and allows any write that it makes. */
bool insn_csr_access_is_legal(const Insn *insn, unsigned xlen);
