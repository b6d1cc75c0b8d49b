/* read, write and their relatives. Each is the host's preadv2 or pwritev2 on a copy of the guest's
 * bytes, so the host's kernel decides on the errors and on short transfers. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

#include "emu/env/calls/guest_buffer.h"

typedef enum { READS, WRITES } Direction;

enum { AT_POSITION = -1 };

typedef struct {
    Direction direction;
    const Descriptor *file;
    ThreadId thread;
    int64_t offset; /* or AT_POSITION */
    int flags;      /* of preadv2 and pwritev2 */
    bool parks;     /* its thread, where it would wait */
} Transfer;

/* The part of a transfer that is one call of the host's. */
typedef struct {
    char *bytes;
    size_t size;
    size_t usable; /* the guest's memory faults after this many */
} Piece;

/* Where the guest's memory would fault, the host gets a null pointer, which does the same. */
static int64_t call_host(const Transfer *transfer, Piece piece)
{
    struct iovec parts[] = {{piece.bytes, piece.usable}, {NULL, piece.size - piece.usable}};
    return syscall(transfer->direction == READS ? SYS_preadv2 : SYS_pwritev2, transfer->file->fd,
                   parts, piece.usable < piece.size ? 2L : 1L, transfer->offset, 0L,
                   transfer->flags);
}

/* The error that the descriptor gives whatever the buffer, or else `error`. */
static int64_t first_error(const Transfer *transfer, int64_t error)
{
    return call_host(transfer, (Piece){0}) < 0 ? -errno : error;
}

static short poll_event(const Transfer *transfer)
{
    return transfer->direction == READS ? POLLIN : POLLOUT;
}

static bool is_ready(const Transfer *transfer)
{
    return blocking_ready(transfer->file->fd, poll_event(transfer), 0);
}

/* After an interrupt, a transfer is still made if it can be without a wait. */
static bool may_wait(const Host *host, const Transfer *transfer)
{
    return !*host->interrupted && !descriptor_must_poll(transfer->file);
}

/* ---- Transfers that park their thread ---- */

static bool should_park(const Host *host, const Transfer *transfer)
{
    const Descriptor *file = transfer->file;
    return file->can_wait && (!call_may_block(host) || file->lacks_writer) &&
           !(transfer->flags & RWF_NOWAIT) && !(descriptor_flags(file) & O_NONBLOCK);
}

/* A terminal can be set to return nothing after a short time, which poll does not tell. */
static bool gives_up_by_itself(const Transfer *transfer)
{
    struct termios settings;
    return transfer->direction == READS && tcgetattr(transfer->file->fd, &settings) == 0 &&
           !(settings.c_lflag & ICANON) && settings.c_cc[VMIN] == 0;
}

/* A pipe takes more than poll promises. But its flags may be changed only if no other process has
 * it. */
static int64_t write_what_fits(const Transfer *transfer, Piece piece)
{
    int fd = transfer->file->fd, flags = fcntl(fd, F_GETFL);
    fcntl(fd, F_SETFL, flags | O_NONBLOCK);
    int64_t result = guest_result(call_host(transfer, piece));
    fcntl(fd, F_SETFL, flags);
    return result;
}

static int64_t move_piece_or_park(Host *host, const Transfer *transfer, Piece piece)
{
    int64_t result;
    if (transfer->direction == WRITES && !transfer->file->inherited)
        result = write_what_fits(transfer, piece);
    else if (is_ready(transfer) || gives_up_by_itself(transfer))
        result = guest_result(call_host(transfer, piece));
    else
        result = first_error(transfer, -EAGAIN);
    return result == -EAGAIN || result == -EINTR
               ? wait_for(host, (int)(transfer->file - host->descriptors.entries),
                          poll_event(transfer))
               : result;
}

/* ---- All transfers ---- */

static int64_t move_piece(Host *host, const Transfer *transfer, Piece piece)
{
    const Descriptor *file = transfer->file;
    if (transfer->parks && piece.size)
        return move_piece_or_park(host, transfer, piece);
    for (;;) {
        if (piece.size && !may_wait(host, transfer) && !is_ready(transfer))
            return first_error(transfer, descriptor_must_poll(file) ? -EAGAIN : -EINTR);
        int64_t count = call_host(transfer, piece);
        if (count >= 0)
            return count;
        /* The host's O_NONBLOCK on a standard stream is not the guest's. */
        bool wants_to_wait = file->inherited && !descriptor_must_poll(file) && !transfer->flags;
        if (errno != EINTR &&
            !(wants_to_wait && blocking_should_retry(file->fd, poll_event(transfer))))
            return -errno;
    }
}

/* A Linux program's output goes round the console: it has buffers of its own, and hears of errors.
 */
static int64_t write_piece(Host *host, const Transfer *transfer, Piece piece)
{
    StreamId stream = transfer->file->stream;
    if (stream != STREAM_NONE && !host->attempt && piece.size && piece.usable == piece.size &&
        transfer->offset == AT_POSITION && !transfer->flags &&
        !descriptor_must_poll(transfer->file))
        return console_write(host->console, stream, transfer->thread, piece.bytes, piece.size)
                   ?: (int64_t)piece.size;

    console_flush(host->console);
    if (stream != STREAM_NONE)
        console_make_way(host->console, stream);
    int64_t count = move_piece(host, transfer, piece);
    if (stream != STREAM_NONE && count > 0 && (size_t)count <= piece.usable)
        console_note_output(host->console, stream, piece.bytes[count - 1]);
    return count;
}

/* The copy has the guest's alignment, which O_DIRECT cares about. A pipe that is ready for output
 * takes PIPE_BUF bytes without a wait. */
