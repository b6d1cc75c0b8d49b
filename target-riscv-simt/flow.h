/* Control flow of a warp, whatever its mechanism: stepping, parking and waking lanes, and counting
 * splits and merges. */
#pragma once

#include "target-riscv-simt/cpu.h"

void flow_start(Cpu *cpu, Path path);

/* See Mechanism.step. */
static inline void flow_step(Cpu *cpu, Counters *counters, const Path *next, unsigned count,
                             int calls)
{
    unsigned unmerged = cpu->schedule.paths - 1 + count;
    cpu->mechanism->step(cpu, next, count, calls);
    counters->splits += count ? count - 1 : 0;
    counters->merges += unmerged - cpu->schedule.paths;
    counters->max_paths = MAX(counters->max_paths, cpu->schedule.paths);
}

/* See Target.proceed. */
void flow_proceed(Cpu *cpu, Counters *counters, GuestAddr pc, LaneMask parked, LaneMask ended);
void flow_wake(Cpu *cpu, LaneMask lanes);
unsigned flow_runnable_paths(const Cpu *cpu, Path *paths);

/* While every live lane is active, nobody needs the other lanes' registers, and the engine does
 * without masks. */
static inline bool flow_is_whole(const Cpu *cpu)
{
    return cpu->schedule.active.lanes == cpu->live;
}
