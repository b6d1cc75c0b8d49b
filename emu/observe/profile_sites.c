#include "emu/observe/profile_sites.h"

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* A caller's last instruction is its call. */
static GuestAddr owner_of(const Machine *machine, const Site *site, GuestAddr pc)
{
    if (!site->caller || !debuginfo_charged_line(machine->debug_info, pc).library)
        return pc;
    GuestAddr call = site->caller->pc;
    for (uint64_t i = 1; i < site->caller->length; i++)
        call = profile_next_pc(machine, call);
    return call;
}

/* ---- Instructions ---- */

static int by_pc_and_owner(const void *first, const void *second)
{
    const InstructionCost *a = first, *b = second;
    return compare(a->pc, b->pc) ?: compare(a->owner, b->owner);
}

static void spread_stretch(const Machine *machine, const Site *site, GArray *costs)
{
    GuestAddr pc = site->pc;
    for (uint64_t i = 0; i < site->length; i++, pc = profile_next_pc(machine, pc)) {
        InstructionCost cost = {pc, owner_of(machine, site, pc), site->tally};
        g_array_append_val(costs, cost);
    }
}

static void merge_instructions(GArray *costs)
{
    g_array_sort(costs, by_pc_and_owner);
    InstructionCost *all = (InstructionCost *)costs->data;
    guint kept = 0;
    for (guint i = 0; i < costs->len; i++) {
        if (kept && by_pc_and_owner(&all[kept - 1], &all[i]) == 0)
            tally_add(&all[kept - 1].tally, &all[i].tally);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(costs, kept);
}

static uint64_t take_share(uint64_t *rest, uint64_t part, uint64_t whole)
{
    uint64_t share = (uint64_t)((unsigned __int128)*rest * part / whole);
    *rest -= share;
    return share;
}

/* The engine knows a branch only by its PC, so its owners share its cost by their executions. */
static void share_branch(BranchCost branch, InstructionCost *first, const InstructionCost *end)
{
    uint64_t issues = 0;
    for (const InstructionCost *cost = first; cost < end && cost->pc == branch.pc; cost++)
        issues += cost->tally.issues;
    for (Tally *tally; issues; issues -= tally->issues) {
        tally = &first++->tally;
        tally->splits = take_share(&branch.splits, tally->issues, issues);
        tally->idle_slots = take_share(&branch.idle_slots, tally->issues, issues);
    }
}

static int by_branch_pc(const void *first, const void *second)
{
    return compare(((const BranchCost *)first)->pc, ((const BranchCost *)second)->pc);
}

static void add_branches(const Machine *machine, GArray *costs)
{
    if (!machine->launch.counters.branch_costs || !costs->len)
        return;
    g_autoptr(GArray) branches = branch_costs_sorted(machine->launch.counters.branch_costs);
    g_array_sort(branches, by_branch_pc);
    InstructionCost *cost = (InstructionCost *)costs->data, *end = cost + costs->len;
    for (guint i = 0; i < branches->len; i++) {
        BranchCost branch = g_array_index(branches, BranchCost, i);
        while (cost < end && cost->pc < branch.pc)
            cost++;
        share_branch(branch, cost, end);
    }
}

/* ---- Accesses ---- */

static int by_owner(const void *first, const void *second)
{
    return compare(((const LineTraffic *)first)->owner, ((const LineTraffic *)second)->owner);
}

static void merge_lines(DebugInfo *info, GArray *lines)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new(g_str_hash, g_str_equal);
    g_array_sort(lines, by_owner);
    LineTraffic *all = (LineTraffic *)lines->data;
    guint kept = 0;
    for (guint i = 0; i < lines->len; i++) {
        const char *place = profile_place(info, all[i].owner);
        LineTraffic *same = g_hash_table_lookup(by_place, place);
        if (same) {
            traffic_add(same->traffic, all[i].traffic);
        } else {
            all[kept] = all[i];
            g_hash_table_insert(by_place, (char *)place, &all[kept++]);
        }
    }
    g_array_set_size(lines, kept);
}

void profile_sum_sites(const Machine *machine, GHashTable *sites, ProfileResults *results)
{
    GHashTableIter iterator;
    gpointer key;
    for (g_hash_table_iter_init(&iterator, sites); g_hash_table_iter_next(&iterator, &key, NULL);) {
        const Site *site = key;
        if (site->tally.issues && site->length) {
            spread_stretch(machine, site, results->instructions);
        } else if (site->tally.issues) {
            LineTraffic line = {.owner = owner_of(machine, site, site->pc)};
            traffic_add(line.traffic, site->traffic);
            traffic_add(site->kernel->traffic, site->traffic);
            traffic_add(results->traffic, site->traffic);
            g_array_append_val(site->kernel->lines, line);
        }
    }
    merge_instructions(results->instructions);
    add_branches(machine, results->instructions);
    for (guint i = 0; i < results->kernels->len; i++)
        merge_lines(machine->debug_info, ((KernelProfile *)results->kernels->pdata[i])->lines);
}
