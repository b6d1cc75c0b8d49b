/* What the helpers offer to each other and to the rest of the engine. entry_points.h has those that
 * the handlers call. */
#pragma once

#include "target-riscv-simt/engine/engine.h"
#include "target-riscv-simt/engine/helpers/entry_points.h"

/* These return false, for a helper to return in turn. */
bool raise_event(const Op *op, const Cpu *cpu, Engine *engine, EventKind kind);
bool raise_fault(const Op *op, const Cpu *cpu, Engine *engine, Fault fault);

/* trap.c. See Target.trap. */
bool trap_enter(Engine *engine, Cpu *cpu, const Event *event);

/* csr.c. For fflags, frm and fcsr. */
uint64_t csr_read_float(const Cpu *cpu, unsigned csr, unsigned lane);
void csr_write_float(Cpu *cpu, unsigned csr, unsigned lane, uint64_t value);

/* access.c */
GuestAddr access_address(const Op *op, const Cpu *cpu, unsigned lane);

/* reservation.c. The active lanes in which a store-conditional with this operation's base would
 * succeed. */
LaneMask reservation_holders(const Op *op, const Cpu *cpu, Engine *engine);
/* Like Backend.run for one instruction, and tells the monitor what that writes. */
Budget reservation_step(Engine *engine, Cpu *cpu);

/* collective.c. Finishes the collectives that waited only for lanes that have ended. */
void collective_release(Cpu *cpu);
void collective_members(const Engine *engine, const Cpu *cpu, LaneMask members[MAX_LANES],
                        unsigned sources[MAX_LANES]);
bool collective_describe(const Cpu *cpu, unsigned lane, CollectiveWait *wait);

/* vortex.c. The first reads the CSR of the active warps or lanes. The second ends a write to
 * mscratch, of which a core has only one. */
uint64_t vortex_read_mask(const Cpu *cpu, unsigned csr);
Helper vortex_share_scratch;
extern const VortexTarget riscv_simt_vortex;
