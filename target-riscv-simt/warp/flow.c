/* Moves a warp's paths, and parks and wakes its lanes, by way of its mechanism. */
#include "target-riscv-simt/warp/flow.h"

#include "target-riscv-simt/warp/stack_use.h"

void flow_start(Cpu *cpu, Path path)
{
    schedule_alone(&cpu->schedule, path.pc, path.lanes);
    cpu->live = path.lanes;
    cpu->parked = cpu->issuing = 0;
    cpu->parked_count = cpu->arrival_count = 0;
    cpu->blame.count = 0;
    cpu->blame.charged = 0;
    flow_forget_depths(cpu);
}

void flow_step_observed(Cpu *cpu, Counters *counters, const Path *next, unsigned count, int calls)
{
    Path parts[MAX_LANES];
    unsigned part_count = 0;
    if (cpu->watches_sp)
        stack_use_update(cpu, cpu->schedule.active.lanes);
    for (unsigned i = 0; i < count; i++) {
        for (LaneMask left = next[i].lanes; left; left &= ~parts[part_count++].lanes)
            parts[part_count] = (Path){next[i].pc, stack_use_peers(cpu, lanes_first(left), left)};
    }
    if (counters->branch_costs)
        blame_charge(cpu, counters->branch_costs, part_count ? part_count - 1 : 0);
    flow_count_step(cpu, counters, parts, part_count, calls);
    if (counters->branch_costs)
        blame_settle(cpu, counters->branch_costs);
}

static void park(Cpu *cpu, Path path)
{
    cpu->parked |= path.lanes;
    for (unsigned i = 0; i < cpu->parked_count; i++) {
        if (cpu->parked_paths[i].pc == path.pc) {
            cpu->parked_paths[i].lanes |= path.lanes;
            return;
        }
    }
    cpu->parked_paths[cpu->parked_count++] = path_read(&path);
}

void flow_forget_depths(Cpu *cpu)
{
    if (cpu->watches_sp)
        stack_use_start(cpu);
    cpu->mechanism->start(cpu);
}

/* The mechanism is not called when the last lanes end, so it must be started again for a new
 * one. */
void flow_add_lane(Cpu *cpu, unsigned lane, GuestAddr pc)
{
    if (!cpu->live)
        cpu->mechanism->start(cpu);
    cpu->live |= lane_bit(lane);
    cpu->initial_sp[lane] = cpu_integer(cpu, REG_SP, lane);
    park(cpu, (Path){pc, lane_bit(lane)});
}

void flow_proceed(Cpu *cpu, Counters *counters, GuestAddr pc, LaneMask parked, LaneMask ended)
{
    cpu->live &= ~ended;
    if (!cpu->live) {
        schedule_alone(&cpu->schedule, pc, 0);
        if (counters->branch_costs)
            blame_settle(cpu, counters->branch_costs);
        return;
    }
    if (parked)
        park(cpu, (Path){pc, parked});
    Path rest = {pc, cpu->schedule.active.lanes & ~parked & ~ended};
    flow_step(cpu, counters, &rest, rest.lanes != 0, 0);
}

void flow_move_parked(Cpu *cpu, LaneMask lanes, GuestAddr pc)
{
    if (!lanes)
        return;
    unsigned kept = 0;
    for (unsigned i = 0; i < cpu->parked_count; i++) {
        Path path = path_read(&cpu->parked_paths[i]);
        if (path.lanes & ~lanes)
            cpu->parked_paths[kept++] = (Path){path.pc, path.lanes & ~lanes};
    }
    cpu->parked_count = kept;
    park(cpu, (Path){pc, lanes});
}

void flow_wake(Cpu *cpu, LaneMask lanes)
{
    cpu->parked &= ~lanes;
    unsigned kept = 0;
    for (unsigned i = 0; i < cpu->parked_count; i++) {
        Path path = path_read(&cpu->parked_paths[i]);
        for (LaneMask left = path.lanes & lanes, peers; left; left &= ~peers) {
            peers = cpu->shared_sp ? stack_use_peers(cpu, lanes_first(left), left) : left;
            cpu->mechanism->wake(cpu, (Path){path.pc, peers});
        }
        if (path.lanes & ~lanes)
            cpu->parked_paths[kept++] = (Path){path.pc, path.lanes & ~lanes};
    }
    cpu->parked_count = kept;
}

unsigned flow_runnable_paths(const Cpu *cpu, Path *paths)
{
    paths[0] = cpu->schedule.active;
    if (cpu->schedule.paths > 1)
        cpu->mechanism->list_waiting(cpu, paths + 1);
    return cpu->schedule.paths;
}
