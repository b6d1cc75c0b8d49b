/* How much stack each lane uses: what some mechanisms rank by, and what --shared-sp compares. */
#pragma once

#include "target-riscv-simt/warp/cpu.h"

void stack_use_start(Cpu *cpu);

/* Call it after these lanes may have written sp: it notices those that have switched stacks. */
void stack_use_update(Cpu *cpu, LaneMask lanes);

static inline int64_t stack_used(const Cpu *cpu, unsigned lane)
{
    return (int64_t)(cpu->initial_sp[lane] - cpu_integer(cpu, REG_SP, lane));
}

/* Those of `lanes` that may run together with `lane`, when they are at its PC. */
LaneMask stack_use_peers(const Cpu *cpu, unsigned lane, LaneMask lanes);

static inline bool stack_use_allows_merge(const Cpu *cpu, LaneMask a, LaneMask b)
{
    return !cpu->shared_sp || stack_used(cpu, lanes_first(a)) == stack_used(cpu, lanes_first(b));
}
