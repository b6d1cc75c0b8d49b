/* The RISC-V processor with the SIMT extension. */
#pragma once

#include "emu/cpu/target.h"

extern const Target riscv_simt_target;
