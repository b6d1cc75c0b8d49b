/* The table of what divergence has cost at each branch. */
#include "emu/cpu/branch_costs.h"

GHashTable *branch_costs_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void branch_costs_add(GHashTable *costs, GuestAddr pc, const BranchCost *more)
{
    BranchCost *cost = g_hash_table_lookup(costs, GSIZE_TO_POINTER(pc));
    if (!cost) {
        cost = g_new0(BranchCost, 1);
        cost->pc = pc;
        g_hash_table_insert(costs, GSIZE_TO_POINTER(pc), cost);
    }
    cost->splits += more->splits;
    cost->idle_slots += more->idle_slots;
}

static gboolean move_one(gpointer pc, gpointer cost, gpointer to)
{
    branch_costs_add(to, GPOINTER_TO_SIZE(pc), cost);
    return TRUE;
}

void branch_costs_move(GHashTable *to, GHashTable *from)
{
    g_hash_table_foreach_remove(from, move_one, to);
}

static void append_one(gpointer pc G_GNUC_UNUSED, gpointer cost, gpointer array)
{
    g_array_append_vals(array, cost, 1);
}

static int compare(const void *first, const void *second)
{
    const BranchCost *a = first, *b = second;
    if (a->idle_slots != b->idle_slots)
        return a->idle_slots > b->idle_slots ? -1 : 1;
    return (a->pc > b->pc) - (a->pc < b->pc);
}

GArray *branch_costs_sorted(GHashTable *costs)
{
    GArray *sorted = g_array_new(FALSE, FALSE, sizeof(BranchCost));
    g_hash_table_foreach(costs, append_one, sorted);
    g_array_sort(sorted, compare);
    return sorted;
}
