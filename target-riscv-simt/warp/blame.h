/* Charges the time that lanes stand idle to the branches that parted them from the active ones. */
#pragma once

#include "emu/cpu/types.h"

typedef struct {
    GuestAddr pc;
    LaneMask lanes; /* that came to the branch together */
    BranchCost cost;
} Split;

/* The splits whose lanes are still apart, oldest first. */
typedef struct {
    uint64_t charged; /* Cpu.issued at the last charge */
    unsigned count;
    Split splits[MAX_LANES];
} Blame;

/* Call blame_charge before each step of the mechanism, with the number of splits that the step
 * makes: it charges the idle lanes to their branches. Call blame_settle after the step: it moves
 * the splits whose lanes have reconverged to `costs`. */
void blame_charge(Cpu *cpu, GHashTable *costs, unsigned splits);
void blame_settle(Cpu *cpu, GHashTable *costs);
