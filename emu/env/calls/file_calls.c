/* System calls on an open file as a whole: its position, size and storage. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "emu/env/calls/guest_buffer.h"

int64_t sys_lseek(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    off_t position =
        lseek(fd_argument(host, args[0]), long_argument(host, args[1]), int_argument(args[2]));
    return host->xlen == 32 && position > INT32_MAX ? -EOVERFLOW : guest_result(position);
}

int64_t sys_ftruncate(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(ftruncate(fd_argument(host, args[0]), (off_t)args[1]));
}

int64_t sys_fallocate(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(fallocate(fd_argument(host, args[0]), int_argument(args[1]), (off_t)args[2],
                                  (off_t)args[3]));
}

int64_t sys_fadvise(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return -posix_fadvise(fd_argument(host, args[0]), (off_t)args[1], (off_t)args[2],
                          int_argument(args[3]));
}

int64_t sys_readahead(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(readahead(fd_argument(host, args[0]), (off_t)args[1], args[2]));
}

int64_t sys_sync_file_range(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(sync_file_range(fd_argument(host, args[0]), (off_t)args[1], (off_t)args[2],
                                        (unsigned)args[3]));
}

int64_t sys_fsync(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(fsync(fd_argument(host, args[0])));
}

int64_t sys_fdatasync(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(fdatasync(fd_argument(host, args[0])));
}

int64_t sys_syncfs(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(syncfs(fd_argument(host, args[0])));
}

int64_t sys_sync(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args G_GNUC_UNUSED)
{
    console_flush(host->console);
    sync();
    return 0;
}

/* The entries have one layout on all processors. None is read that could not be stored. */
int64_t sys_getdents64(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    g_auto(GuestBuffer) buffer = guest_buffer_of(args[1], (unsigned)args[2]);
    size_t room = guest_buffer_usable(host, &buffer, STAGING_SIZE, ACCESS_WRITE);
    ssize_t size = getdents64(fd_argument(host, args[0]), host->staging, room);
    if (size < 0)
        return errno == EINVAL && room < buffer.left ? -EFAULT : -errno;
    return guest_buffer_store(host, &buffer, host->staging, (size_t)size) ? size : -EFAULT;
}

/* An argument that is null, or points at an offset which the call moves on. */
typedef struct {
    GuestAddr address;
    off_t value;
} Offset;

static bool load_offset(const Host *host, GuestAddr address, Offset *offset)
{
    offset->address = address;
    return !address || copy_in(host, &offset->value, address, sizeof offset->value);
}

static off_t *offset_for_host(Offset *offset)
{
    return offset->address ? &offset->value : NULL;
}

static int64_t store_offset(Host *host, const Offset *offset)
{
    return offset->address ? copy_out(host, offset->address, &offset->value, sizeof(off_t)) : 0;
}

/* For a call that has the host's kernel copy between the descriptors with these numbers. Returns
 * how much it may move without blocking the emulator, or MUST_WAIT. */
static int64_t size_without_wait(Host *host, int from, int to, uint64_t size)
{
    const struct pollfd ends[] = {{from, POLLIN, 0}, {to, POLLOUT, 0}};
    size = MIN(size, MAX_TRANSFER);
    for (const struct pollfd *end = ends; end < ends + 2 && !call_may_block(host); end++) {
        const Descriptor *file = descriptors_get(&host->descriptors, end->fd);
        if (!file->can_wait || descriptor_flags(file) & O_NONBLOCK)
            continue;
        if (!blocking_ready(file->fd, end->events, 0))
            return wait_for(host, end->fd, end->events);
        size = end->events == POLLOUT ? MIN(size, PIPE_BUF) : size;
    }
    return (int64_t)size;
}

int64_t sys_sendfile(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const Descriptor *to = descriptor_argument(host, args[0]),
                     *from = descriptor_argument(host, args[1]);
    Offset offset;
    if (!load_offset(host, args[2], &offset))
        return -EFAULT;
    if (!to || !from)
        return -EBADF;
    if (descriptor_must_poll(to) || descriptor_must_poll(from))
        return host_refuse(host, EINVAL, "sendfile with a non-blocking standard stream");
    if (to->stream != STREAM_NONE)
        console_make_way(host->console, to->stream);
    int64_t size = size_without_wait(host, int_argument(args[1]), int_argument(args[0]), args[3]);
    if (size < 0)
        return size;
    int64_t count = BLOCKING_CALL(
        host->interrupted, sendfile(to->fd, from->fd, offset_for_host(&offset), (size_t)size));
    return store_offset(host, &offset) ?: count;
}

int64_t sys_splice(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const Descriptor *from = descriptor_argument(host, args[0]),
                     *to = descriptor_argument(host, args[2]);
    unsigned flags = (unsigned)args[5];
    Offset source, target;
    if (!to || !from)
        return -EBADF;
    if (!load_offset(host, args[1], &source) || !load_offset(host, args[3], &target))
        return -EFAULT;
    if (descriptor_must_poll(to) || descriptor_must_poll(from))
        return host_refuse(host, EINVAL, "splice with a non-blocking standard stream");
    if (to->stream != STREAM_NONE)
        console_make_way(host->console, to->stream);
    int64_t size = size_without_wait(host, int_argument(args[0]), int_argument(args[2]), args[4]);
    if (size < 0)
        return flags & SPLICE_F_NONBLOCK ? -EAGAIN : size;
    int64_t count =
        BLOCKING_CALL(host->interrupted, splice(from->fd, offset_for_host(&source), to->fd,
                                                offset_for_host(&target), (size_t)size, flags));
    return count <= 0 ? count : store_offset(host, &source) ?: store_offset(host, &target) ?: count;
}

int64_t sys_copy_file_range(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int from = fd_argument(host, args[0]), to = fd_argument(host, args[2]);
    Offset source, target;
    if (from < 0 || to < 0)
        return -EBADF;
    if (!load_offset(host, args[1], &source) || !load_offset(host, args[3], &target))
        return -EFAULT;
    ssize_t count = copy_file_range(from, offset_for_host(&source), to, offset_for_host(&target),
                                    args[4], (unsigned)args[5]);
    if (count <= 0)
        return guest_result(count);
    return store_offset(host, &source) ?: store_offset(host, &target) ?: count;
}
