#include "emu/machine/scheduler.h"

#include "emu/machine/machine.h"
#include "emu/machine/threads.h"

void scheduler_restart(Scheduler *scheduler)
{
    *scheduler = (Scheduler){.steering.call = scheduler->steering.call};
}

/* Runs a warp up to its next event, and deals with that. Returns the instructions issued. */
static inline uint64_t run_to_event(Machine *machine, Warp *warp, uint64_t allowed,
                                    const Event **event)
{
    uint64_t left = allowed;
    *event = machine->target->run(machine_engine(machine, warp), warp->cpu, &left);
    threads_handle_event(machine, warp, *event);
    return allowed - left;
}

/* Tries to issue one instruction, between the hooks of the observers from `link` on. */
static uint64_t run_observed(Machine *machine, Warp *warp, const GSList *link, const Event **event)
{
    while (link && !((const Observer *)link->data)->issued)
        link = link->next;
    if (!link)
        return run_to_event(machine, warp, 1, event);
    const Observer *observer = link->data;
    observer->issuing(observer->context, warp);
    uint64_t issued = run_observed(machine, warp, link->next, event);
    /* An instruction that cannot be fetched faults without being counted. */
    bool happened = issued || (*event)->kind == EVENT_FAULT;
    observer->issued(observer->context, warp, happened ? *event : NULL);
    return issued;
}

static inline void turn_to(Machine *machine, Warp *warp)
{
    machine->current = warp;
    if (machine->environment.ops->will_issue)
        machine->environment.ops->will_issue(machine, warp);
}

static inline uint64_t issue(Machine *machine, Warp *warp, uint64_t allowed, EventKind *kind)
{
    const Event *event;
    turn_to(machine, warp);
    uint64_t issued =
        machine->observers.watch_each_issue && allowed && machine_can_run(machine, warp)
            ? run_observed(machine, warp, machine->observers.list, &event)
            : run_to_event(machine, warp, allowed, &event);
    *kind = event->kind;
    return issued;
}

static bool was_interrupted(const Machine *machine, EventKind kind)
{
    return (kind == EVENT_SYSCALL || kind == EVENT_SEMIHOSTING) && *machine->config.interrupted;
}

/* The turns end at fixed counts, so that a replay finds them again however it is cut into slices.
 */
static uint64_t main_turn_left(const Machine *machine)
{
    enum { MAIN_TURN = 1 << 18 };
    return machine->environment.ops->between_turns
               ? MAIN_TURN - machine->main_counters.warp_instructions % MAIN_TURN
               : UINT64_MAX;
}

/* Returns false to end the slice early, as run_warp, run_launch and run_call do. */
static bool run_main_thread(Machine *machine, uint64_t *budget)
{
    EventKind kind;
    uint64_t allowed = MIN(*budget, progress_main_allowance(&machine->progress));
    uint64_t turn_left = main_turn_left(machine);
    uint64_t issued = issue(machine, &machine->main, MIN(allowed, turn_left), &kind);
    *budget -= issued;
    progress_review_main(machine, issued);
    if (issued == turn_left && !machine->launch.running)
        scheduler_poll(machine, false);
    if (machine->stop.kind != STOP_NONE || machine->launch.running ||
        machine_can_run(machine, &machine->main))
        return !was_interrupted(machine, kind);
    if (machine_expects_wake(machine))
        scheduler_poll(machine, true);
    else if (machine->environment.ops->nothing_to_run)
        machine->environment.ops->nothing_to_run(machine);
    else
        machine_stop(machine, (Stop){.kind = STOP_DEADLOCK});
    return false;
}

static void finish_launch_if_done(Machine *machine)
{
    if (machine->launch.blocks_ended != machine->launch.kernel.blocks || machine_has_ended(machine))
        return;
    launch_finish(machine);
    if (machine->environment.ops->launch_ended)
        machine->environment.ops->launch_ended(machine);
}

static inline void end_turn(Machine *machine, const Warp *warp, bool can_run)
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

