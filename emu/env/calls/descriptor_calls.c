/* System calls that copy and close descriptors, and that read and set their flags. */
#include <fcntl.h>
#include <unistd.h>

#include "emu/env/calls/calls.h"

int64_t sys_close(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    console_flush(host->console);
    return descriptors_close(&host->descriptors, int_argument(args[0]));
}

int64_t sys_close_range(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    unsigned first = (unsigned)args[0], last = (unsigned)args[1], flags = (unsigned)args[2];
    if (first > last || (flags & ~(CLOSE_RANGE_CLOEXEC | CLOSE_RANGE_UNSHARE)))
        return -EINVAL;
    if (flags & CLOSE_RANGE_UNSHARE)
        return host_refuse(host, EINVAL, "close_range with CLOSE_RANGE_UNSHARE");
    for (unsigned number = first; number <= MIN(last, MAX_DESCRIPTORS - 1); number++) {
        Descriptor *file = descriptor_argument(host, number);
        if (file && (flags & CLOSE_RANGE_CLOEXEC))
            file->close_on_exec = true;
        else if (file)
            descriptors_close(&host->descriptors, (int)number);
    }
    return 0;
}

int64_t sys_dup(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return descriptors_duplicate(&host->descriptors, int_argument(args[0]), 0);
}

int64_t sys_dup3(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int from = int_argument(args[0]), to = int_argument(args[1]), flags = int_argument(args[2]);
    if (from == to || (flags & ~GUEST_O_CLOEXEC))
        return -EINVAL;
    console_flush(host->console);
    int number = descriptors_replace(&host->descriptors, from, to);
    return descriptors_mark_close_on_exec(&host->descriptors, number, flags);
}

static int64_t duplicate_from(Host *host, int original, int least, bool close_on_exec)
{
    if (least < 0 || least >= host->descriptors.limit)
        return -EINVAL;
    int number = descriptors_duplicate(&host->descriptors, original, least);
    return descriptors_mark_close_on_exec(&host->descriptors, number, close_on_exec);
}

static int64_t set_status_flags(Host *host, const Descriptor *file, int flags)
{
    if ((flags ^ descriptor_flags(file)) & O_ASYNC)
        return host_refuse(host, EINVAL, "fcntl F_SETFL with O_ASYNC");
    return descriptor_set_flags(file, flags);
}

/* Most of these have the host send a signal, which would go to the emulator. */
static int64_t refuse_command(Host *host, int command)
{
    static const struct {
        int command;
        const char *name;
    } names[] = {
        {F_SETOWN, "F_SETOWN"},       {F_GETOWN, "F_GETOWN"},       {F_SETSIG, "F_SETSIG"},
        {F_SETOWN_EX, "F_SETOWN_EX"}, {F_GETOWN_EX, "F_GETOWN_EX"}, {F_SETLEASE, "F_SETLEASE"},
        {F_NOTIFY, "F_NOTIFY"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        if (names[index].command == command)
            return host_refuse(host, EINVAL, "fcntl %s", names[index].name);
    }
    return host_refuse(host, EINVAL, "fcntl command %d", command);
}

/* The commands have the same numbers on every 64-bit host. */
int64_t sys_fcntl(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Descriptor *file = descriptor_argument(host, args[0]);
    int command = int_argument(args[1]), value = int_argument(args[2]);
    if (!file)
        return -EBADF;
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return duplicate_from(host, int_argument(args[0]), value, command == F_DUPFD_CLOEXEC);
    case F_GETFD:
        return file->close_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
        file->close_on_exec = value & FD_CLOEXEC;
        return 0;
    case F_GETFL:
        return open_flags_to_guest(descriptor_flags(file));
    case F_SETFL:
        return set_status_flags(host, file, open_flags_to_host((unsigned)value));
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_GETLK:
    case F_OFD_SETLK:
    case F_OFD_SETLKW:
        return control_record_lock(host, file, command, args[2]);
    case F_ADD_SEALS:
        return file->foreign ? -EPERM : guest_result(fcntl(file->fd, command, value));
    case F_GETPIPE_SZ:
    case F_SETPIPE_SZ:
    case F_GET_SEALS:
    case F_GETLEASE:
    case F_GETSIG:
        return guest_result(fcntl(file->fd, command, value));
    default:
        return refuse_command(host, command);
    }
}
