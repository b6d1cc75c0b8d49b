#include "target-riscv-simt/flow.h"

/* Field by field, or gcc builds a copy on the stack and stalls on reading it back. */
static void schedule_alone(Schedule *schedule, GuestAddr pc, LaneMask lanes)
{
    schedule->active.pc = pc;
    schedule->active.lanes = lanes;
    schedule->floor = 0;
    schedule->limit = UINT64_MAX;
    schedule->paths = lanes != 0;
}

void flow_start(Cpu *cpu, Path path)
{
    schedule_alone(&cpu->schedule, path.pc, path.lanes);
    cpu->live = path.lanes;
    cpu->parked = cpu->issuing = 0;
    cpu->parked_count = cpu->arrival_count = 0;
    cpu->mechanism->start(cpu);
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

void flow_proceed(Cpu *cpu, Counters *counters, GuestAddr pc, LaneMask parked, LaneMask ended)
{
    cpu->live &= ~ended;
    if (!cpu->live) {
        schedule_alone(&cpu->schedule, pc, 0);
        return;
    }
    if (parked)
        park(cpu, (Path){pc, parked});
    Path rest = {pc, cpu->schedule.active.lanes & ~parked & ~ended};
    flow_step(cpu, counters, &rest, rest.lanes != 0, 0);
}

void flow_wake(Cpu *cpu, LaneMask lanes)
{
    cpu->parked &= ~lanes;
    unsigned kept = 0;
    for (unsigned i = 0; i < cpu->parked_count; i++) {
        Path path = path_read(&cpu->parked_paths[i]);
        if (path.lanes & lanes)
            cpu->mechanism->wake(cpu, (Path){path.pc, path.lanes & lanes});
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
