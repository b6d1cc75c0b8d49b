#include "emu/host/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static int copy_fd(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static bool can_wait(int fd)
{
    enum { MEMORY_DEVICES = 1 }; /* such as /dev/null and /dev/urandom */
    struct stat status;
    return fstat(fd, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) &&
           !(S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICES);
}

/* Output starts out blocking whatever the host's flag, since rvsimt-cc's stdio counts on that. */
static Descriptor inherit(int host_fd, StreamId stream)
{
    int fd = host_fd < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : copy_fd(host_fd);
    if (fd < 0)
        return (Descriptor){0};
    Inherited *shared = g_rc_box_new(Inherited);
    shared->nonblocking = stream == STREAM_NONE && (fcntl(fd, F_GETFL) & O_NONBLOCK);
    return (Descriptor){.open = true,
                        .fd = fd,
                        .stream = stream,
                        .inherited = shared,
                        .foreign = true,
                        .can_wait = can_wait(fd)};
}

void descriptors_init(DescriptorTable *table, const int stdio[3])
{
    static const StreamId streams[] = {STREAM_NONE, STREAM_OUTPUT, STREAM_ERROR};
    for (size_t number = 0; number < G_N_ELEMENTS(streams); number++)
        table->entries[number] = inherit(stdio[number], streams[number]);
    table->limit = MAX_DESCRIPTORS;
}

/* The emulator's own descriptors are all closed on exec, and an inherited one cannot be. */
void descriptors_inherit_named(DescriptorTable *table, char *const *argv)
{
    for (; argv && *argv; argv++) {
        const char *digits = strrchr(*argv, '/');
        guint64 number;
        if (!digits ||
            !g_ascii_string_to_unsigned(++digits, 10, 0, MAX_DESCRIPTORS - 1, &number, NULL))
            continue;
        g_autofree char *folder = g_strndup(*argv, (gsize)(digits - *argv));
        if ((g_str_has_suffix(folder, "/dev/fd/") || g_str_has_suffix(folder, "/proc/self/fd/")) &&
            number > STDERR_FILENO && !table->entries[number].open &&
            fcntl((int)number, F_GETFD) == 0)
            table->entries[number] = inherit((int)number, STREAM_NONE);
    }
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
        table->entries[number] =
            (Descriptor){.open = true, .fd = fd, .stream = STREAM_NONE, .can_wait = can_wait(fd)};
    return number;
}

int sealed_file_new(const void *bytes, size_t size)
{
    int fd = memfd_create("rvsimt", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && pwrite(fd, bytes, size, 0) >= 0 && fchmod(fd, 0444) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0)
        return fd;
    int cause = errno;
    if (fd >= 0)
        close(fd);
    return -cause;
}

int descriptors_add_text(DescriptorTable *table, const char *text)
{
    int fd = sealed_file_new(text, strlen(text));
    return fd < 0 ? fd : descriptors_add(table, fd);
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