static Piece next_piece(const Host *host, const Transfer *transfer, const GuestBuffer *buffer)
{
    bool writes = transfer->direction == WRITES;
    bool polls = transfer->parks ? transfer->file->inherited != NULL : !may_wait(host, transfer);
    size_t size = MIN(buffer->left, writes && polls ? PIPE_BUF : STAGING_SIZE);
    return (Piece){host->staging + buffer->current.start % GUEST_PAGE_SIZE, size,
                   guest_buffer_usable(host, buffer, size, writes ? ACCESS_READ : ACCESS_WRITE)};
}

static int64_t transfer_piece(Host *host, const Transfer *transfer, GuestBuffer *buffer,
                              Piece piece)
{
    if (transfer->direction == WRITES) {
        GuestBuffer source = *buffer;
        int64_t count = guest_buffer_load(host, &source, piece.bytes, piece.usable)
                            ? write_piece(host, transfer, piece)
                            : -EFAULT;
        guest_buffer_skip(buffer, (uint64_t)MAX(count, 0));
        return count;
    }
    console_flush(host->console);
    int64_t count = move_piece(host, transfer, piece);
    return count <= 0 || guest_buffer_store(host, buffer, piece.bytes, (size_t)count) ? count
                                                                                      : -EFAULT;
}

static int64_t transfer_all(Host *host, Transfer *transfer, GuestBuffer *buffer)
{
    bool writes = transfer->direction == WRITES;
    uint64_t done = host->attempt ? host->attempt->done : 0;
    guest_buffer_skip(buffer, done);
    transfer->parks = should_park(host, transfer);
    for (;;) {
        Piece piece = next_piece(host, transfer, buffer);
        int64_t count = transfer_piece(host, transfer, buffer, piece);
        if (count < 0)
            return count == MUST_WAIT && writes ? must_wait(done) : transfer_result(done, count);
        done += (uint64_t)count;
        if (transfer->offset != AT_POSITION)
            transfer->offset += count;
        bool may_take_more = writes && count > 0 && transfer->file->can_wait;
        if (!buffer->left || ((size_t)count < piece.size && !may_take_more) ||
            piece.usable < piece.size || (done >= STAGING_SIZE && *host->interrupted) ||
            (!writes && !is_ready(transfer)))
            return (int64_t)done;
    }
}

/* The first three arguments are a descriptor, and an address and a size. */
static int64_t transfer_range(Host *host, const uint64_t *args, Transfer transfer)
{
    transfer.file = descriptors_get(&host->descriptors, int_argument(args[0]));
    if (!transfer.file)
        return -EBADF;
    if (long_argument(host, args[2]) < 0)
        return first_error(&transfer, -EFAULT);
    g_auto(GuestBuffer) buffer = guest_buffer_of(args[1], args[2]);
    return transfer_all(host, &transfer, &buffer);
}

/* The first three arguments are a descriptor, and an array of struct iovec and its length. */
static int64_t transfer_vector(Host *host, const uint64_t *args, Transfer transfer)
{
    transfer.file = descriptors_get(&host->descriptors, int_argument(args[0]));
    if (!transfer.file)
        return -EBADF;
    g_auto(GuestBuffer) buffer = {0};
    int status = guest_buffer_from_vector(host, &buffer, args[1], args[2]);
    return status < 0 ? first_error(&transfer, status) : transfer_all(host, &transfer, &buffer);
}

typedef int64_t TransferFunction(Host *host, const uint64_t *args, Transfer transfer);

static int64_t transfer_here(TransferFunction *function, Direction direction, Host *host,
                             ThreadId thread, const uint64_t *args)
{
    return function(host, args,
                    (Transfer){.direction = direction, .thread = thread, .offset = AT_POSITION});
}

/* The fourth argument is an offset. */
static int64_t transfer_at(TransferFunction *function, Direction direction, Host *host,
                           ThreadId thread, const uint64_t *args)
{
    Transfer transfer = {.direction = direction, .thread = thread, .offset = (int64_t)args[3]};
    return transfer.offset < 0 ? -EINVAL : function(host, args, transfer);
}

/* The fourth is an offset or AT_POSITION, and the sixth holds flags. */
static int64_t transfer_with_flags(Direction direction, Host *host, ThreadId thread,
                                   const uint64_t *args)
{
    Transfer transfer = {.direction = direction,
                         .thread = thread,
                         .offset = long_argument(host, args[3]),
                         .flags = int_argument(args[5])};
    return transfer.offset < AT_POSITION ? -EINVAL : transfer_vector(host, args, transfer);
}

int64_t sys_read(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_here(transfer_range, READS, host, thread, args);
}

int64_t sys_write(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_here(transfer_range, WRITES, host, thread, args);
}

int64_t sys_readv(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_here(transfer_vector, READS, host, thread, args);
}

int64_t sys_writev(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_here(transfer_vector, WRITES, host, thread, args);
}

int64_t sys_pread(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_at(transfer_range, READS, host, thread, args);
}

int64_t sys_pwrite(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_at(transfer_range, WRITES, host, thread, args);
}

int64_t sys_preadv(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_at(transfer_vector, READS, host, thread, args);
}

int64_t sys_pwritev(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_at(transfer_vector, WRITES, host, thread, args);
}

int64_t sys_preadv2(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_with_flags(READS, host, thread, args);
}

int64_t sys_pwritev2(Host *host, ThreadId thread, const uint64_t *args)
{
    return transfer_with_flags(WRITES, host, thread, args);
}

int64_t sys_putc(Host *host, ThreadId thread, const uint64_t *args)
{
    const Descriptor *file = descriptors_get(&host->descriptors, int_argument(args[0]));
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
    return descriptor_argument(host, args[0]) ? 0 : -EBADF;
}
