/* lorie-strong (Lorie and Strong, 1984): each basic block has a rank, which does not depend on
 * where the compiler put it. The lane that is most calls deep leads, then the one whose block has
 * the lowest rank. Lanes are compared as the active ones enter a block.
 *
 * The hardware has a PC per lane. A sorted list of paths makes the same choices sooner. */
#include "target-riscv-simt/graph/flow_graph.h"
#include "target-riscv-simt/reconverge/deep_paths.h"

enum { MAX_FREE_BLOCKS = 8 }; /* on each side */

static const int64_t call_priority = (int64_t)UINT32_MAX + 1;

/* Code that the graph misses comes last, in the order of its addresses. */
static int64_t rank_at(const Cpu *cpu, GuestAddr pc)
{
    const FlowBlock *block = flow_graph_find(cpu->graph, pc);
    return block ? block->rank : UINT32_MAX;
}

static void place(const Cpu *cpu, DeepPaths *state, Path path, bool has_rivals)
{
    path.lanes |= take_lanes_at(cpu, &state->waiting, path);
    int64_t rank = has_rivals ? rank_at(cpu, path.pc) : 0;
    path_list_insert(&state->waiting, path,
                     depth_of(&state->levels, path.lanes) * call_priority - rank);
}

/* Limits the schedule to the neighbouring basic blocks in which the active path would still go
 * first. Within those, the engine need not call the mechanism. */
static void confine(Cpu *cpu, const DeepPaths *state)
{
    Schedule *schedule = &cpu->schedule;
    int64_t rival = state->waiting.entries[state->waiting.count - 1].rank;
    int64_t losing_rank = depth_of(&state->levels, schedule->active.lanes) * call_priority - rival;
    const FlowBlock *own = flow_graph_find(cpu->graph, schedule->active.pc);
    if (!own || losing_rank > UINT32_MAX)
        return;
    const FlowBlock *first = own, *last = own;
    while (own - first < MAX_FREE_BLOCKS && first->has_previous && first[-1].rank < losing_rank)
        first--;
    while (last - own < MAX_FREE_BLOCKS && last->has_next && last[1].rank < losing_rank)
        last++;
    schedule->floor = MAX(schedule->floor, first->start - (first->start > 0));
    schedule->limit = MIN(schedule->limit, last->end);
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls)
{
    DeepPaths *state = cpu_mechanism_state(cpu);
    if (calls)
        change_depth(&state->levels, cpu->schedule.active.lanes, calls);
    /* A lone path needs no rank, which saves the analysis of most code. */
    bool has_rivals = state->waiting.count + count > 1;
    for (unsigned i = 0; i < count; i++)
        place(cpu, state, path_read(&next[i]), has_rivals);
    path_list_elect(&state->waiting, &cpu->schedule);
    if (state->waiting.count)
        confine(cpu, state);
}

static void wake(Cpu *cpu, Path woken)
{
    deep_paths_admit(cpu, woken.lanes);
    Path paths[] = {path_read(&woken), path_read(&cpu->schedule.active)};
    step(cpu, paths, cpu->schedule.active.lanes ? 2 : 1, 0);
}

static void describe(const Cpu *cpu, GString *text)
{
    Path paths[MAX_LANES] = {cpu->schedule.active};
    deep_paths_list_waiting(cpu, paths + 1);
    int64_t values[MAX_LANES];
    LaneMask ranked = 0;
    for (const Path *path = paths; path < paths + cpu->schedule.paths; path++) {
        ranked |= rank_at(cpu, path->pc) == UINT32_MAX ? 0 : path->lanes;
        FOR_EACH_LANE (lane, path->lanes)
            values[lane] = rank_at(cpu, path->pc);
    }
    mechanism_describe_lanes(text, cpu, "block ranks", ranked, values, false);
    mechanism_describe_lanes(text, cpu, "call depths", deep_paths_depths(cpu, values), values,
                             false);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks G_GNUC_UNUSED)
{
    enum { RANK_BITS = 16 };
    return lanes * (xlen + RANK_BITS + CALL_DEPTH_BITS);
}

const Mechanism lorie_strong_mechanism = {
    .info = {"lorie-strong", state_bits, .can_yield = true},
    .state_size = sizeof(DeepPaths),
    .start = deep_paths_start,
    .step = step,
    .wake = wake,
    .has_no_rival = deep_paths_has_no_rival,
    .list_waiting = deep_paths_list_waiting,
    .describe = describe,
};
