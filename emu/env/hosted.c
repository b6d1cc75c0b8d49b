/* The environment of programs from rvsimt-cc: a main thread that launches kernels, and system calls
 * for everybody. */
#include "emu/env/environments.h"
#include "emu/env/syscalls.h"

Environment hosted_defaults(const EnvironmentOps *ops, void *state)
{
    return (Environment){.ops = ops,
                         .state = state,
                         .main_thread_id = MAIN_THREAD,
                         .has_grid = true,
                         .endless_loop_patience = 1 << 30,
                         .longest_slice = UINT64_MAX};
}

void hosted_handle(Machine *machine, Warp *warp, const Event *event)
{
    CallOutcome outcome;
    if (event->kind == EVENT_FAULT)
        threads_stop_at_fault(machine, warp, event);
    else if (syscalls_make(machine, NULL, warp, event, &outcome))
        syscalls_conclude(machine, warp, event, &outcome);
}

bool hosted_call_changes_threads(const Machine *machine, const Warp *warp, const Event *event)
{
    return syscalls_change_threads(machine, NULL, warp, event);
}

/* The main thread goes on after its launch. Without one, the launch was the whole program. */
void hosted_launch_ended(Machine *machine)
{
    if (!machine->main.live)
        threads_end_program(machine);
}

static bool start(Machine *machine, const EnvironmentConfig *config, GError **error)
{
    static const EnvironmentOps ops = {.handle = hosted_handle,
                                       .call_changes_threads = hosted_call_changes_threads,
                                       .launch_ended = hosted_launch_ended};
    machine->environment = hosted_defaults(&ops, NULL);
    return start_first_threads(machine, config, ACCESS_READ | ACCESS_WRITE, error);
}

const EnvironmentKind hosted_environment = {.start = start};
