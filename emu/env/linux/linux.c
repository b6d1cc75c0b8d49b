/* The Linux environment: a process whose threads become lanes. See process.h. */
#include "emu/base/error.h"
#include "emu/env/environments.h"
#include "emu/env/linux/process.h"
#include "emu/host/resources.h"

/* ---- System calls ---- */

static int64_t call_host(const ThreadCall *call)
{
    int64_t result = waits_call_host(call);
    if (result >= 0)
        libraries_note_call(call, result);
    return result;
}

static const Personality personality = {.call_host = call_host,
                                        .other_futex = owned_futex_call,
                                        .raise_signal = signals_kill,
                                        .thread_parks = waits_thread_parks,
                                        .thread_exits = process_thread_exits};

static bool call_changes_threads(const Machine *machine, const Warp *warp, const Event *event)
{
    return syscalls_change_threads(machine, &personality, warp, event);
}

/* A thread's CPU clock stands still while it waits. */
static void note_activity(Machine *machine, const Warp *warp, unsigned lane,
                          ThreadActivity activity)
{
    ThreadId thread = machine_thread_id(machine, warp, lane);
    host_note_thread(machine->host, process_of(machine)->threads[thread].id, activity,
                     machine_instructions(machine));
}

static void make_calls(Machine *machine, Warp *warp, const Event *event)
{
    CallOutcome outcome;
    LaneFates *fates = &outcome.fates;
    if (!syscalls_make(machine, &personality, warp, event, &outcome))
        return;
    FOR_EACH_LANE (lane, fates->parked)
        note_activity(machine, warp, lane, ACTIVITY_WAITING);
    if (process_is_crowded(machine))
        fates->yielding |= process_of(machine)->cloning;
    if (!syscalls_conclude(machine, warp, event, &outcome)) {
        interpreter_note_exit(machine);
        return;
    }
    signals_return(machine, warp);
    process_calls_made(machine, warp, event->next_pc,
                       fates->parked || fates->ended || fates->yielding);
    signals_deliver(machine);
}

/* ---- The other operations ---- */

/* A debugger sees a fault before its handler does. */
static void handle(Machine *machine, Warp *warp, const Event *event)
{
    if (event->kind != EVENT_FAULT)
        make_calls(machine, warp, event);
    else if (machine->config.debugged ||
             !signals_take_fault(machine, warp, event->path.pc, &event->fault))
        threads_stop_at_fault(machine, warp, event);
}

static bool pass_fault(Machine *machine)
{
    const Stop *stop = &machine->stop;
    return stop->fault.kind != FAULT_SIGNAL &&
           signals_take_fault(machine, stop->warp, stop->pc, &stop->fault);
}

static void woken(Machine *machine, Warp *warp, unsigned lane)
{
    note_activity(machine, warp, lane, ACTIVITY_RUNNING);
    waits_woken(machine, machine_thread_id(machine, warp, lane));
    if (!machine_is_main(machine, warp))
        rendezvous_begin(machine, warp);
}

static void between_turns(Machine *machine, bool idle)
{
    waits_retry(machine, idle);
    timers_expire(machine);
    signals_deliver(machine);
    if (!machine_has_ended(machine))
        process_poll(machine, idle);
}

static bool expects_news(const Machine *machine)
{
    return process_of(machine)->waits.for_host || signals_are_expected(machine);
}

static void doze(Machine *machine, uint64_t deadline)
{
    waits_doze(machine, MIN(deadline, timers_next_deadline(machine)));
}

static const EnvironmentOps ops = {.handle = handle,
                                   .call_changes_threads = call_changes_threads,
                                   .woken = woken,
                                   .review = rendezvous_review,
                                   .between_turns = between_turns,
                                   .expects_news = expects_news,
                                   .doze = doze,
                                   .pass_fault = pass_fault,
                                   .launch_ended = hosted_launch_ended,
                                   .archive = process_archive,
                                   .free = process_free};

static bool check_options(const Machine *machine, const EnvironmentConfig *config, GError **error)
{
    const char *path = machine->program->path;
    if (config->boot_warps)
        return error_set(
            error, ERROR_OPTION,
            "%s is a Linux program, and starts its own threads; use --threads, not --warps", path);
    if (machine->mechanism->is_structured)
        return error_set(
            error, ERROR_OPTION,
            "%s is a Linux program, which %s cannot run; use a mechanism for ordinary binaries",
            path, machine->mechanism->name);
    return true;
}

static bool start(Machine *machine, const EnvironmentConfig *config, GError **error)
{
    if (!check_options(machine, config, error))
        return false;
    machine->environment = hosted_defaults(&ops, process_new(machine, config->inbox));
    machine->environment.main_thread_id = 0;
    machine->environment.has_grid = false;
    machine->host->make_up_file = proc_file_new;
    machine->host->make_up_context = machine;
    signals_review(machine);

    /* glibc's OpenMP would have waiting threads spin, and starve the lanes that they wait for. */
    g_auto(GStrv) envp =
        g_environ_setenv(g_strdupv((char **)config->envp), "OMP_WAIT_POLICY", "passive", FALSE);
    MainThreadSetup setup = {config->argv, envp,
                             .stack_permissions = machine->program->has_executable_stack
                                                      ? ACCESS_ALL
                                                      : ACCESS_READ | ACCESS_WRITE};
    return interpreter_load(machine, config->sysroot, &setup.interpreter, error) &&
           signal_frames_init(machine->memory, error) && start_main_thread(machine, &setup, error);
}

/* depth-pc relies on basic blocks that lie in the source's order, as rvsimt-cc leaves them. A Linux
 * program and its libraries have their unlikely blocks out of line. */
const EnvironmentKind linux_environment = {
    .default_mechanism = "lorie-strong", .needs_no_warps = true, .start = start};
