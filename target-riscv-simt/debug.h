/* The processor as a debugger sees it. */
#pragma once

#include "emu/cpu/debug_target.h"

extern const DebugTarget riscv_simt_debug;
extern const CommitTarget riscv_simt_commits;

/* x0 to x31 come first, then the PC. */
enum { DEBUG_PC = 32 };

/* These do the work of the DebugTarget operations of the same names. */
const char *debug_feature_types(const char *feature);
bool debug_register_info(unsigned xlen, unsigned number, RegisterInfo *info);
bool debug_read_register(const Cpu *cpu, unsigned lane, unsigned number, uint64_t *value);
void debug_write_register(Cpu *cpu, unsigned lane, unsigned number, uint64_t value);
Path debug_path_of(const Cpu *cpu, unsigned lane);
LaneMask debug_nan_makers(const Memory *memory, const Cpu *cpu, Path path, GString *formula);

/* Likewise for CommitTarget. */
bool debug_read_csr(const Cpu *cpu, unsigned lane, unsigned csr, uint64_t *value);
bool debug_write_csr(Cpu *cpu, unsigned lane, unsigned csr, uint64_t value);

/* For a CSR that the warp has, other than `time`. */
uint64_t debug_csr_value(const Cpu *cpu, unsigned lane, unsigned csr);
