/* The system calls that set up signals, send them and wait for them. */
#include <unistd.h>

#include "emu/env/calls/calls.h"
#include "emu/env/linux/process.h"

/* Returns 0 or a negative error number. `size` is what the caller takes a set's to be. */
static int read_set(const Machine *machine, GuestAddr from, uint64_t size, SignalSet *set)
{
    if (size != sizeof *set)
        return -EINVAL;
    if (!memory_read(machine->memory, from, set, sizeof *set))
        return -EFAULT;
    *set &= ~UNBLOCKABLE_SIGNALS;
    return 0;
}

int64_t sys_rt_sigaction(const ThreadCall *call)
{
    Machine *machine = call->machine;
    int number = int_argument(call->args[0]);
    GuestAddr new = call->args[1], old = call->args[2];
    if (call->args[3] != sizeof(SignalSet) || number <= 0 || number > HIGHEST_SIGNAL ||
        (new &&UNBLOCKABLE_SIGNALS &SIGNAL_BIT(number)))
        return -EINVAL;
    SignalAction before = process_of(machine)->signals.actions[number], action;
    if (new) {
        if (!memory_read(machine->memory, new, &action, sizeof action))
            return -EFAULT;
        action.mask &= ~UNBLOCKABLE_SIGNALS;
        signals_set_action(machine, number, action);
    }
    return write_if_asked(machine, old, &before, sizeof before);
}

int64_t sys_sigaltstack(const ThreadCall *call)
{
    Machine *machine = call->machine;
    GuestAddr new = call->args[0], old = call->args[1];
    SignalStack before = signal_stack_get(machine, call->thread), given;
    if (new && !memory_read(machine->memory, new, &given, sizeof given))
        return -EFAULT;
    return (new ? signal_stack_set(machine, call->thread, given) : 0)
               ?: write_if_asked(machine, old, &before, sizeof before);
}

int64_t sys_rt_sigreturn(const ThreadCall *call)
{
    process_of(call->machine)->signals.returning |= lane_bit(call->lane);
    return NO_RESULT;
}

/* ---- Masks ---- */

int64_t sys_rt_sigprocmask(const ThreadCall *call)
{
    Machine *machine = call->machine;
    ThreadSignals *own = &process_caller(call)->signals;
    uint32_t how = (uint32_t)call->args[0];
    GuestAddr new = call->args[1], old = call->args[2];
    SignalSet before = own->blocked, given;
    if (call->args[3] != sizeof given)
        return -EINVAL;
    if (new) {
        int failure = read_set(machine, new, sizeof given, &given);
        if (failure || how > SIG_SETMASK)
            return failure ?: -EINVAL;
        const SignalSet masks[] = {
            [SIG_BLOCK] = before | given, [SIG_UNBLOCK] = before & ~given, [SIG_SETMASK] = given};
        own->blocked = masks[how];
        signals_review(machine);
    }
    return write_if_asked(machine, old, &before, sizeof before);
}

int signals_swap_mask(const ThreadCall *call, GuestAddr mask, uint64_t size)
{
    ThreadSignals *own = &process_caller(call)->signals;
    SignalSet given;
    int failure = read_set(call->machine, mask, size, &given);
    if (failure)
        return failure;
    own->has_own_mask_aside = true;
    own->own_mask = own->blocked;
    own->blocked = given;
    signals_review(call->machine);
    return 0;
}

void signals_restore_mask(Machine *machine, ThreadId thread)
{
    ThreadSignals *own = &process_thread(machine, thread)->signals;
    if (!own->has_own_mask_aside)
        return;
    own->has_own_mask_aside = false;
    own->blocked = own->own_mask;
    signals_review(machine);
}

int64_t sys_rt_sigpending(const ThreadCall *call)
{
    SignalSet held =
        signals_pending(call->machine, call->thread) & process_caller(call)->signals.blocked;
    if (call->args[1] > sizeof held)
        return -EINVAL;
    return memory_write(call->machine->memory, call->args[0], &held, call->args[1]) ? 0 : -EFAULT;
}

/* ---- Waiting. A signal that is pending already ends the wait as soon as it has begun. ---- */

int64_t sys_rt_sigsuspend(const ThreadCall *call)
{
    int failure = signals_swap_mask(call, call->args[0], call->args[1]);
    if (failure)
        return failure;
    waits_park_for_signal(call, NO_DEADLINE, 0);
    return NO_RESULT;
}

int64_t sys_rt_sigtimedwait(const ThreadCall *call)
{
    SignalSet accepted;
    Waiter waiter = {.deadline = NO_DEADLINE};
    int failure = read_set(call->machine, call->args[0], call->args[3], &accepted);
    if (!failure && call->args[2])
        failure = waiter_set_deadline(call, &waiter, call->args[2], CLOCK_MONOTONIC, false);
    if (failure)
        return failure;
    waits_park_for_signal(call, waiter.deadline, accepted);
    return -EAGAIN; /* unless a signal comes in time */
}

/* ---- Sending ---- */

int64_t signals_kill(const ThreadCall *call, pid_t target, int number)
{
    return signals_raise(call, target, signal_from_self(number, target ? SI_TKILL : SI_USER));
}

/* `args` are the signal's number and the address of its siginfo_t. */
static int64_t queue_with_info(const ThreadCall *call, pid_t target, const uint64_t *args)
{
    SignalInfo info;
    if (!memory_read(call->machine->memory, args[1], &info, sizeof info))
        return -EFAULT;
    info.number = int_argument(args[0]);
    if (info.number < 0 || info.number > HIGHEST_SIGNAL)
        return -EINVAL;
    if (int_argument(call->args[0]) != getpid())
        return host_refuse(call->machine->host, EPERM, "a signal to another process");
    return signals_raise(call, target, info);
}

int64_t sys_rt_sigqueueinfo(const ThreadCall *call)
{
    return queue_with_info(call, 0, call->args + 1);
}

int64_t sys_rt_tgsigqueueinfo(const ThreadCall *call)
{
    pid_t target = int_argument(call->args[1]);
    return target <= 0 ? -EINVAL : queue_with_info(call, target, call->args + 2);
}
