/* A PC per lane, for the mechanisms that keep no list of paths. They differ in which lane goes
 * first. */
#pragma once

#include "target-riscv-simt/reconverge/mechanisms.h"

/* A mechanism's state begins with this. */
typedef struct {
    LaneMask runnable;
    GuestAddr pcs[MAX_LANES]; /* those of the active lanes lag behind the schedule's */
} LanePcs;

/* Whether lane a should run before lane b. */
typedef bool LaneOrder(const Cpu *cpu, const LanePcs *state, unsigned a, unsigned b);

LaneOrder lane_pcs_lower;

/* These do the work of the Mechanism operations of the same names. A step or a wake activates the
 * first lane's path, which may run up to the nearest waiting PC on either side. */
void lane_pcs_start(Cpu *cpu);
void lane_pcs_step(Cpu *cpu, const Path *next, unsigned count, LaneOrder *precedes);
void lane_pcs_wake(Cpu *cpu, Path woken, LaneOrder *precedes);
void lane_pcs_list_waiting(const Cpu *cpu, Path *paths, LaneOrder *precedes);
void lane_pcs_describe(const Cpu *cpu, GString *text);
