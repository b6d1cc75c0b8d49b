/* Descriptors that no path leads to: pipes, counters, timers and files in memory. They are the
 * host's. */
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "emu/env/calls/path_argument.h"

int64_t sys_pipe2(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = open_flags_to_host((unsigned)args[1]), ends[2];
    if (flags & ~(O_CLOEXEC | O_NONBLOCK | O_DIRECT))
        return -EINVAL;
    if (pipe2(ends, flags | O_CLOEXEC) != 0)
        return -errno;
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        ends[i] = (int)adopt_descriptor(host, ends[i], flags & O_CLOEXEC);
    int64_t failure = MIN(ends[1], 0) ?: copy_out(host, args[0], ends, sizeof ends);
    for (size_t i = 0; failure && i < G_N_ELEMENTS(ends); i++)
        descriptors_close(&host->descriptors, ends[i]);
    return failure;
}

int64_t sys_eventfd2(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[1]);
    return adopt_descriptor(host, eventfd((unsigned)args[0], flags | EFD_CLOEXEC),
                            flags & EFD_CLOEXEC);
}

/* Its pages would not count towards --memory, so a sandboxed guest has to make do with files. */
int64_t sys_memfd_create(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    unsigned flags = (unsigned)args[1];
    char name[PATH_MAX];
    if (host->bounds.sandbox >= 0)
        return host_refuse(host, ENOSYS, "under --sandbox, memfd_create");
    return path_read_name(host, args[0], name)
               ?: adopt_descriptor(host, memfd_create(name, flags | MFD_CLOEXEC),
                                   flags & MFD_CLOEXEC);
}

/* The alarm clocks would wake a host that is suspended. */
int64_t sys_timerfd_create(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int clock = int_argument(args[0]), flags = int_argument(args[1]);
    if (clock == CLOCK_REALTIME_ALARM || clock == CLOCK_BOOTTIME_ALARM)
        return -EPERM;
    return adopt_descriptor(host, timerfd_create(clock, flags | TFD_CLOEXEC), flags & TFD_CLOEXEC);
}

int64_t sys_timerfd_settime(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct itimerspec wanted, old;
    G_STATIC_ASSERT(sizeof wanted == 32);
    if (!copy_in(host, &wanted, args[2], sizeof wanted))
        return -EFAULT;
    return guest_result(
               timerfd_settime(fd_argument(host, args[0]), int_argument(args[1]), &wanted, &old))
               ?: (args[3] ? copy_out(host, args[3], &old, sizeof old) : 0);
}

int64_t sys_timerfd_gettime(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct itimerspec left;
    return guest_result(timerfd_gettime(fd_argument(host, args[0]), &left))
               ?: copy_out(host, args[1], &left, sizeof left);
}

/* A guest has no sockets. The C library asks for a local one whenever it looks up a user's name, to
 * find a cache that it does well without, so that gets no warning. */
int64_t sys_socket(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    bool is_for_cache = int_argument(args[0]) == AF_UNIX && int_argument(args[1]) & SOCK_CLOEXEC;
    return is_for_cache ? -ENOSYS : host_refuse(host, ENOSYS, "system call 198 (socket)");
}

/* Shells ask whether their input is a socket by making such a call. */
int64_t sys_on_socket(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct stat status;
    return guest_result(fstat(fd_argument(host, args[0]), &status))
               ?: S_ISSOCK(status.st_mode)
                  ? host_refuse(host, ENOTSOCK, "using a stream as a socket")
                  : -ENOTSOCK;
}
