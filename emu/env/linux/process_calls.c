/* The system calls that read and set what the kernel keeps for a process's threads. */
#include <errno.h>
#include <inttypes.h>

#include "emu/env/linux/process.h"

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

int64_t sys_clone(const ThreadCall *call)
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
        return host_refuse(call->machine->host, ENOSYS,
                           "system call 220 (clone) for a new process");
    if ((flags & ~(uint32_t)OPTIONAL) != REQUIRED)
        return host_refuse(call->machine->host, EINVAL, "clone with the flags %#" PRIx32, flags);
    return process_clone(call);
}

int64_t sys_gettid(const ThreadCall *call)
{
    return process_caller(call)->id;
}

int64_t sys_set_tid_address(const ThreadCall *call)
{
    process_caller(call)->exit_word = call->args[0];
    return sys_gettid(call);
}

int64_t sys_set_robust_list(const ThreadCall *call)
{
    enum { HEAD_SIZE = 24 };
    if (call->args[1] != HEAD_SIZE)
        return -EINVAL;
    process_caller(call)->robust_list = call->args[0];
    return 0;
}

/* ---- CPUs ---- */

/* The thread that a call's first argument names, or NULL. */
static LinuxThread *thread_named(const ThreadCall *call)
{
    int32_t id = (int32_t)call->args[0];
    return id ? process_find_thread(process_of(call->machine), id) : process_caller(call);
}

static size_t cpu_set_size(const Machine *machine)
{
    return (process_of(machine)->cpus + 63) / 64 * sizeof(uint64_t);
}

static bool cpu_set_has(const CpuSet *set, unsigned cpu)
{
    return set->words[cpu / 64] >> cpu % 64 & 1;
}

int64_t sys_sched_getaffinity(const ThreadCall *call)
{
    Machine *machine = call->machine;
    const LinuxThread *thread = thread_named(call);
    uint32_t size = (uint32_t)call->args[1];
    GuestAddr to = call->args[2];
    size_t used = cpu_set_size(machine);
    if (size < used || size % sizeof(uint64_t))
        return -EINVAL;
    if (!thread)
        return -ESRCH;
    return memory_write(machine->memory, to, &thread->affinity, used) ? (int64_t)used : -EFAULT;
}

int64_t sys_sched_setaffinity(const ThreadCall *call)
{
    Machine *machine = call->machine;
    LinuxThread *thread = thread_named(call);
    uint32_t size = (uint32_t)call->args[1];
    GuestAddr from = call->args[2];
    CpuSet set = {0};
    if (!memory_read(machine->memory, from, &set, MIN(size, cpu_set_size(machine))))
        return -EFAULT;
    if (!thread)
        return -ESRCH;
    unsigned last = process_of(machine)->cpus - 1;
    set.words[last / 64] &= lanes_below(last % 64 + 1);
    if (!memcmp(&set, &(CpuSet){0}, sizeof set))
        return -EINVAL;
    thread->affinity = set;
    return 0;
}

/* Thread n is on CPU n, or on the next that it is allowed. */
int64_t sys_getcpu(const ThreadCall *call)
{
    Machine *machine = call->machine;
    GuestAddr cpu_to = call->args[0], node_to = call->args[1];
    uint32_t cpus = process_of(machine)->cpus, cpu = (uint32_t)call->thread % cpus, node = 0;
    while (!cpu_set_has(&process_caller(call)->affinity, cpu))
        cpu = (cpu + 1) % cpus;
    return write_if_asked(machine, cpu_to, &cpu, sizeof cpu)
               ?: write_if_asked(machine, node_to, &node, sizeof node);
}

/* ---- Signals ---- */

int64_t sys_rt_sigaction(const ThreadCall *call)
{
    Machine *machine = call->machine;
    uint32_t signal = (uint32_t)call->args[0];
    GuestAddr new = call->args[1], old = call->args[2];
    if (call->args[3] != sizeof(uint64_t)) /* the size of a set of signals */
        return -EINVAL;
    if (!signal || signal > HIGHEST_SIGNAL ||
        (new && (signal == GUEST_SIGKILL || signal == GUEST_SIGSTOP)))
        return -EINVAL;
    SignalAction *action = &process_of(machine)->actions[signal], before = *action;
    if (new && !memory_read(machine->memory, new, action, sizeof *action))
        return -EFAULT;
    action->mask &= ~(uint64_t)UNBLOCKABLE_SIGNALS;
    return write_if_asked(machine, old, &before, sizeof before);
}

int64_t sys_rt_sigprocmask(const ThreadCall *call)
{
    Machine *machine = call->machine;
    LinuxThread *thread = process_caller(call);
    uint32_t how = (uint32_t)call->args[0];
    GuestAddr new = call->args[1], old = call->args[2];
    if (call->args[3] != sizeof(uint64_t)) /* the size of a set of signals */
        return -EINVAL;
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

int64_t sys_sigaltstack(const ThreadCall *call)
{
    Machine *machine = call->machine;
    LinuxThread *thread = process_caller(call);
    GuestAddr new = call->args[0], old = call->args[1];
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
