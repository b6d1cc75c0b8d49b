/* The system calls that read and set what the kernel keeps for a process's threads. */
#include <errno.h>
#include <inttypes.h>

#include "emu/env/calls/numbers.h"
#include "emu/machine/machine.h"

enum { GUEST_SIG_DFL, GUEST_SIG_IGN };
enum { GUEST_SIG_BLOCK, GUEST_SIG_UNBLOCK, GUEST_SIG_SETMASK };
enum { GUEST_SS_ONSTACK = 1, GUEST_SS_DISABLE, GUEST_MINSIGSTKSZ = 2048 };
enum {
    GUEST_SIGKILL = 9,
    GUEST_SIGCHLD = 17,
    GUEST_SIGCONT,
    GUEST_SIGSTOP,
    GUEST_SIGURG = 23,
    GUEST_SIGWINCH = 28
};

#define GUEST_SS_AUTODISARM 0x80000000u
#define UNBLOCKABLE_SIGNALS (1u << (GUEST_SIGKILL - 1) | 1u << (GUEST_SIGSTOP - 1))

static int64_t write_if_asked(Machine *machine, GuestAddr to, const void *from, size_t size)
{
    return !to || memory_write(machine->memory, to, from, size) ? 0 : -EFAULT;
}

static int64_t clone_thread(Machine *machine, ThreadId parent, unsigned lane, const Syscall *call)
{
    enum {
        REQUIRED = GUEST_CLONE_VM | GUEST_CLONE_FS | GUEST_CLONE_FILES | GUEST_CLONE_SIGHAND |
                   GUEST_CLONE_THREAD,
        EXIT_SIGNAL = 0xff, /* which a thread never sends */
        OPTIONAL = GUEST_CLONE_SYSVSEM | GUEST_CLONE_SETTLS | GUEST_CLONE_PARENT_SETTID |
                   GUEST_CLONE_CHILD_CLEARTID | GUEST_CLONE_DETACHED | GUEST_CLONE_CHILD_SETTID |
                   EXIT_SIGNAL,
    };
    uint32_t flags = (uint32_t)call->args[CLONE_FLAGS];
    if (!(flags & GUEST_CLONE_THREAD))
        return host_refuse(machine->host, ENOSYS, "system call 220 (clone) for a new process");
    if ((flags & ~(uint32_t)OPTIONAL) != REQUIRED)
        return host_refuse(machine->host, EINVAL, "clone with the flags %#" PRIx32, flags);
    return process_clone(machine, parent, lane, call);
}

/* ---- CPUs ---- */

static LinuxThread *thread_named(Machine *machine, LinuxThread *caller, uint64_t id)
{
    return (int32_t)id ? process_find_thread(machine->process, (int32_t)id) : caller;
}

static size_t cpu_set_size(const Machine *machine)
{
    return (machine->config.cpus + 63) / 64 * sizeof(uint64_t);
}

static bool cpu_set_has(const CpuSet *set, unsigned cpu)
{
    return set->words[cpu / 64] >> cpu % 64 & 1;
}

static int64_t get_affinity(Machine *machine, const LinuxThread *thread, uint32_t size,
                            GuestAddr to)
{
    size_t used = cpu_set_size(machine);
    if (size < used || size % sizeof(uint64_t))
        return -EINVAL;
    if (!thread)
        return -ESRCH;
    return memory_write(machine->memory, to, &thread->affinity, used) ? (int64_t)used : -EFAULT;
}

static int64_t set_affinity(Machine *machine, LinuxThread *thread, uint32_t size, GuestAddr from)
{
    CpuSet set = {0};
    if (!memory_read(machine->memory, from, &set, MIN(size, cpu_set_size(machine))))
        return -EFAULT;
    if (!thread)
        return -ESRCH;
    unsigned last = machine->config.cpus - 1;
    set.words[last / 64] &= lanes_below(last % 64 + 1);
    if (!memcmp(&set, &(CpuSet){0}, sizeof set))
        return -EINVAL;
    thread->affinity = set;
    return 0;
}

/* Thread n is on CPU n, or on the next that it is allowed. */
static int64_t get_cpu(Machine *machine, ThreadId thread, GuestAddr cpu_to, GuestAddr node_to)
{
    uint32_t cpus = machine->config.cpus, cpu = (uint32_t)thread % cpus, node = 0;
    while (!cpu_set_has(&machine->process->threads[thread].affinity, cpu))
        cpu = (cpu + 1) % cpus;
    return write_if_asked(machine, cpu_to, &cpu, sizeof cpu)
               ?: write_if_asked(machine, node_to, &node, sizeof node);
}

/* ---- Signals ---- */

