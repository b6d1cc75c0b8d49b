/* The Linux environment: a process whose threads become lanes. See process.h. */
#include "emu/base/error.h"
#include "emu/env/environments.h"
#include "emu/env/linux/process.h"
#include "emu/host/resources.h"

/* ---- System calls ---- */

static pid_t caller_id(const ThreadCall *call)
{
    return process_caller(call)->id;
}

static bool has_thread(const ThreadCall *call, pid_t id)
{
    return process_find_thread(process_of(call->machine), id) != NULL;
}

static bool ignores_signal(const ThreadCall *call, uint64_t signal)
{
    return process_ignores(process_of(call->machine), signal);
}

static const Personality personality = {.caller_id = caller_id,
                                        .has_thread = has_thread,
                                        .ignores_signal = ignores_signal,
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
    if (syscalls_conclude(machine, warp, event, &outcome))
        process_calls_made(machine, warp, event->next_pc,
                           fates->parked || fates->ended || fates->yielding);
}

/* ---- The other operations ---- */

static void handle(Machine *machine, Warp *warp, const Event *event)
{
    if (event->kind == EVENT_FAULT)
        threads_stop_at_fault(machine, warp, event);
    else
        make_calls(machine, warp, event);
}

static void woken(Machine *machine, Warp *warp, unsigned lane)
{
    note_activity(machine, warp, lane, ACTIVITY_RUNNING);
    if (!machine_is_main(machine, warp))
        rendezvous_begin(machine, warp);
}

static void archive(Machine *machine, Archive *archive)
{
    Process *process = process_of(machine);
    ARCHIVE(archive, *process);
    archive_set(archive, process->entry_probe.addresses);
}

static const EnvironmentOps ops = {.handle = handle,
                                   .call_changes_threads = call_changes_threads,
                                   .woken = woken,
                                   .review = rendezvous_review,
                                   .between_turns = process_poll,
                                   .launch_ended = hosted_launch_ended,
                                   .archive = archive,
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
    machine->environment = hosted_defaults(&ops, process_new(machine, machine->host->cpus));
    machine->environment.main_thread_id = 0;
    machine->environment.has_grid = false;

    /* glibc's OpenMP would have waiting threads spin, and starve the lanes that they wait for. */
    g_auto(GStrv) envp =
        g_environ_setenv(g_strdupv((char **)config->envp), "OMP_WAIT_POLICY", "passive", FALSE);
    MainThreadSetup setup = {config->argv, envp, ACCESS_READ | ACCESS_WRITE, .passes_argv = false};
    return start_main_thread(machine, &setup, error);
}

/* depth-pc relies on basic blocks that lie in the source's order, as rvsimt-cc leaves them. A Linux
 * program and its libraries have their unlikely blocks out of line. */
const EnvironmentKind linux_environment = {
    .default_mechanism = "lorie-strong", .needs_no_warps = true, .start = start};
