/* A PC per lane, for the mechanisms that keep no list of paths. They differ in who leads. */
#pragma once

#include "target-riscv-simt/reconverge/stack_use.h"

typedef struct {
    LaneMask runnable;
    GuestAddr pcs[MAX_LANES]; /* those of the active lanes lag behind the schedule's */
} LanePcs;

/* Whether lane a should run before lane b. */
typedef bool LaneOrder(const Cpu *cpu, const LanePcs *state, unsigned a, unsigned b);

void lane_pcs_start(LanePcs *state, const Cpu *cpu);
void lane_pcs_step(LanePcs *state, const Cpu *cpu, const Path *next, unsigned count);
void lane_pcs_wake(LanePcs *state, const Cpu *cpu, Path woken);

/* Activates the first lane's path. It may run up to the nearest waiting PC on either side. */
void lane_pcs_elect(const LanePcs *state, Cpu *cpu, LaneOrder *precedes);
void lane_pcs_list_waiting(const LanePcs *state, const Cpu *cpu, LaneOrder *precedes, Path *paths);

LaneOrder lane_pcs_lower;

void lane_pcs_describe(const LanePcs *state, const Cpu *cpu, GString *text);
