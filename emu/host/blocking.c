#include "emu/host/blocking.h"

#include <glib.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "emu/base/signal_mask.h"

/* A signal that comes just before a wait begins is noticed after this long. */
enum { RECHECK_MILLISECONDS = 100 };

bool blocking_ready(int fd, short events, int milliseconds)
{
    struct pollfd watch = {.fd = fd, .events = events};
    return poll(&watch, 1, milliseconds) > 0;
}

bool blocking_should_retry(int fd, short events)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    blocking_ready(fd, events, RECHECK_MILLISECONDS);
    return true;
}

int64_t blocking_read(int fd, void *bytes, size_t size, Interrupt interrupted)
{
    while (!*interrupted) {
        ssize_t count = read(fd, bytes, size);
        if (count >= 0)
            return count;
        if (!blocking_should_retry(fd, POLLIN))
            return -errno;
    }
    return -EINTR;
}

int blocking_write(int fd, const void *bytes, size_t size, size_t *written, Interrupt interrupted)
{
    signal_mask_prepare();
    for (*written = 0; *written < size;) {
        /* After an interrupt, output still goes out, but only in pieces that cannot block. */
        bool hurried = *interrupted;
        if (hurried && !blocking_ready(fd, POLLOUT, 0))
            return -EINTR;
        size_t piece = hurried ? MIN(size - *written, PIPE_BUF) : size - *written;

        ssize_t count = write(fd, (const char *)bytes + *written, piece);
        if (count > 0)
            *written += (size_t)count;
        else if (count == 0 || !blocking_should_retry(fd, POLLOUT))
            return count == 0 ? -EIO : -errno;
    }
    return 0;
}
