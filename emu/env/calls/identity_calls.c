/* Calls that ask about the process and its machine. The guest is the emulator's process, so its ids
 * are unique on the host, but its processor and memory are its own. */
#include <sched.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "emu/env/calls/calls.h"

int64_t sys_getpid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                   const uint64_t *args G_GNUC_UNUSED)
{
    return getpid();
}

int64_t sys_getppid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                    const uint64_t *args G_GNUC_UNUSED)
{
    return getppid();
}

int64_t sys_getuid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                   const uint64_t *args G_GNUC_UNUSED)
{
    return getuid();
}

int64_t sys_geteuid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                    const uint64_t *args G_GNUC_UNUSED)
{
    return geteuid();
}

int64_t sys_getgid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                   const uint64_t *args G_GNUC_UNUSED)
{
    return getgid();
}

int64_t sys_getegid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                    const uint64_t *args G_GNUC_UNUSED)
{
    return getegid();
}

bool is_own_process(const Host *host, pid_t id)
{
    return id == 0 || id == getpid() || cpu_time_of_thread(host->cpu_time, id) >= 0;
}

int64_t sys_getpgid(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    pid_t id = int_argument(args[0]);
    return guest_result(getpgid(is_own_process(host, id) ? 0 : id));
}

int64_t sys_getsid(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    pid_t id = int_argument(args[0]);
    return guest_result(getsid(is_own_process(host, id) ? 0 : id));
}

/* The real, effective and saved id, each to its own address. */
static int64_t copy_out_ids(Host *host, const uint64_t *args, const uint32_t ids[3])
{
    int64_t status = 0;
    for (size_t index = 0; index < 3 && status == 0; index++)
        status = copy_out(host, args[index], &ids[index], sizeof *ids);
    return status;
}

int64_t sys_getresuid(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    uint32_t ids[3];
    getresuid(&ids[0], &ids[1], &ids[2]);
    return copy_out_ids(host, args, ids);
}

int64_t sys_getresgid(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    uint32_t ids[3];
    getresgid(&ids[0], &ids[1], &ids[2]);
    return copy_out_ids(host, args, ids);
}

int64_t sys_getgroups(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int room = int_argument(args[0]), count = getgroups(0, NULL);
    if (room == 0)
        return count;
    g_autofree gid_t *groups = g_new(gid_t, count + 1);
    if (room < count || getgroups(count, groups) != count)
        return -EINVAL;
    return count ? copy_out(host, args[1], groups, count * sizeof *groups) ?: count : 0;
}

/* The names of the node and its domain are the host's, as programs use them to tell hosts apart. */
int64_t sys_uname(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct utsname node, names = {.sysname = "Linux",
                                  .release = "6.1.0",
                                  .version = RVSIMT_VERSION,
                                  .machine = "riscv64"};
    uname(&node);
    g_strlcpy(names.nodename, node.nodename, sizeof names.nodename);
    g_strlcpy(names.domainname, node.domainname, sizeof names.domainname);
    return copy_out(host, args[0], &names, sizeof names);
}

int64_t sys_sysinfo(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct sysinfo real, info = {0};
    G_STATIC_ASSERT(sizeof info == 112);
    sysinfo(&real);
    info.uptime = real.uptime;
    memcpy(info.loads, real.loads, sizeof info.loads);
    info.procs = real.procs;
    info.totalram = heap_cap(host->heap);
    info.freeram = MIN(real.freeram * real.mem_unit, info.totalram);
    info.mem_unit = 1;
    return copy_out(host, args[0], &info, sizeof info);
}

/* The guest has no children. */
int64_t sys_wait(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                 const uint64_t *args G_GNUC_UNUSED)
{
    return -ECHILD;
}

/* ---- Scheduling. All threads have the emulator's priority, and the ordinary policy. ---- */

/* The call adds a bias, so that its result cannot be taken for an error. */
int64_t sys_getpriority(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    enum { BIAS = 20 };
    if (int_argument(args[0]) != PRIO_PROCESS || !is_own_process(host, int_argument(args[1])))
        return host_refuse(host, ESRCH, "getpriority for other processes");
    return BIAS - getpriority(PRIO_PROCESS, 0);
}

int64_t sys_sched_getscheduler(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return is_own_process(host, int_argument(args[0])) ? SCHED_OTHER : -ESRCH;
}

int64_t sys_sched_getparam(Host *host, ThreadId thread, const uint64_t *args)
{
    return sys_sched_getscheduler(host, thread, args)
               ?: copy_out(host, args[1], &(int){0}, sizeof(int));
}

int64_t sys_sched_setscheduler(Host *host, ThreadId thread, const uint64_t *args)
{
    int priority;
    if (!copy_in(host, &priority, args[2], sizeof priority))
        return -EFAULT;
    if (int_argument(args[1]) != SCHED_OTHER)
        return host_refuse(host, EPERM, "a scheduling policy other than SCHED_OTHER");
    return priority ? -EINVAL : sys_sched_getscheduler(host, thread, args);
}

int64_t sys_sched_get_priority_max(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                                   const uint64_t *args)
{
    return guest_result(sched_get_priority_max(int_argument(args[0])));
}

int64_t sys_sched_get_priority_min(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                                   const uint64_t *args)
{
    return guest_result(sched_get_priority_min(int_argument(args[0])));
}
