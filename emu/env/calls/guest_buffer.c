#include "emu/env/calls/guest_buffer.h"

#include <limits.h>

GuestBuffer guest_buffer_of(GuestAddr start, uint64_t size)
{
    return (GuestBuffer){.current = {start, size}, .left = MIN(size, MAX_TRANSFER)};
}

int guest_buffer_from_vector(const Host *host, GuestBuffer *buffer, GuestAddr vector,
                             uint64_t count)
{
    size_t word = host->xlen / 8;
    if (count > IOV_MAX)
        return -EINVAL;
    buffer->ranges = g_new0(GuestRange, count);
    for (size_t index = 0; index < count; index++, vector += 2 * word) {
        GuestRange *range = &buffer->ranges[index];
        if (!copy_in(host, &range->start, vector, word) ||
            !copy_in(host, &range->size, vector + word, word))
            return -EFAULT;
        if (long_argument(host, range->size) < 0)
            return -EINVAL;
        buffer->left = MIN(buffer->left + range->size, MAX_TRANSFER);
    }
    return 0;
}

void guest_buffer_clear(GuestBuffer *buffer)
{
    g_free(buffer->ranges);
}

/* Takes the next contiguous bytes, up to `most`. Some must be left. */
static GuestRange take(GuestBuffer *buffer, size_t most)
{
    while (buffer->current.size == 0)
        buffer->current = buffer->ranges[buffer->next++];
    GuestRange piece = {buffer->current.start, MIN(buffer->current.size, most)};
    buffer->current.start += piece.size;
    buffer->current.size -= piece.size;
    buffer->left -= piece.size;
    return piece;
}

void guest_buffer_skip(GuestBuffer *buffer, uint64_t size)
{
    for (size = MIN(size, buffer->left); size;)
        size -= take(buffer, size).size;
}

static size_t usable_prefix(const Memory *memory, GuestRange range, unsigned access)
{
    if (memory_allows(memory, range.start, range.size, access))
        return range.size;
    size_t good = 0, bad = range.size;
    while (bad - good > 1) {
        size_t middle = good + (bad - good) / 2;
        if (memory_allows(memory, range.start, middle, access))
            good = middle;
        else
            bad = middle;
    }
    return good;
}

size_t guest_buffer_usable(const Host *host, const GuestBuffer *buffer, size_t most,
                           unsigned access)
{
    GuestBuffer rest = *buffer;
    size_t total = 0, wanted = MIN(most, buffer->left);
    while (total < wanted) {
        GuestRange piece = take(&rest, wanted - total);
        size_t usable = usable_prefix(host->memory, piece, access);
        total += usable;
        if (usable < piece.size)
            break;
    }
    return total;
}

bool guest_buffer_load(const Host *host, GuestBuffer *buffer, char *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        GuestRange piece = take(buffer, size - done);
        if (!copy_in(host, to + done, piece.start, piece.size))
            return false;
        done += piece.size;
    }
    return true;
}

bool guest_buffer_store(Host *host, GuestBuffer *buffer, const char *from, size_t size)
{
    for (size_t done = 0; done < size;) {
        GuestRange piece = take(buffer, size - done);
        if (copy_out(host, piece.start, from + done, piece.size) < 0)
            return false;
        done += piece.size;
    }
    return true;
}
