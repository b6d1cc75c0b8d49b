#include "emu/machine/scheduler.h"

#include "emu/base/abi.h"
#include "emu/env/calls/numbers.h"
#include "emu/machine/machine.h"
#include "emu/machine/threads.h"

void scheduler_restart(Scheduler *scheduler)
{
    *scheduler = (Scheduler){.steering.call = scheduler->steering.call};
}

/* Runs a warp up to its next event, and deals with that. Returns the instructions issued. */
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
    return (kind == EVENT_SYSCALL || kind == EVENT_SEMIHOSTING) && *machine->config.interrupted;
}

/* These two return false to end the slice early. */
static bool run_main_thread(Machine *machine, uint64_t *budget)
{
    EventKind kind;
    uint64_t allowed = MIN(*budget, progress_main_allowance(&machine->progress));
    uint64_t issued = issue(machine, &machine->main, allowed, &kind);
    *budget -= issued;
    progress_review_main(machine, issued);
    if (machine->stop.kind != STOP_NONE || machine->launch.running ||
        machine_can_run(machine, &machine->main))
        return !was_interrupted(machine, kind);
    if (!futex_next_deadline(&machine->futexes))
        machine->stop.kind = STOP_DEADLOCK;
    futex_expire(machine, true);
    return false;
}

static void finish_launch_if_done(Machine *machine)
{
    if (machine->launch.blocks_ended != machine->launch.kernel.blocks ||
        machine->stop.kind > STOP_NOTICE)
        return;
    launch_finish(machine);
    if (!machine->main.live)
        machine->stop = (Stop){.kind = STOP_EXITED, .status = machine->failed_status};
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
    finish_launch_if_done(machine);
}

void scheduler_resume(Machine *machine)
{
    Scheduler *scheduler = &machine->scheduler;
    unsigned next = scheduler->block + 1;
    *scheduler =
        (Scheduler){.block = next < machine->residency.count ? next : 0, .round_ran = true};
    finish_launch_if_done(machine);
    machine->pausing = false;
}

void scheduler_blocks_added(Machine *machine)
{
    Residency *residency = &machine->residency;
    const Block *current = machine->current->block;
    residency_sort(residency);
    machine->launch.blocks_ended = machine->launch.kernel.blocks - residency->count;
    for (unsigned i = 0; i < residency->count; i++) {
        if (residency->blocks[i] == current)
            machine->scheduler.block = i;
    }
}

static Warp *favourite(const Machine *machine)
{
    return &machine->residency.warps[machine->scheduler.steering.favourite];
}

/* Returns whether the warp must make way for the favourite. */
static bool review_favour(Machine *machine, const Warp *warp, uint64_t issued, bool polls_in_vain)
{
    uint64_t *left = &machine->scheduler.steering.favour_left;
    if (!favourite(machine)->live)
        machine_pause(machine);
    *left = polls_in_vain || !favourite(machine)->live ? 0 : *left - issued;
    return *left && warp != favourite(machine) && machine_can_run(machine, favourite(machine));
}