void scheduler_wake(Machine *machine, Warp *warp, LaneMask lanes)
{
    machine->target->wake(warp->cpu, lanes);
    machine->scheduler.round_ran = true;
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

static inline uint64_t allowance(const Machine *machine, const Warp *warp, uint64_t budget)
{
    return MIN(MIN(budget, machine->scheduler.turn_left),
               progress_allowance(&machine->progress, &warp->progress));
}

/* Follows a warp's run and its event. Returns false if the machine has ended. */
static bool review_run(Machine *machine, Warp *warp, uint64_t issued, bool favouring)
{
    Scheduler *scheduler = &machine->scheduler;
    scheduler->turn_left -= issued;
    if (machine_has_ended(machine))
        return false;
    if (warp->review_left)
        machine->environment.ops->review(machine, warp, issued);
    bool should_go_on = warp->live && progress_review(machine, warp, issued) && !warp->gives_way;
    warp->gives_way = false;
    if (favouring && review_favour(machine, warp, issued, !should_go_on))
        should_go_on = false;
    bool can_run = machine_can_run(machine, warp);
    if (!should_go_on || !can_run || !scheduler->turn_left)
        end_turn(machine, warp, can_run);
    return true;
}

static bool run_warp(Machine *machine, Warp *warp, uint64_t *budget)
{
    uint64_t allowed = allowance(machine, warp, *budget);
    uint64_t favour_left = machine->scheduler.steering.favour_left;
    if (warp->review_left)
        allowed = MIN(allowed, warp->review_left);
    if (favour_left)
        allowed = MIN(allowed, favour_left);
    EventKind kind;
    uint64_t issued = issue(machine, warp, allowed, &kind);
    *budget -= issued;
    return review_run(machine, warp, issued, favour_left) && !was_interrupted(machine, kind);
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
static inline __attribute__((always_inline)) Warp *find_turn(Machine *machine)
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

static void move_cursor_to(Machine *machine, const Warp *warp)
{
    Scheduler *scheduler = &machine->scheduler;
    scheduler->block = 0;
    while (machine->residency.blocks[scheduler->block] != warp->block)
        scheduler->block++;
    scheduler->warp = warp->id;
}

/* Moves the cursor so that the favourite is found next, or else the warps that it waits for. */
static void turn_to_favourite(Machine *machine)
{
    const Warp *warp = favourite(machine);
    if (machine_can_run(machine, warp))
        move_cursor_to(machine, warp);
    else if (warp->at_barrier)
        move_cursor_to(machine, warp->block->warps);
}

static bool has_unstarted_threads(const Machine *machine)
{
    FOR_EACH_WARP (warp, machine) {
        if (warp->unstarted)
            return true;
    }
    return false;
}

static void doze(Machine *machine)
{
    const EnvironmentOps *ops = machine->environment.ops;
    uint64_t deadline = futex_next_deadline(&machine->futexes);
    if (ops->doze)
        ops->doze(machine, deadline);
    else if (deadline != NO_DEADLINE)
        host_doze(machine->host, deadline, NULL, 0);
}

void scheduler_poll(Machine *machine, bool idle)
{
    const EnvironmentOps *ops = machine->environment.ops;
    if (idle && machine->stop.kind == STOP_NONE && !has_unstarted_threads(machine))
        doze(machine);
    if (futex_has_deadlines(&machine->futexes))
        futex_expire(machine);
    if (ops->between_turns && !machine_has_ended(machine))
        ops->between_turns(machine, idle);
}

static bool begin_turn(Machine *machine)
{
    enum { TURN_IN_STEP = 64 };
    Scheduler *scheduler = &machine->scheduler;
    while (machine->config.debugged && residency_can_admit(machine))
        residency_admit(machine);
    if (scheduler->steering.favour_left)
        turn_to_favourite(machine);
    scheduler_poll(machine, false);
    if (!machine->launch.running || machine_has_ended(machine))
        return false;
    Warp *warp = find_turn(machine);
    if (!warp) {
        if (!machine_expects_wake(machine))
            machine_stop(machine, (Stop){.kind = STOP_DEADLOCK});
        scheduler_poll(machine, true);
        return false;
    }
    turn_to(machine, warp);
    scheduler->turn_left =
        MIN(machine->config.quantum, warp->keeps_step ? TURN_IN_STEP : UINT64_MAX);
    return true;
}

/* Whether nothing has to happen between turns, and nobody listens for barriers or threads' ends.
 * Neither of those events changes that. */
static bool is_unattended(const Machine *machine)
{
    return !machine->config.debugged && !machine->environment.ops->between_turns &&
           !machine->environment.ops->will_issue && !machine->observers.list &&
           !futex_has_deadlines(&machine->futexes) && !machine->scheduler.steering.favour_left &&
           !host_holds_lines(machine->host);
}

/* A turn may be only a few instructions, up to a barrier or the end of the threads. This gives such
 * turns one after another, as begin_turn and run_warp would, and stops after any other. */
static bool run_short_turns(Machine *machine, Warp *warp, uint64_t *budget)
{
    const Target *target = machine->target;
    Engine *engine = machine->warp_engine;
    do {
        machine->current = warp;
        machine->scheduler.turn_left = machine->config.quantum;
        uint64_t allowed = allowance(machine, warp, *budget), left = allowed;
        const Event *event = target->run(engine, warp->cpu, &left);
        EventKind kind = event->kind;
        *budget -= allowed - left;
        if (kind == EVENT_THREAD_END && event->path.lanes == warp->live) {
            threads_proceed_in_block(target, engine, warp, event, 0, warp->live);
            progress_thread_ended(&machine->progress);
            end_turn(machine, warp, false);
        } else if (kind == EVENT_BARRIER) {
            threads_arrive_at_barrier(target, engine, warp, event);
            review_run(machine, warp, allowed - left, false);
        } else {
            threads_handle_event(machine, warp, event);
            return review_run(machine, warp, allowed - left, false) &&
                   !was_interrupted(machine, kind);
        }
    } while (!machine->scheduler.turn_left && *budget && machine->launch.running &&
             machine->stop.kind == STOP_NONE && (warp = find_turn(machine)));
    return true;
}

static bool run_launch(Machine *machine, uint64_t *budget)
{
    Warp *warp;
    if (!machine->scheduler.turn_left && is_unattended(machine) && (warp = find_turn(machine)))
        return run_short_turns(machine, warp, budget);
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
static bool changes_threads(const Machine *machine, const Warp *warp, const Event *event)
{
    if (event->kind == EVENT_SYSCALL)
        return machine->environment.ops->call_changes_threads(machine, warp, event);
    return event->kind == EVENT_BARRIER || event->kind == EVENT_THREAD_END ||
           event->kind == EVENT_EXTENSION;
}

static bool run_call(Machine *machine, Warp *warp, uint64_t *budget)
{
    turn_to(machine, warp);
    machine->probes.debugger_only = true;
    const Event *event = machine->target->run(machine_engine(machine, warp), warp->cpu, budget);
    machine->probes.debugger_only = false;
    bool stuck = changes_threads(machine, warp, event);
    if (!stuck)
        threads_handle_event(machine, warp, event);
    if (machine->stop.kind == STOP_NONE && (stuck || !machine_can_run(machine, warp)))
        machine_stop(machine, (Stop){.kind = STOP_DEADLOCK});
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

/* A probe may stop the warp before the instruction, so it can take several attempts. */
void scheduler_step(Machine *machine, Warp *warp)
{
    uint64_t budget = 1;
    scheduler_poll(machine, false);
    bool is_main = machine_is_main(machine, warp), go_on = is_main != machine->launch.running;
    while (go_on && budget && machine->stop.kind == STOP_NONE && !machine->pausing &&
           machine_can_run(machine, warp)) {
        if (is_main) {
            go_on = run_main_thread(machine, &budget);
        } else {
            move_cursor_to(machine, warp);
            machine->scheduler.turn_left = 1;
            go_on = run_warp(machine, warp, &budget);
        }
    }
    machine->pausing = false;
    scheduler_settle(machine);
}

void scheduler_settle(Machine *machine)
{
    const Scheduler *scheduler = &machine->scheduler;
    if (!machine->config.debugged || machine_has_ended(machine))
        return;
    if (caller(machine))
        machine->current = caller(machine);
    else if (machine->launch.running && scheduler->turn_left)
        machine->current = &machine->residency.blocks[scheduler->block]->warps[scheduler->warp];
    else if (!machine->launch.running || (!begin_turn(machine) && !machine->launch.running))
        machine->current = &machine->main;
}
