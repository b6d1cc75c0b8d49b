/* The processor as a debugger sees it. */
#pragma once

#include "emu/cpu/debug_target.h"

extern const DebugTarget riscv_simt_debug;

/* x0 to x31 come first, then the PC. */
enum { DEBUG_PC = 32 };

/* These do the work of the DebugTarget operations of the same names. */
const char *debug_feature_types(const char *feature);
bool debug_register_info(unsigned xlen, unsigned number, RegisterInfo *info);
bool debug_read_register(const Cpu *cpu, unsigned lane, unsigned number, uint64_t *value);
void debug_write_register(Cpu *cpu, unsigned lane, unsigned number, uint64_t value);
Path debug_path_of(const Cpu *cpu, unsigned lane);
