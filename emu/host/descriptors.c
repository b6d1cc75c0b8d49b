#include "emu/host/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static int copy_fd(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

/* Output starts out blocking whatever the host's flag, since rvsimt-cc's stdio counts on that. */
static Descriptor inherit(int host_fd, StreamId stream)
{
    int fd = host_fd < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : copy_fd(host_fd);
    if (fd < 0)
        return (Descriptor){0};
    Inherited *shared = g_rc_box_new(Inherited);
    shared->nonblocking = stream == STREAM_NONE && (fcntl(fd, F_GETFL) & O_NONBLOCK);
    return (Descriptor){
        .open = true, .fd = fd, .stream = stream, .inherited = shared, .foreign = true};
}

void descriptors_init(DescriptorTable *table, const int stdio[3])
{
    static const StreamId streams[] = {STREAM_NONE, STREAM_OUTPUT, STREAM_ERROR};
    for (size_t number = 0; number < G_N_ELEMENTS(streams); number++)
        table->entries[number] = inherit(stdio[number], streams[number]);
    table->limit = MAX_DESCRIPTORS;
}

void descriptors_close_all(DescriptorTable *table)
{
    for (int number = 0; number < MAX_DESCRIPTORS; number++)
        descriptors_close(table, number);
}

static int lowest_free(const DescriptorTable *table, int least)
{
    for (int number = MAX(least, 0); number < table->limit; number++) {
        if (!table->entries[number].open)
            return number;
    }
    return -EMFILE;
}

bool descriptors_full(const DescriptorTable *table)
{
    return lowest_free(table, 0) < 0;
}

int descriptors_add(DescriptorTable *table, int fd)
{
    int number = lowest_free(table, 0);
    if (number < 0)
        close(fd);
    else
        table->entries[number] = (Descriptor){.open = true, .fd = fd, .stream = STREAM_NONE};
    return number;
}

int descriptors_add_text(DescriptorTable *table, const char *text)
{
    int fd = memfd_create("text", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && pwrite(fd, text, strlen(text), 0) >= 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0)
        return descriptors_add(table, fd);
    int cause = errno;
    if (fd >= 0)
        close(fd);
    return -cause;
}

int descriptors_replace(DescriptorTable *table, int number, int target)
{
    const Descriptor *original = descriptors_get(table, number);
    if (!original || target < 0 || target >= table->limit)
        return -EBADF;
    Descriptor copy = *original;
    copy.fd = copy_fd(original->fd);
    if (copy.fd < 0)
        return -errno;
    copy.close_on_exec = false;
    if (copy.inherited)
        g_rc_box_acquire(copy.inherited);
    descriptors_close(table, target);
    table->entries[target] = copy;
    return target;
}

int descriptors_duplicate(DescriptorTable *table, int number, int least)
{
    int target = descriptors_get(table, number) ? lowest_free(table, least) : -EBADF;
    return target < 0 ? target : descriptors_replace(table, number, target);
}

int descriptors_mark_close_on_exec(DescriptorTable *table, int number, bool wanted)
{
    if (number >= 0)
        table->entries[number].close_on_exec = wanted;
    return number;
}

int descriptors_close(DescriptorTable *table, int number)
{
    Descriptor *file = descriptors_get(table, number);
    if (!file)
        return -EBADF;
    file->open = false;
    g_clear_pointer(&file->inherited, g_rc_box_release);
    return close(file->fd) == 0 ? 0 : -errno;
}

static int with_nonblocking(int flags, bool nonblocking)
{
    return (flags & ~O_NONBLOCK) | (nonblocking ? O_NONBLOCK : 0);
}

int descriptor_flags(const Descriptor *file)
{
    int flags = fcntl(file->fd, F_GETFL);
    if (flags < 0)
        return -errno;
    return file->inherited ? with_nonblocking(flags, file->inherited->nonblocking) : flags;
}

int descriptor_set_flags(const Descriptor *file, int flags)
{
    int host_flags =
        file->inherited ? with_nonblocking(flags, fcntl(file->fd, F_GETFL) & O_NONBLOCK) : flags;
    if (fcntl(file->fd, F_SETFL, host_flags) != 0)
        return -errno;
    if (file->inherited)
        file->inherited->nonblocking = flags & O_NONBLOCK;
    return 0;
}
