/* Control flow of a warp, whatever its mechanism: stepping, parking and waking lanes, and counting
 * splits and merges. */
#pragma once

#include "target-riscv-simt/warp/cpu.h"

void flow_start(Cpu *cpu, Path path);

static inline void flow_note_peaks(const Cpu *cpu, Counters *counters)
{
    counters->max_paths = MAX(counters->max_paths, cpu->schedule.paths);
    counters->max_depth = MAX(counters->max_depth, cpu->schedule.depth);
}

static inline void flow_count_step(Cpu *cpu, Counters *counters, const Path *next, unsigned count,
                                   int calls)
{
    unsigned unmerged = cpu->schedule.paths - 1 + count;
    cpu->mechanism->step(cpu, next, count, calls);
    /* A mechanism may also part lanes of its own accord. */
    unsigned parted = MAX(unmerged, cpu->schedule.paths);
    counters->splits += (count ? count - 1 : 0) + parted - unmerged;
    counters->merges += parted - cpu->schedule.paths;
    flow_note_peaks(cpu, counters);
}

/* Like flow_count_step, for runs that track stack pointers or the costs of branches. */
void flow_step_observed(Cpu *cpu, Counters *counters, const Path *next, unsigned count, int calls);

/* See Mechanism.step. */
static inline void flow_step(Cpu *cpu, Counters *counters, const Path *next, unsigned count,
                             int calls)
{
    if (__builtin_expect(cpu->watches_sp || counters->branch_costs, 0))
        flow_step_observed(cpu, counters, next, count, calls);
    else
        flow_count_step(cpu, counters, next, count, calls);
}

/* See Target.proceed. */
void flow_proceed(Cpu *cpu, Counters *counters, GuestAddr pc, LaneMask parked, LaneMask ended);
void flow_add_lane(Cpu *cpu, unsigned lane, GuestAddr pc);
void flow_forget_depths(Cpu *cpu);
/* They stay parked, but at `pc`. */
void flow_move_parked(Cpu *cpu, LaneMask lanes, GuestAddr pc);
void flow_wake(Cpu *cpu, LaneMask lanes);
unsigned flow_runnable_paths(const Cpu *cpu, Path *paths);

/* Whether every live lane is active, so that the mechanism has nothing to decide. */
static inline bool flow_is_converged(const Cpu *cpu)
{
    return cpu->schedule.active.lanes == cpu->live;
}

/* Whether the active path can go to `pc`, after a call or a return or neither, without a step. */
static inline bool flow_may_skip_mechanism(const Cpu *cpu, GuestAddr pc, int calls)
{
    return flow_is_converged(cpu) ||
           (!calls && pc > cpu->schedule.floor && pc < cpu->schedule.limit);
}

/* Whether the active path is one lane, and the mechanism need only hear by how much its calls and
 * returns have changed its depth. */
static inline bool flow_runs_alone(const Cpu *cpu, const Counters *counters)
{
    LaneMask active = cpu->schedule.active.lanes;
    if (active & (active - 1) || cpu->watches_sp || cpu->mechanism->nesting)
        return false;
    return flow_is_converged(cpu) || (!counters->branch_costs && cpu->mechanism->has_no_rival &&
                                      cpu->mechanism->has_no_rival(cpu));
}
