/* Chooses the active path from a PC per lane, in the order that a mechanism supplies. */
#include "target-riscv-simt/reconverge/lane_pcs.h"

static void place(LanePcs *state, Path path)
{
    state->runnable |= path.lanes;
    FOR_EACH_LANE (lane, path.lanes)
        state->pcs[lane] = path.pc;
}

bool lane_pcs_lower(const Cpu *cpu G_GNUC_UNUSED, const LanePcs *state, unsigned a, unsigned b)
{
    return state->pcs[a] < state->pcs[b];
}

static Path path_of(const LanePcs *state, const Cpu *cpu, unsigned leader, LaneMask lanes)
{
    LaneMask same = 0;
    FOR_EACH_LANE (lane, lanes)
        same |= (LaneMask)(state->pcs[lane] == state->pcs[leader]) << lane;
    return (Path){state->pcs[leader], stack_use_peers(cpu, leader, same)};
}

static Path first_path(const LanePcs *state, const Cpu *cpu, LaneOrder *precedes, LaneMask lanes)
{
    unsigned leader = lanes_first(lanes);
    FOR_EACH_LANE (lane, lanes) {
        if (precedes(cpu, state, lane, leader))
            leader = lane;
    }
    return path_of(state, cpu, leader, lanes);
}

static void elect(const LanePcs *state, Cpu *cpu, LaneOrder *precedes)
{
    Schedule *schedule = &cpu->schedule;
    Path active =
        state->runnable ? first_path(state, cpu, precedes, state->runnable) : (Path){0, 0};
    *schedule = (Schedule){active, 0, UINT64_MAX, active.lanes != 0, 0};
    for (LaneMask left = state->runnable & ~active.lanes; left; schedule->paths++) {
        Path waiting = path_of(state, cpu, lanes_first(left), left);
        left &= ~waiting.lanes;
        if (waiting.pc >= active.pc)
            schedule->limit = MIN(schedule->limit, MAX(waiting.pc, active.pc + 1));
        if (waiting.pc <= active.pc)
            schedule->floor = MAX(schedule->floor, waiting.pc);
    }
}

void lane_pcs_start(Cpu *cpu)
{
    LanePcs *state = cpu_mechanism_state(cpu);
    state->runnable = 0;
    place(state, cpu->schedule.active);
}

void lane_pcs_step(Cpu *cpu, const Path *next, unsigned count, LaneOrder *precedes)
{
    LanePcs *state = cpu_mechanism_state(cpu);
    state->runnable &= ~cpu->schedule.active.lanes;
    for (unsigned i = 0; i < count; i++)
        place(state, next[i]);
    elect(state, cpu, precedes);
}

void lane_pcs_wake(Cpu *cpu, Path woken, LaneOrder *precedes)
{
    lane_pcs_step(cpu, (Path[]){cpu->schedule.active, woken}, 2, precedes);
}

void lane_pcs_list_waiting(const Cpu *cpu, Path *paths, LaneOrder *precedes)
{
    const LanePcs *state = cpu_mechanism_state(cpu);
    for (LaneMask left = state->runnable & ~cpu->schedule.active.lanes; left;
         left &= ~paths++->lanes)
        *paths = first_path(state, cpu, precedes, left);
}

void lane_pcs_describe(const Cpu *cpu, GString *text)
{
    LanePcs current = *(const LanePcs *)cpu_mechanism_state(cpu);
    place(&current, cpu->schedule.active);
    mechanism_describe_lanes(text, cpu, "PCs", current.runnable, (const int64_t *)current.pcs,
                             true);
}
