/* The helpers that the handlers call. As in QEMU, a helper is a plain function for an instruction
 * that is rare, or for a case that the fast code passes on. It works lane by lane. */
#pragma once

#include "target-riscv-simt/engine/code.h"

/* Runs an operation for the active lanes, whose path stands at its instruction. Returns true to go
 * on with the next operation; false after raising an event or moving the path itself. */
typedef bool Helper(const Op *op, Cpu *cpu, Engine *engine);

/* system.c */
Helper system_ecall, system_ebreak, system_fence_i, system_illegal, system_fetch_fault;
Helper system_exit, system_barrier, system_active, system_coordinate;
Helper system_structure, system_divergence;

/* probing.c. For an access, the caller has filled in the addresses of EngineCore.probed. */
Helper probing_instruction, probing_access;

/* Each of these is in the file that its first word names. */
Helper access_execute, access_load_half, access_store_half, access_check_new_frame;
Helper cache_block_manage, cache_block_zero, cache_block_probe;
Helper carryless_multiply;
Helper collective_execute;
Helper csr_execute;
Helper float_execute_all, float_move_from_half, float_move_from_high_word, float_move_from_pair;
Helper reservation_load, reservation_store;
Helper trap_return;
Helper vortex_tmc, vortex_wspawn, vortex_try_split, vortex_join, vortex_bar, vortex_pred;

/* Returns false after raising a fault, if an active lane may not make this atomic access. */
bool access_check_atomic(const Op *op, Cpu *cpu, Engine *engine, unsigned permissions);

/* Like a Helper, for only some of the active lanes. */
bool float_execute(const Op *op, Cpu *cpu, Engine *engine, LaneMask lanes);
