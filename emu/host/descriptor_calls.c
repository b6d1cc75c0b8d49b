/* The calls on open descriptors that only Linux programs make. */
#include <fcntl.h>
#include <unistd.h>

#include "emu/host/calls.h"

enum { MAX_PIECES = 1024 };

static int host_fd(const Host *host, uint64_t argument)
{
    const Descriptor *file = descriptors_get(&host->descriptors, int_argument(argument));
    return file ? file->fd : -1;
}

static int64_t transfer_pieces(Host *host, ThreadId thread, const uint64_t *args,
                               SyscallHandler *transfer)
{
    uint64_t done = 0, word = host->xlen / 8;
    if (args[2] > MAX_PIECES)
        return -EINVAL;
    for (uint64_t i = 0; i < args[2]; i++) {
        uint64_t piece[] = {args[0], 0, 0};
        if (!memory_read(host->memory, args[1] + 2 * i * word, &piece[1], word) ||
            !memory_read(host->memory, args[1] + (2 * i + 1) * word, &piece[2], word))
            return transfer_result(done, -EFAULT);
        int64_t count = transfer(host, thread, piece);
        if (count < 0)
            return transfer_result(done, count);
        done += (uint64_t)count;
        if ((uint64_t)count < piece[2])
            break;
    }
    return (int64_t)done;
}

int64_t sys_readv(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_pieces(host, thread, args, sys_read);
}

int64_t sys_writev(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_pieces(host, thread, args, sys_write);
}

/* Guest threads make their calls one at a time, so none sees the position move. */
static int64_t transfer_at(Host *host, ThreadId thread, const uint64_t *args,
                           SyscallHandler *transfer)
{
    int fd = host_fd(host, args[0]);
    console_flush(host->console);
    off_t position = lseek(fd, 0, SEEK_CUR);
    if (position < 0 || lseek(fd, (off_t)args[3], SEEK_SET) < 0)
        return -errno;
    int64_t result = transfer(host, thread, args);
    console_flush(host->console);
    lseek(fd, position, SEEK_SET);
    return result;
}

int64_t sys_pread(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_at(host, thread, args, sys_read);
}

int64_t sys_pwrite(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_at(host, thread, args, sys_write);
}

int64_t sys_dup(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return descriptors_duplicate(&host->descriptors, int_argument(args[0]), 0);
}

int64_t sys_dup3(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int from = int_argument(args[0]), to = int_argument(args[1]);
    if (from == to)
        return -EINVAL;
    if (host_fd(host, args[0]) < 0 || to < 0 || to >= MAX_DESCRIPTORS)
        return -EBADF;
    console_flush(host->console);
    descriptors_close(&host->descriptors, to);
    return descriptors_duplicate(&host->descriptors, from, to);
}

/* Flags that are set would reach the user's own streams, so they are accepted and ignored. */
int64_t sys_fcntl(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int fd = host_fd(host, args[0]);
    if (fd < 0)
        return -EBADF;
    switch (int_argument(args[1])) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return descriptors_duplicate(&host->descriptors, int_argument(args[0]),
                                     int_argument(args[2]));
    case F_GETFL:
        return fcntl(fd, F_GETFL) & (O_ACCMODE | O_APPEND);
    case F_GETFD:
    case F_SETFD:
    case F_SETFL:
        return 0;
    default:
        return -EINVAL;
    }
}

int64_t sys_ftruncate(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(ftruncate(host_fd(host, args[0]), (off_t)args[1]));
}

int64_t sys_fsync(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    console_flush(host->console);
    return guest_result(fsync(host_fd(host, args[0])));
}

/* The entries have one layout on all processors. */
int64_t sys_getdents64(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    char entries[CHUNK_SIZE];
    ssize_t size = getdents64(host_fd(host, args[0]), entries, MIN(args[2], sizeof entries));
    return size < 0 ? -errno : copy_out(host, args[1], entries, (size_t)size) ?: size;
}
