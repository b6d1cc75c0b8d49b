/* Hands out addresses in the device's RAM, which is all there from the start. Buffers take whole
 * pages, in the first gap that has room, so they get the addresses that simx gives them. */
#include <inttypes.h>

#include "tools/vortex/driver.h"

enum { PAGE = 4096, FIRST_BUFFER = 0x10000, STACK_SIZE = 8 << 10, ABOVE_STACKS = 64 << 10 };

static GList *buffers; /* by address */

uint64_t memory_size(void)
{
    return (uint64_t)(shape.xlen == 32 ? 4 : 8) << 30;
}

static uint64_t stacks_start(void)
{
    return memory_size() - ABOVE_STACKS -
           (uint64_t)shape.cores * shape.warps * shape.lanes * STACK_SIZE;
}

static uint64_t end_of(const Buffer *buffer)
{
    return buffer->address + (buffer->size + PAGE - 1) / PAGE * PAGE;
}

static int compare_addresses(const void *a, const void *b)
{
    const Buffer *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

static bool overlap(const Buffer *a, const Buffer *b)
{
    return a->address < end_of(b) && b->address < end_of(a);
}

static bool fits(const Buffer *buffer)
{
    return buffer->size <= stacks_start() && buffer->address <= stacks_start() - buffer->size;
}

static int add(const Buffer *wanted, Buffer **buffer)
{
    if (!buffer || !wanted->size)
        return refuse("a buffer needs a size, and a place for its handle");
    *buffer = g_memdup2(wanted, sizeof *wanted);
    buffers = g_list_insert_sorted(buffers, *buffer, compare_addresses);
    return 0;
}

int buffer_allocate(void *handle G_GNUC_UNUSED, uint64_t size, int flags G_GNUC_UNUSED,
                    Buffer **buffer)
{
    Buffer wanted = {.address = FIRST_BUFFER, .size = size};
    for (const GList *link = buffers; link && fits(&wanted); link = link->next) {
        if (end_of(&wanted) <= ((const Buffer *)link->data)->address)
            break;
        wanted.address = (end_of(link->data) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    }
    if (!fits(&wanted))
        return refuse("there is no room for a buffer of %" PRIu64 " bytes; free some first", size);
    return add(&wanted, buffer);
}

int buffer_reserve(void *handle G_GNUC_UNUSED, uint64_t address, uint64_t size,
                   int flags G_GNUC_UNUSED, Buffer **buffer)
{
    Buffer wanted = {address, size, .is_reserved = true};
    if (!fits(&wanted))
        return refuse(
            "%" PRIu64 " bytes at 0x%" PRIx64 " lie beyond the memory for buffers%s", size, address,
            shape.xlen == 32 ? "; for an RV64 kernel, put --xlen 64 in " OPTIONS_VARIABLE : "");
    for (const GList *link = buffers; link; link = link->next) {
        if (overlap(&wanted, link->data))
            return refuse("%" PRIu64 " bytes at 0x%" PRIx64 " overlap the buffer at 0x%" PRIx64
                          "; free that first",
                          size, address, ((const Buffer *)link->data)->address);
    }
    return add(&wanted, buffer);
}

static int check_range(const Buffer *buffer, uint64_t offset, uint64_t size)
{
    if (!g_list_find(buffers, buffer))
        return refuse("that is no buffer, or it has been freed");
    if (offset > buffer->size || size > buffer->size - offset)
        return refuse("%" PRIu64 " bytes at offset %" PRIu64 " do not fit a buffer of %" PRIu64,
                      size, offset, buffer->size);
    return 0;
}

int buffer_free(Buffer *buffer)
{
    if (buffer && check_range(buffer, 0, 0))
        return FAILED;
    buffers = g_list_remove(buffers, buffer);
    g_free(buffer);
    return 0;
}

void buffers_free_all(void)
{
    g_clear_list(&buffers, g_free);
}

/* Kernels may read and write all memory, whatever the flags say. */
int buffer_restrict(Buffer *buffer, uint64_t offset, uint64_t size, int flags G_GNUC_UNUSED)
{
    return check_range(buffer, offset, size);
}

int buffer_address(Buffer *buffer, uint64_t *address)
{
    if (check_range(buffer, 0, 0))
        return FAILED;
    *address = buffer->address;
    return 0;
}

int buffers_usage(void *handle G_GNUC_UNUSED, uint64_t *free_bytes, uint64_t *used_bytes)
{
    uint64_t used = 0;
    for (const GList *link = buffers; link; link = link->next)
        used += end_of(link->data) - ((const Buffer *)link->data)->address;
    if (free_bytes)
        *free_bytes = memory_size() - FIRST_BUFFER - used;
    if (used_bytes)
        *used_bytes = used;
    return 0;
}

int buffer_write(Buffer *buffer, const void *from, uint64_t offset, uint64_t size)
{
    if (check_range(buffer, offset, size) ||
        result_of(rvsimt_write(device.machine, buffer->address + offset, from, size)))
        return FAILED;
    if (buffer->is_reserved) {
        g_autoptr(GBytes) bytes = g_bytes_new_static(from, size);
        buffer->contents = 31 * buffer->contents + g_bytes_hash(bytes);
    }
    return 0;
}

int buffer_read(void *to, Buffer *buffer, uint64_t offset, uint64_t size)
{
    return check_range(buffer, offset, size)
               ?: result_of(rvsimt_read(device.machine, buffer->address + offset, to, size));
}
