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

/* ---- Signals. Handlers never run, so a signal is either ignored or ends the program. ---- */

static int64_t check_process(const ThreadCall *call, pid_t id)
{
    return !id || id == getpid()
               ? 0
               : host_refuse(call->machine->host, EPERM, "a signal to another process");
}

static int64_t check_thread(const ThreadCall *call, pid_t id)
{
    if (!call->personality)
        return 0;
    return id <= 0 ? -EINVAL : call->personality->has_thread(call, id) ? 0 : -ESRCH;
}

/* `refusal` is 0 if the signal is for the program itself. */
static int64_t raise_signal(const ThreadCall *call, uint64_t signal, int64_t refusal)
{
    CallOutcome *outcome = call->outcome;
    if (signal > HIGHEST_SIGNAL)
        return -EINVAL;
    if (refusal || !signal ||
        (call->personality && call->personality->ignores_signal(call, signal)))
        return refusal;
    if (!outcome->fault.lanes) {
        outcome->fault.kind = FAULT_SIGNAL;
        outcome->signal = (int)signal;
    }
    if (outcome->signal == (int)signal)
        outcome->fault.lanes |= lane_bit(call->lane);
    return NO_RESULT;
}

int64_t sys_kill(const ThreadCall *call)
{
    return raise_signal(call, call->args[1], check_process(call, int_argument(call->args[0])));
}

int64_t sys_tkill(const ThreadCall *call)
{
    return raise_signal(call, call->args[1], check_thread(call, int_argument(call->args[0])));
}

int64_t sys_tgkill(const ThreadCall *call)
{
    return raise_signal(call, call->args[2],
                        check_process(call, int_argument(call->args[0]))
                            ?: check_thread(call, int_argument(call->args[1])));
}
