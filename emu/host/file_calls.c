/* System calls on open descriptors. */
#include <poll.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "emu/host/calls.h"

enum { GUEST_TCGETS = 0x5401 };

typedef struct {
    uint32_t input_flags, output_flags, control_flags, local_flags;
    uint8_t line_discipline, control_characters[19];
} GuestTermios;

typedef struct {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t special_device, unused1;
    int64_t size;
    int32_t block_size, unused2;
    int64_t blocks;
    int64_t accessed[2], modified[2], changed[2]; /* seconds and nanoseconds */
    uint32_t unused3[2];
} GuestStat;

static const Descriptor *descriptor_argument(const Host *host, uint64_t argument)
{
    return descriptors_get(&host->descriptors, int_argument(argument));
}

/* The same for a call that would notice output still being in the console's buffer. */
static const Descriptor *settled_descriptor_argument(Host *host, uint64_t argument)
{
    const Descriptor *file = descriptor_argument(host, argument);
    if (file && file->stream != STREAM_NONE)
        console_flush(host->console);
    return file;
}

int64_t sys_read(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const Descriptor *file = descriptor_argument(host, args[0]);
    if (!file)
        return -EBADF;
    console_flush(host->console); /* a prompt must show before the wait for its answer */

    GuestAddr buffer = args[1];
    uint64_t size = MIN(args[2], MAX_TRANSFER), done = 0;
    while (done < size && (done == 0 || blocking_ready(file->fd, POLLIN, 0))) {
        char chunk[CHUNK_SIZE];
        size_t wanted = MIN(size - done, sizeof chunk);
        if (!memory_allows(host->memory, buffer + done, wanted, ACCESS_WRITE))
            return transfer_result(done, -EFAULT);
        int64_t count = blocking_read(file->fd, chunk, wanted, host->interrupted);
        if (count < 0)
            return transfer_result(done, count);
        copy_out(host, buffer + done, chunk, (size_t)count);
        done += (uint64_t)count;
        if ((size_t)count < wanted)
            break;
    }
    return (int64_t)done;
}

/* Returns 0 or a negative error number, and counts in *written. */
static int write_chunk(Host *host, ThreadId thread, const Descriptor *file, const char *bytes,
                       size_t size, size_t *written)
{
    if (file->stream == STREAM_NONE)
        return blocking_write(file->fd, bytes, size, written, host->interrupted);
    int status = console_write(host->console, file->stream, thread, bytes, size);
    *written = status == 0 ? size : 0;
    return status;
}

int64_t sys_write(Host *host, ThreadId thread, const uint64_t *args)
{
    const Descriptor *file = descriptor_argument(host, args[0]);
    if (!file)
        return -EBADF;

    GuestAddr buffer = args[1];
    uint64_t size = MIN(args[2], MAX_TRANSFER), done = 0;
    while (done < size && (done == 0 || !*host->interrupted)) {
        char chunk[CHUNK_SIZE];
        size_t wanted = MIN(size - done, sizeof chunk), written;
        if (!memory_read(host->memory, buffer + done, chunk, wanted))
            return transfer_result(done, -EFAULT);
        int status = write_chunk(host, thread, file, chunk, wanted, &written);
        done += written;
        if (status < 0)
            return transfer_result(done, status);
    }
    return (int64_t)done;
}

int64_t sys_putc(Host *host, ThreadId thread, const uint64_t *args)
{
    const Descriptor *file = descriptor_argument(host, args[0]);
    char byte = (char)args[1];
    if (!file)
        return -EBADF;
    if (file->stream == STREAM_NONE) { /* the guest has opened a file in the console's place */
        size_t written;
        return blocking_write(file->fd, &byte, 1, &written, host->interrupted);
    }
    console_put(host->console, file->stream, thread, byte);
    return 0;
}

int64_t sys_flush(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return settled_descriptor_argument(host, args[0]) ? 0 : -EBADF;
}

int64_t sys_lseek(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const Descriptor *file = settled_descriptor_argument(host, args[0]);
    if (!file)
        return -EBADF;
    off_t position = lseek(file->fd, long_argument(host, args[1]), int_argument(args[2]));
    return host->xlen == 32 && position > INT32_MAX ? -EOVERFLOW : guest_result(position);
}

int64_t copy_out_status(Host *host, GuestAddr to, const struct stat *status)
{
    GuestStat guest = {
        .device = status->st_dev,
        .inode = status->st_ino,
        .mode = status->st_mode,
        .links = (uint32_t)status->st_nlink,
        .user = status->st_uid,
        .group = status->st_gid,
        .special_device = status->st_rdev,
        .size = status->st_size,
        .block_size = (int32_t)status->st_blksize,
        .blocks = status->st_blocks,
        .accessed = {status->st_atim.tv_sec, status->st_atim.tv_nsec},
        .modified = {status->st_mtim.tv_sec, status->st_mtim.tv_nsec},
        .changed = {status->st_ctim.tv_sec, status->st_ctim.tv_nsec},
    };
    return copy_out(host, to, &guest, sizeof guest);
}

int64_t sys_fstat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const Descriptor *file = settled_descriptor_argument(host, args[0]);
    struct stat status;
    if (!file)
        return -EBADF;
    return fstat(file->fd, &status) == 0 ? copy_out_status(host, args[1], &status) : -errno;
}

int64_t sys_ioctl(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const Descriptor *file = descriptor_argument(host, args[0]);
    struct termios settings;
    if (!file)
        return -EBADF;
    if (int_argument(args[1]) != GUEST_TCGETS || tcgetattr(file->fd, &settings) != 0)
        return -ENOTTY;

    GuestTermios guest = {
        .input_flags = settings.c_iflag,
        .output_flags = settings.c_oflag,
        .control_flags = settings.c_cflag,
        .local_flags = settings.c_lflag,
        .line_discipline = settings.c_line,
    };
    memcpy(guest.control_characters, settings.c_cc, sizeof guest.control_characters);
    return copy_out(host, args[2], &guest, sizeof guest);
}

int64_t sys_close(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    if (!settled_descriptor_argument(host, args[0]))
        return -EBADF;
    return descriptors_close(&host->descriptors, int_argument(args[0]));
}
