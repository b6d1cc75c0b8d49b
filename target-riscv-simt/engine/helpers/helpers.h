/* Instructions carried out lane by lane, by code that is compiled once: those that are rare, and
 * the cases that the vector handlers pass on. */
#pragma once

#include "target-riscv-simt/engine/engine.h"

/* Runs an operation for the active lanes, whose path stands at its instruction. Returns true to go
 * on with the next operation; false after raising an event or moving the path itself. */
typedef bool Helper(const Op *op, Cpu *cpu, Engine *engine);

/* These return false, for a helper to return in turn. */
bool raise_event(const Op *op, const Cpu *cpu, Engine *engine, EventKind kind);
bool raise_fault(const Op *op, const Cpu *cpu, Engine *engine, Fault fault);

/* system.c */
Helper system_ecall, system_ebreak, system_fence_i, system_illegal, system_fetch_fault;
Helper system_exit, system_barrier, system_active, system_coordinate;
Helper system_structure, system_divergence;

/* probing.c. For an access, the caller has filled in the addresses of engine->probed. */
Helper probing_instruction, probing_access;

/* trap.c. See Target.trap. */
bool trap_enter(Engine *engine, Cpu *cpu, const Event *event);
Helper trap_return;

/* csr.c */
Helper csr_execute;
/* For fflags, frm and fcsr. */
uint64_t csr_read_float(const Cpu *cpu, unsigned csr, unsigned lane);
void csr_write_float(Cpu *cpu, unsigned csr, unsigned lane, uint64_t value);

/* access.c */
Helper access_execute, access_check_new_frame;
GuestAddr access_address(const Op *op, const Cpu *cpu, unsigned lane);
bool access_check_atomic(const Op *op, Cpu *cpu, Engine *engine, unsigned permissions);

/* Replaces a word of 4 or 8 bytes if it still holds `old`, atomically on the host. */
static inline bool host_word_swap(void *place, unsigned size, uint64_t old, uint64_t new)
{
    return size == 4
               ? __sync_bool_compare_and_swap((uint32_t *)place, (uint32_t)old, (uint32_t) new)
               : __sync_bool_compare_and_swap((uint64_t *)place, old, new);
}

/* reservation.c */
Helper reservation_load, reservation_store;
/* The active lanes in which a store-conditional with this operation's base would succeed. */
LaneMask reservation_holders(const Op *op, const Cpu *cpu, Engine *engine);
/* Like Backend.run for one instruction, and tells the monitor what that writes. */
Budget reservation_step(Engine *engine, Cpu *cpu);

/* float.c: like a helper, for some of the active lanes. */
bool float_execute(const Op *op, Cpu *cpu, Engine *engine, LaneMask lanes);

/* collective.c */
Helper collective_execute;
/* Finishes the collectives that waited only for lanes that have ended. */
void collective_release(Cpu *cpu);
void collective_members(const Engine *engine, const Cpu *cpu, LaneMask members[MAX_LANES]);
bool collective_describe(const Cpu *cpu, unsigned lane, CollectiveWait *wait);
