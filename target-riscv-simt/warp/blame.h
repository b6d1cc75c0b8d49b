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
    uint64_t charged; /* of the warp's instructions */
    unsigned count;
    Split splits[MAX_LANES];
} Blame;

/* Due before and after each step of the mechanism. `splits` are those that the step makes.
 * Whatever is settled goes to `costs`. */
void blame_charge(Cpu *cpu, GHashTable *costs, unsigned splits);
void blame_settle(Cpu *cpu, GHashTable *costs);
