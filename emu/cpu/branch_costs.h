/* What divergence has cost, by the branch that caused it. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"

typedef struct {
    GuestAddr pc;
    uint64_t splits;
    uint64_t idle_slots; /* a live lane that is off for one instruction is one */
} BranchCost;

/* A table of BranchCost, by PC. */
GHashTable *branch_costs_new(void);
void branch_costs_add(GHashTable *costs, GuestAddr pc, const BranchCost *more);

/* Empties `from` into `to`. */
void branch_costs_move(GHashTable *to, GHashTable *from);

/* An array of BranchCost, costliest first. */
GArray *branch_costs_sorted(GHashTable *costs);