static int64_t swap_action(Machine *machine, uint32_t signal, GuestAddr new, GuestAddr old)
{
    if (!signal || signal > HIGHEST_SIGNAL ||
        (new && (signal == GUEST_SIGKILL || signal == GUEST_SIGSTOP)))
        return -EINVAL;
    SignalAction *action = &machine->process->actions[signal], before = *action;
    if (new && !memory_read(machine->memory, new, action, sizeof *action))
        return -EFAULT;
    action->mask &= ~(uint64_t)UNBLOCKABLE_SIGNALS;
    return write_if_asked(machine, old, &before, sizeof before);
}

static int64_t swap_mask(Machine *machine, LinuxThread *thread, uint32_t how, GuestAddr new,
                         GuestAddr old)
{
    uint64_t before = thread->blocked_signals, given;
    if (new) {
        if (!memory_read(machine->memory, new, &given, sizeof given))
            return -EFAULT;
        if (how > GUEST_SIG_SETMASK)
            return -EINVAL;
        const uint64_t masks[] = {[GUEST_SIG_BLOCK] = before | given,
                                  [GUEST_SIG_UNBLOCK] = before & ~given,
                                  [GUEST_SIG_SETMASK] = given};
        thread->blocked_signals = masks[how] & ~(uint64_t)UNBLOCKABLE_SIGNALS;
    }
    return write_if_asked(machine, old, &before, sizeof before);
}

static int64_t swap_stack(Machine *machine, LinuxThread *thread, GuestAddr new, GuestAddr old)
{
    SignalStack before = thread->signal_stack, given;
    before.flags |= before.size ? 0 : GUEST_SS_DISABLE;
    if (new) {
        if (!memory_read(machine->memory, new, &given, sizeof given))
            return -EFAULT;
        uint32_t mode = (uint32_t)given.flags & ~GUEST_SS_AUTODISARM;
        if (mode > GUEST_SS_DISABLE)
            return -EINVAL;
        if (mode != GUEST_SS_DISABLE && given.size < GUEST_MINSIGSTKSZ)
            return -ENOMEM;
        thread->signal_stack = mode == GUEST_SS_DISABLE ? (SignalStack){0} : given;
        thread->signal_stack.flags = given.flags & GUEST_SS_AUTODISARM;
    }
    return write_if_asked(machine, old, &before, sizeof before);
}

bool process_ignores(const Process *process, uint64_t signal)
{
    uint64_t handler = process->actions[signal].handler;
    bool is_harmless = signal == GUEST_SIGCHLD || signal == GUEST_SIGCONT ||
                       signal == GUEST_SIGURG || signal == GUEST_SIGWINCH;
    return handler == GUEST_SIG_IGN || (handler == GUEST_SIG_DFL && is_harmless);
}

bool process_call(Machine *machine, Warp *warp, unsigned lane, const Syscall *call, int64_t *result)
{
    enum { ROBUST_LIST_HEAD_SIZE = 24 };
    ThreadId number = machine_thread_id(machine, warp, lane);
    LinuxThread *thread = &machine->process->threads[number];
    const uint64_t *args = call->args;
    bool has_signal_set = args[3] == sizeof(uint64_t);
    switch (call->number) {
    case LINUX_CLONE:
        *result = clone_thread(machine, number, lane, call);
        return true;
    case LINUX_SET_TID_ADDRESS:
        thread->exit_word = args[0];
        /* fall through */
    case LINUX_GETTID:
        *result = thread->id;
        return true;
    case LINUX_SET_ROBUST_LIST:
        *result = args[1] == ROBUST_LIST_HEAD_SIZE ? 0 : -EINVAL;
        thread->robust_list = *result ? thread->robust_list : args[0];
        return true;
    case LINUX_SCHED_GETAFFINITY:
        *result = get_affinity(machine, thread_named(machine, thread, args[0]), args[1], args[2]);
        return true;
    case LINUX_SCHED_SETAFFINITY:
        *result = set_affinity(machine, thread_named(machine, thread, args[0]), args[1], args[2]);
        return true;
    case LINUX_GETCPU:
        *result = get_cpu(machine, number, args[0], args[1]);
        return true;
    case LINUX_RT_SIGACTION:
        *result = has_signal_set ? swap_action(machine, args[0], args[1], args[2]) : -EINVAL;
        return true;
    case LINUX_RT_SIGPROCMASK:
        *result = has_signal_set ? swap_mask(machine, thread, args[0], args[1], args[2]) : -EINVAL;
        return true;
    case LINUX_SIGALTSTACK:
        *result = swap_stack(machine, thread, args[0], args[1]);
        return true;
    default:
        return false;
    }
}
