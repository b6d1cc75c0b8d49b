#include "emu/scheduler.h"

#include "emu/machine.h"
#include "emu/threads.h"

/* Runs a warp up to its next event, and deals with that. Returns how many instructions it issued.
 */
static uint64_t issue(Machine *machine, Warp *warp, uint64_t allowed, EventKind *kind)
{
    uint64_t left = allowed;
    machine->current = warp;
    const Event *event = machine->target->run(machine_engine(machine, warp), warp->cpu, &left);
    *kind = event->kind;
    threads_handle_event(machine, warp, event);
    return allowed - left;
}

static bool was_interrupted(const Machine *machine, EventKind kind)
{
    return kind == EVENT_SYSCALL && *machine->config.interrupted;
}

/* These two return false to end the slice early. */
static bool run_main_thread(Machine *machine, uint64_t *budget)
{
    EventKind kind;
    *budget -= issue(machine, &machine->main, *budget, &kind);
    if (machine->stop.kind == STOP_NONE && !machine_can_run(machine, &machine->main))
        machine->stop.kind = STOP_DEADLOCK;
    return !was_interrupted(machine, kind);
}

static void end_turn(Machine *machine, const Warp *warp, bool can_run)
{
    Scheduler *scheduler = &machine->scheduler;
    scheduler->turn_left = 0;
    scheduler->round_ran = true;
    scheduler->round_preempted |= can_run;
    scheduler->warp++;
    if (warp->block->live_threads)
        return;
    residency_retire(machine, scheduler->block);
    scheduler->warp = 0;
    if (machine->launch.blocks_ended == machine->launch.kernel.blocks &&
        machine->stop.kind == STOP_NONE)
        launch_finish(machine);
}

static bool run_warp(Machine *machine, Warp *warp, uint64_t *budget)
{
    Scheduler *scheduler = &machine->scheduler;
    uint64_t allowed = MIN(MIN(*budget, scheduler->turn_left),
                           progress_allowance(&machine->progress, &warp->progress));
    EventKind kind;
    uint64_t issued = issue(machine, warp, allowed, &kind);
    *budget -= issued;
    scheduler->turn_left -= issued;
    if (machine->stop.kind != STOP_NONE)
        return false;

    bool should_go_on = progress_review(machine, warp, issued);
    bool can_run = machine_can_run(machine, warp);
    if (!should_go_on || !can_run || !scheduler->turn_left)
        end_turn(machine, warp, can_run);
    return !was_interrupted(machine, kind);
}

/* Blocks that soon end or meet barriers run one at a time, and find their slot in the host's cache.
 * More come in when that is not so. */
static bool wants_another_block(const Machine *machine)
{
    const Scheduler *scheduler = &machine->scheduler;
    return residency_can_admit(machine) &&
           (!machine->residency.count || scheduler->round_preempted || !scheduler->round_ran);
}

/* Moves the cursor to the next warp that can run. NULL if none can. */
static Warp *find_turn(Machine *machine)
{
    Scheduler *scheduler = &machine->scheduler;
    for (;; scheduler->block++, scheduler->warp = 0) {
        if (scheduler->block == machine->residency.count) {
            if (wants_another_block(machine))
                residency_admit(machine);
            else if (scheduler->round_ran)
                *scheduler = (Scheduler){0};
            else
                return NULL;
        }
        Block *block = machine->residency.blocks[scheduler->block];
        for (; scheduler->warp < block->warp_count; scheduler->warp++) {
            if (machine_can_run(machine, &block->warps[scheduler->warp]))
                return &block->warps[scheduler->warp];
        }
    }
}

static bool run_launch(Machine *machine, uint64_t *budget)
{
    Scheduler *scheduler = &machine->scheduler;
    if (scheduler->turn_left)
        return run_warp(machine, machine->current, budget);
    Warp *warp = find_turn(machine);
    if (!warp) {
        machine->stop.kind = STOP_DEADLOCK;
        return false;
    }
    scheduler->turn_left = machine->config.quantum;
    return run_warp(machine, warp, budget);
}

void scheduler_run(Machine *machine, uint64_t *budget)
{
    bool go_on = true;
    while (go_on && *budget && machine->stop.kind == STOP_NONE)
        go_on = machine->launch.running ? run_launch(machine, budget)
                                        : run_main_thread(machine, budget);
}
