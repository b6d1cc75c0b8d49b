/* The RISC-V processor with the SIMT extension. */
#pragma once

#include "emu/cpu/target.h"

extern const Target riscv_simt_target;

/* Lists the reconvergence mechanisms: the default has index 0, and past the last comes NULL. */
const MechanismInfo *riscv_simt_mechanism(size_t index);
