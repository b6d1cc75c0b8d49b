/* lorie-strong (Lorie and Strong, 1984): each basic block has a rank, which does not depend on
 * where the compiler put it. The lane that is most calls deep leads, then the one whose block has
 * the lowest rank. Lanes are compared as the active ones enter a block. */
#include "target-riscv-simt/graph/flow_graph.h"
#include "target-riscv-simt/reconverge/lane_pcs.h"

typedef struct {
    LanePcs lanes;
    int64_t depths[MAX_LANES], ranks[MAX_LANES];
} State;

static bool ranks_before(const Cpu *cpu, const LanePcs *lanes, unsigned a, unsigned b)
{
    const State *state = cpu_mechanism_state(cpu);
    if (state->depths[a] != state->depths[b])
        return state->depths[a] > state->depths[b];
    if (state->ranks[a] != state->ranks[b])
        return state->ranks[a] < state->ranks[b];
    return lane_pcs_lower(cpu, lanes, a, b);
}

/* Code that the graph misses comes last, in the order of its addresses. */
static int64_t rank_at(const Cpu *cpu, GuestAddr pc)
{
    const FlowBlock *block = flow_graph_find(cpu->graph, pc);
    return block ? block->rank : UINT32_MAX;
}

static void enter(Cpu *cpu, Path path, int calls)
{
    State *state = cpu_mechanism_state(cpu);
    int64_t rank = rank_at(cpu, path.pc);
    FOR_EACH_LANE (lane, path.lanes) {
        state->depths[lane] += calls;
        state->ranks[lane] = rank;
    }
}

static void confine_to_block(Cpu *cpu)
{
    Schedule *schedule = &cpu->schedule;
    const FlowBlock *block = flow_graph_find(cpu->graph, schedule->active.pc);
    if (block && schedule->paths > 1) {
        schedule->floor = MAX(schedule->floor, block->start - (block->start > 0));
        schedule->limit = MIN(schedule->limit, block->end);
    }
}

static void start(Cpu *cpu)
{
    State *state = cpu_mechanism_state(cpu);
    lane_pcs_start(cpu);
    memset(state->depths, 0, sizeof state->depths);
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls)
{
    for (unsigned i = 0; i < count; i++)
        enter(cpu, next[i], calls);
    lane_pcs_step(cpu, next, count, ranks_before);
    confine_to_block(cpu);
}

static void wake(Cpu *cpu, Path woken)
{
    enter(cpu, cpu->schedule.active, 0);
    enter(cpu, woken, 0);
    lane_pcs_wake(cpu, woken, ranks_before);
    confine_to_block(cpu);
}

static void list_waiting(const Cpu *cpu, Path *paths)
{
    lane_pcs_list_waiting(cpu, paths, ranks_before);
}

static void describe(const Cpu *cpu, GString *text)
{
    State state = *(const State *)cpu_mechanism_state(cpu);
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes)
        state.ranks[lane] = rank_at(cpu, cpu->schedule.active.pc);
    mechanism_describe_lanes(text, cpu, "block ranks", state.lanes.runnable, state.ranks, false);
    mechanism_describe_lanes(text, cpu, "call depths", cpu->live, state.depths, false);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks G_GNUC_UNUSED)
{
    enum { RANK_BITS = 16 };
    return lanes * (xlen + RANK_BITS + CALL_DEPTH_BITS);
}

const Mechanism lorie_strong_mechanism = {
    .info = {"lorie-strong", state_bits, .can_yield = true},
    .state_size = sizeof(State),
    .needs_graph = true,
    .start = start,
    .step = step,
    .wake = wake,
    .list_waiting = list_waiting,
    .describe = describe,
};
