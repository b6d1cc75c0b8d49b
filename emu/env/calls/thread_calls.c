/* The calls with which a thread ends, yields or raises a signal. */
#include <unistd.h>

#include "emu/env/calls/calls.h"
#include "emu/machine/machine.h"

/* Without a main thread, every thread's status counts. */
int64_t sys_exit(const ThreadCall *call)
{
    Machine *machine = call->machine;
    if (machine_is_main(machine, call->warp) || !machine_has_main_thread(machine))
        threads_note_status(machine, call->thread, (uint8_t)call->args[0]);
    if (call->personality)
        call->personality->thread_exits(call);
    call->outcome->fates.ended |= lane_bit(call->lane);
    return NO_RESULT;
}

int64_t sys_exit_group(const ThreadCall *call)
{
    threads_note_status(call->machine, call->thread, (uint8_t)call->args[0]);
    call->outcome->ends_program = true;
    return NO_RESULT;
}

int64_t sys_sched_yield(const ThreadCall *call)
{
    call->outcome->fates.yielding |= lane_bit(call->lane);
    return 0;
}

/* ---- Signals. Only a Linux program has handlers; any other is ended by a signal. ---- */

int64_t end_by_signal(const ThreadCall *call, int signal)
{
    CallOutcome *outcome = call->outcome;
    if (!outcome->fault.lanes) {
        outcome->fault.kind = FAULT_SIGNAL;
        outcome->signal = signal;
    }
    if (outcome->signal == signal)
        outcome->fault.lanes |= lane_bit(call->lane);
    return NO_RESULT;
}

/* `thread` is NULL for a signal to the whole process. */
static int64_t raise_signal(const ThreadCall *call, pid_t process, const uint64_t *thread,
                            uint64_t argument)
{
    int signal = int_argument(argument);
    pid_t target = thread ? int_argument(*thread) : 0;
    if (signal < 0 || signal > HIGHEST_SIGNAL)
        return -EINVAL;
    if (process && process != getpid())
        return host_refuse(call->machine->host, EPERM, "a signal to another process");
    if (!call->personality)
        return signal ? end_by_signal(call, signal) : 0;
    return thread && target <= 0 ? -EINVAL : call->personality->raise_signal(call, target, signal);
}

int64_t sys_kill(const ThreadCall *call)
{
    return raise_signal(call, int_argument(call->args[0]), NULL, call->args[1]);
}

int64_t sys_tkill(const ThreadCall *call)
{
    return raise_signal(call, 0, &call->args[0], call->args[1]);
}

int64_t sys_tgkill(const ThreadCall *call)
{
    return raise_signal(call, int_argument(call->args[0]), &call->args[1], call->args[2]);
}
