#include "emu/machine/control.h"

/* ---- Finding warps ---- */

Warp *machine_find_warp(Machine *machine, uint64_t number)
{
    const Residency *residency = &machine->residency;
    if (!machine->launch.running)
        return NULL;
    uint64_t id = number / residency->slots->warp_count;
    while (id < machine->launch.kernel.blocks && id >= machine->launch.blocks_started &&
           residency_can_admit(machine))
        residency_admit(machine);
    for (unsigned i = 0; i < residency->count; i++) {
        const Block *block = residency->blocks[i];
        if (block->id == id) {
            Warp *warp = &block->warps[number % block->warp_count];
            return warp->live ? warp : NULL;
        }
    }
    return NULL;
}

const Warp *machine_warp_with_stack_at(const Machine *machine, GuestAddr address)
{
    const Stacks *stacks = &machine->memory->stacks;
    if (!stacks_span(stacks, address))
        return NULL;
    return &machine->residency.warps[(address - stacks->base) / stacks->stride / stacks->lanes];
}

LaneActivity machine_lane_activity(const Machine *machine, const Warp *warp, unsigned lane)
{
    const Target *target = machine->target;
    if (target->active_path(warp->cpu).lanes & lane_bit(lane))
        return LANE_ACTIVE;
    if ((target->runnable_lanes(warp->cpu) | warp->progress.asleep) & lane_bit(lane))
        return LANE_READY;
    if (machine->environment.ops->activity)
        return machine->environment.ops->activity(machine, warp, lane);
    if (warp->at_barrier & lane_bit(lane))
        return LANE_AT_BARRIER;
    if (target->collective_wait(warp->cpu, lane, &(CollectiveWait){0}))
        return LANE_IN_COLLECTIVE;
    if (futex_sleeping_lanes(&machine->futexes, warp) & lane_bit(lane))
        return LANE_SLEEPING;
    return (warp->unstarted | warp->held) & lane_bit(lane) ? LANE_HELD : LANE_ON_FUTEX;
}

uint64_t machine_count_splits(const Machine *machine)
{
    return machine->launch.counters.splits;
}

/* ---- Who runs next ---- */

const Stop *machine_step(Machine *machine, Warp *warp, Observer *observer)
{
    Observers others = machine->observers;
    GSList link = {observer, others.list};
    machine->observers = (Observers){.list = &link, .watch_each_issue = true};
    machine_dismiss_notice(machine);
    if (warp)
        scheduler_step(machine, warp);
    else
        scheduler_run(machine, &(uint64_t){1});
    machine->observers = others;
    return machine_end_slice(machine);
}

void machine_settle(Machine *machine)
{
    scheduler_settle(machine);
}

void machine_favour(Machine *machine, const Warp *warp, uint64_t instructions)
{
    Scheduler *scheduler = &machine->scheduler;
    scheduler->steering.favourite = (unsigned)(warp - machine->residency.warps);
    scheduler->steering.favour_left = instructions;
    if (machine->current != warp && (machine_can_run(machine, warp) || warp->at_barrier)) {
        scheduler->turn_left = 0;
        scheduler->round_ran = true;
    }
    scheduler_settle(machine);
}

void machine_end_favour(Machine *machine)
{
    machine->scheduler.steering.favour_left = 0;
}

/* ---- Stops ---- */

void machine_dismiss_notice(Machine *machine)
{
    if (machine->stop.kind == STOP_NOTICE)
        machine->stop.kind = STOP_NONE;
}

void machine_retry(Machine *machine)
{
    machine->stop = (Stop){0};
    machine->scheduler.round_ran = true;
    scheduler_settle(machine);
}

bool machine_pass_fault(Machine *machine)
{
    const EnvironmentOps *ops = machine->environment.ops;
    if (machine->stop.kind != STOP_FAULT || !ops->pass_fault || !ops->pass_fault(machine))
        return false;
    machine_retry(machine);
    return true;
}

void machine_detach(Machine *machine)
{
    machine_end_favour(machine);
    if (machine->stop.kind != STOP_EXITED && machine->stop.kind != STOP_IDLE)
        machine_retry(machine);
    machine->config.debugged = false;
}

/* ---- Functions that a debugger calls ---- */

SuspendedRun machine_suspend(Machine *machine)
{
    SuspendedRun run = {machine->stop, machine->launch.counters};
    machine->stop = (Stop){0};
    return run;
}

/* A call on the main thread may have made launches, whose counters must stay. */
void machine_resume(Machine *machine, const SuspendedRun *run, const Warp *caller)
{
    if (!machine_is_main(machine, caller))
        machine->launch.counters = run->counters;
    machine->stop = run->stop;
}

void machine_run_only(Machine *machine, const Warp *warp)
{
    Steering *steering = &machine->scheduler.steering;
    if (!warp) {
        steering->call = CALL_NONE;
    } else if (machine_is_main(machine, warp)) {
        steering->call = machine->launch.running ? CALL_IN_MAIN : CALL_BETWEEN_LAUNCHES;
    } else {
        steering->call = CALL_IN_WARP;
        steering->caller = (unsigned)(warp - machine->residency.warps);
    }
    scheduler_settle(machine);
}

bool machine_in_call(const Machine *machine)
{
    return machine->scheduler.steering.call != CALL_NONE;
}

bool machine_call_has_launched(const Machine *machine)
{
    return machine->scheduler.steering.call == CALL_BETWEEN_LAUNCHES && machine->launch.running;
}

/* ---- For a history ---- */

void machine_save_controls(const Machine *machine, Controls *controls)
{
    memcpy(&controls->scheduler, &machine->scheduler, sizeof(Scheduler));
    controls->current = machine->current;
    controls->stop = machine->stop;
}

void machine_load_controls(Machine *machine, const Controls *controls)
{
    memcpy(&machine->scheduler, &controls->scheduler, sizeof(Scheduler));
    machine->current = controls->current;
    machine->stop = controls->stop;
}

bool machine_controls_differ(const Machine *machine, const Controls *controls)
{
    const void *old = &controls->scheduler, *new = &machine->scheduler;
    return memcmp(old, new, sizeof(Scheduler)) != 0 || controls->current != machine->current ||
           controls->stop.kind != machine->stop.kind;
}
