/* What divergence has cost, by the branch that caused it. */
#pragma once

#include <glib.h>

#include "emu/cpu/types.h"

/* A table of BranchCost, by PC. */
GHashTable *branch_costs_new(void);
void branch_costs_add(GHashTable *costs, GuestAddr pc, const BranchCost *more);

/* Empties `from` into `to`. */
void branch_costs_move(GHashTable *to, GHashTable *from);

/* An array of BranchCost, costliest first. */
GArray *branch_costs_sorted(GHashTable *costs);
