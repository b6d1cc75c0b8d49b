#include "emu/host/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static int copy_fd(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

void descriptors_init(DescriptorTable *table, const int stdio[3])
{
    static const StreamId streams[] = {STREAM_NONE, STREAM_OUTPUT, STREAM_ERROR};
    for (size_t number = 0; number < G_N_ELEMENTS(streams); number++) {
        int fd = stdio[number] < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : copy_fd(stdio[number]);
        table->entries[number] = (Descriptor){fd >= 0, fd, streams[number]};
    }
}

void descriptors_close_all(DescriptorTable *table)
{
    for (int number = 0; number < MAX_DESCRIPTORS; number++)
        descriptors_close(table, number);
}

static int lowest_free(const DescriptorTable *table, int least)
{
    for (int number = MAX(least, 0); number < MAX_DESCRIPTORS; number++) {
        if (!table->entries[number].open)
            return number;
    }
    return -EMFILE;
}

bool descriptors_full(const DescriptorTable *table)
{
    return lowest_free(table, 0) < 0;
}

static int add(DescriptorTable *table, int fd, StreamId stream, int least)
{
    int number = lowest_free(table, least);
    if (number < 0)
        close(fd);
    else
        table->entries[number] = (Descriptor){true, fd, stream};
    return number;
}

int descriptors_add(DescriptorTable *table, int fd)
{
    return add(table, fd, STREAM_NONE, 0);
}

int descriptors_add_text(DescriptorTable *table, const char *text)
{
    int fd = memfd_create("text", MFD_CLOEXEC);
    if (fd >= 0 && pwrite(fd, text, strlen(text), 0) >= 0)
        return descriptors_add(table, fd);
    int cause = errno;
    if (fd >= 0)
        close(fd);
    return -cause;
}

int descriptors_duplicate(DescriptorTable *table, int number, int least)
{
    const Descriptor *original = descriptors_get(table, number);
    if (!original)
        return -EBADF;
    int fd = copy_fd(original->fd);
    return fd < 0 ? -errno : add(table, fd, original->stream, least);
}

int descriptors_close(DescriptorTable *table, int number)
{
    if (!descriptors_get(table, number))
        return -EBADF;
    table->entries[number].open = false;
    return close(table->entries[number].fd) == 0 ? 0 : -errno;
}