static bool run_warp(Machine *machine, Warp *warp, uint64_t *budget)
{
    Scheduler *scheduler = &machine->scheduler;
    uint64_t allowed = MIN(MIN(*budget, scheduler->turn_left),
                           progress_allowance(&machine->progress, &warp->progress));
    bool favouring = scheduler->steering.favour_left != 0;
    if (favouring)
        allowed = MIN(allowed, scheduler->steering.favour_left);
    EventKind kind;
    uint64_t issued = issue(machine, warp, allowed, &kind);
    *budget -= issued;
    scheduler->turn_left -= issued;
    if (machine->stop.kind != STOP_NONE && machine->stop.kind != STOP_NOTICE)
        return false;

    if (warp->progress.rendezvous_left)
        rendezvous_review(machine, warp, issued);
    bool should_go_on = progress_review(machine, warp, issued);
    if (favouring && review_favour(machine, warp, issued, !should_go_on))
        should_go_on = false;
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
                *scheduler = (Scheduler){.steering = scheduler->steering};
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

/* Moves the cursor so that the favourite is found next, or the warps that it waits for. */
static void turn_to_favourite(Machine *machine)
{
    Scheduler *scheduler = &machine->scheduler;
    const Warp *warp = favourite(machine);
    bool can_run = machine_can_run(machine, warp);
    if (!can_run && !warp->at_barrier)
        return;
    scheduler->block = 0;
    while (machine->residency.blocks[scheduler->block] != warp->block)
        scheduler->block++;
    scheduler->warp = can_run ? warp->id : 0;
}

static void poll_waiters(Machine *machine, bool idle)
{
    if (machine->futexes.waiting.length)
        futex_expire(machine, idle && !(machine->process && machine->process->start_due));
    if (machine->process && machine->launch.running)
        process_poll(machine, idle);
}

static bool begin_turn(Machine *machine)
{
    Scheduler *scheduler = &machine->scheduler;
    while (machine->config.debugged && residency_can_admit(machine))
        residency_admit(machine);
    if (scheduler->steering.favour_left)
        turn_to_favourite(machine);
    poll_waiters(machine, false);
    Warp *warp = machine->launch.running ? find_turn(machine) : NULL;
    if (!warp) {
        if (machine->launch.running && !machine_expects_wake(machine))
            machine->stop.kind = STOP_DEADLOCK;
        poll_waiters(machine, true);
        return false;
    }
    machine->current = warp;
    scheduler->turn_left = machine->config.quantum;
    return true;
}

static bool run_launch(Machine *machine, uint64_t *budget)
{
    return (machine->scheduler.turn_left || begin_turn(machine)) &&
           run_warp(machine, machine->current, budget);
}

/* The warp that runs a call for the debugger, or NULL. */
static Warp *caller(Machine *machine)
{
    const Steering *steering = &machine->scheduler.steering;
    if (steering->call == CALL_IN_WARP)
        return &machine->residency.warps[steering->caller];
    bool launches = steering->call == CALL_BETWEEN_LAUNCHES && machine->launch.running;
    return steering->call == CALL_NONE || launches ? NULL : &machine->main;
}

/* Whether an event would change the state of threads, which could not be undone after a call. */
static bool involves_threads(const Machine *machine, const Warp *warp, const Event *event)
{
    if (event->kind != EVENT_SYSCALL)
        return event->kind == EVENT_BARRIER || event->kind == EVENT_THREAD_END;
    Syscall call;
    machine->target->read_syscall(warp->cpu, lanes_first(event->path.lanes), &call);
    return call.number == RVSIMT_SYS_EXIT || call.number == RVSIMT_SYS_FUTEX ||
           call.number == LINUX_CLONE || call.number == LINUX_CLOCK_NANOSLEEP ||
           (call.number == RVSIMT_SYS_NANOSLEEP &&
            (machine->process || !machine_is_main(machine, warp))) ||
           (call.number == RVSIMT_SYS_LAUNCH && machine->scheduler.steering.call == CALL_IN_MAIN);
}

static bool run_call(Machine *machine, Warp *warp, uint64_t *budget)
{
    machine->current = warp;
    machine->probes.debugger_only = true;
    const Event *event = machine->target->run(machine_engine(machine, warp), warp->cpu, budget);
    machine->probes.debugger_only = false;
    bool stuck = involves_threads(machine, warp, event);
    if (!stuck)
        threads_handle_event(machine, warp, event);
    if (machine->stop.kind == STOP_NONE && (stuck || !machine_can_run(machine, warp)))
        machine->stop.kind = STOP_DEADLOCK;
    return !was_interrupted(machine, event->kind);
}

void scheduler_run(Machine *machine, uint64_t *budget)
{
    bool go_on = true;
    while (go_on && *budget && machine->stop.kind == STOP_NONE && !machine->pausing) {
        Warp *warp = caller(machine);
        go_on = warp                      ? run_call(machine, warp, budget)
                : machine->launch.running ? run_launch(machine, budget)
                                          : run_main_thread(machine, budget);
    }
    machine->pausing = false;
    scheduler_settle(machine);
}

void scheduler_settle(Machine *machine)
{
    const Scheduler *scheduler = &machine->scheduler;
    StopKind stop = machine->stop.kind;
    if (!machine->config.debugged || (stop != STOP_NONE && stop != STOP_NOTICE))
        return;
    if (caller(machine))
        machine->current = caller(machine);
    else if (machine->launch.running && scheduler->turn_left)
        machine->current = &machine->residency.blocks[scheduler->block]->warps[scheduler->warp];
    else if (!machine->launch.running || (!begin_turn(machine) && !machine->launch.running))
        machine->current = &machine->main;
}

void scheduler_favour(Machine *machine, const Warp *warp, uint64_t instructions)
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

void scheduler_call(Machine *machine, const Warp *warp)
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

void scheduler_retry(Machine *machine)
{
    machine->stop = (Stop){0};
    machine->scheduler.round_ran = true;
    scheduler_settle(machine);
}
