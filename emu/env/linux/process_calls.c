/* The system calls that read and set what the kernel keeps for a process's threads. */
#include <errno.h>
#include <inttypes.h>
#include <sys/prctl.h>

#include "emu/env/linux/process.h"

enum { ROBUST_HEAD_SIZE = 24 };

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
    if (call->args[1] != ROBUST_HEAD_SIZE)
        return -EINVAL;
    process_caller(call)->robust_list = call->args[0];
    return 0;
}

/* The thread that a call's first argument names, or NULL. */
static LinuxThread *thread_named(const ThreadCall *call)
{
    int32_t id = (int32_t)call->args[0];
    return id ? process_find_thread(process_of(call->machine), id) : process_caller(call);
}

int64_t sys_get_robust_list(const ThreadCall *call)
{
    const LinuxThread *thread = thread_named(call);
    if (!thread)
        return -ESRCH;
    return write_if_asked(call->machine, call->args[2], &(uint64_t){ROBUST_HEAD_SIZE},
                          sizeof(uint64_t))
               ?: write_if_asked(call->machine, call->args[1], &thread->robust_list,
                                 sizeof(GuestAddr));
}

static int64_t set_name(LinuxThread *thread, const Memory *memory, GuestAddr from)
{
    char name[sizeof thread->name] = "";
    for (size_t i = 0; i + 1 < sizeof name && (i == 0 || name[i - 1]); i++) {
        if (!memory_read(memory, from + i, &name[i], 1))
            return -EFAULT;
    }
    memcpy(thread->name, name, sizeof name);
    return 0;
}

int64_t sys_prctl(const ThreadCall *call)
{
    enum { NAME_A_MAPPING = 0x53564d41, GET_AUXILIARY_VECTOR = 0x41555856 };
    LinuxThread *thread = process_caller(call);
    Memory *memory = call->machine->memory;
    int option = (int32_t)call->args[0];
    switch (option) {
    case PR_SET_NAME:
        return set_name(thread, memory, call->args[1]);
    case PR_GET_NAME:
        return memory_write(memory, call->args[1], thread->name, sizeof thread->name) ? 0 : -EFAULT;
    case PR_SET_NO_NEW_PRIVS: /* which always holds, as there is no exec */
        return call->args[1] == 1 ? 0 : -EINVAL;
    case PR_GET_NO_NEW_PRIVS:
        return 1;
    case NAME_A_MAPPING: /* runtimes try these, which not every Linux has */
    case GET_AUXILIARY_VECTOR:
    case PR_CAPBSET_READ:
        return -EINVAL;
    default:
        return host_refuse(call->machine->host, EINVAL, "prctl option %d", option);
    }
}

/* ---- CPUs ---- */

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
