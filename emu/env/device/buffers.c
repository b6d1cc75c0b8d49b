/* The memory that the host allocates. A buffer has pages to itself, with spare bytes before and
 * after it: kernels that read a little too far are common, run on GPUs, and --check finds them. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/base/abi.h"
#include "emu/env/device/state.h"
#include "emu/memory/space.h"

#define HOST_OWNER UINT64_MAX

typedef struct {
    Range pages;
    uint8_t *host_view; /* a second mapping of those pages, or NULL */
} Buffer;

void buffer_free(void *data)
{
    Buffer *buffer = data;
    if (buffer->host_view)
        munmap(buffer->host_view, buffer->pages.end - buffer->pages.start);
    g_free(buffer);
}

static GuestAddr find_room(const Machine *machine, GuestAddr limit, uint64_t size)
{
    return heap_find_room_within(host_heap(machine->host), (Range){MOVABLE_START, limit}, size,
                                 (uint64_t)getpagesize());
}

static uint8_t *map_shared(void *address, uint64_t size, int flags)
{
    void *view =
        mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | flags, -1, 0);
    return view == MAP_FAILED ? NULL : view;
}

/* Looks for addresses that are free in both the guest and the host. The host's may be taken by
 * other machines, or in one great piece by a sanitizer, so the search goes down in growing steps.
 */
static GuestAddr share_at_equal_address(const Machine *machine, uint64_t size, uint8_t **view)
{
    uint64_t step = (uint64_t)getpagesize();
    for (GuestAddr limit = UINT64_MAX, start; (start = find_room(machine, limit, size));
         step *= 2) {
        if ((*view = map_shared(GSIZE_TO_POINTER(start), size, MAP_FIXED_NOREPLACE)))
            return start;
        step = MIN(step, start / 2) & -(uint64_t)getpagesize();
        limit = start - step;
    }
    return 0;
}

/* For a checker, each buffer goes far below the last. So an access that misses one, or comes after
 * its end, hits no other. */
static GuestAddr place_apart(const Machine *machine, uint64_t size)
{
    enum { LEAST_DISTANCE = 16 << 20 };
    GuestAddr *last = &device_of(machine)->last_apart;
    uint64_t distance = LEAST_DISTANCE + size;
    bool is_watched = false;
    FOR_EACH_OBSERVER (observer, machine, host_allocated)
        is_watched = true;
    if (!is_watched || machine->isa.xlen != 64)
        return 0;
    if (*last < 2 * (LUI_REACH + distance))
        *last = memory_program_end(machine->memory);
    return *last = find_room(machine, *last - distance, size);
}

/* 0 if there is no room. An RV32 guest cannot hold a host pointer, so any will do there. */
static GuestAddr place(const Machine *machine, uint64_t size, uint8_t **view)
{
    if (view && machine->isa.xlen == 64)
        return share_at_equal_address(machine, size, view);
    if (view && !(*view = map_shared(NULL, size, 0)))
        return 0;
    return (view ? 0 : place_apart(machine, size)) ?: find_room(machine, UINT64_MAX, size);
}

static bool map_buffer(Machine *machine, const Buffer *buffer)
{
    Range pages = buffer->pages;
    Mapping mapping = {pages.start, pages.end, ACCESS_READ | ACCESS_WRITE,
                       buffer->host_view ? MAPPING_HOST_VIEW : 0, .owner = HOST_OWNER};
    if (!pages.start || heap_map(host_heap(machine->host), mapping) != 0)
        return false;
    if (!buffer->host_view ||
        space_alias(machine->memory->space, pages.start, buffer->host_view, mapping_size(&mapping)))
        return true;
    device_release(machine, pages);
    return false;
}

GuestAddr device_allocate(Machine *machine, uint64_t size, void **pointer, GError **error)
{
    uint64_t page = (uint64_t)getpagesize();
    uint64_t padded = (BUFFER_ALIGNMENT + size + RVSIMT_CHECK_GAP + page - 1) & -page;
    Buffer *buffer = g_new0(Buffer, 1);
    GuestAddr start = size < machine->memory->size
                          ? place(machine, padded, pointer ? &buffer->host_view : NULL)
                          : 0;
    buffer->pages = (Range){start, start + padded};
    if (!map_buffer(machine, buffer)) {
        buffer_free(buffer);
        device_refuse_memory(machine, "a buffer", size, error);
        return 0;
    }
    GuestAddr address = start + BUFFER_ALIGNMENT;
    g_hash_table_insert(device_of(machine)->buffers, GSIZE_TO_POINTER(address), buffer);
    device_of(machine)->shared_buffers += pointer != NULL;
    if (pointer)
        *pointer = buffer->host_view + BUFFER_ALIGNMENT;
    FOR_EACH_OBSERVER (observer, machine, host_allocated)
        observer->host_allocated(observer->context, address, size, pointer);
    return address;
}

bool device_free(Machine *machine, GuestAddr address, GError **error)
{
    GHashTable *buffers = device_of(machine)->buffers;
    const Buffer *buffer = g_hash_table_lookup(buffers, GSIZE_TO_POINTER(address));
    if (!buffer) {
        return error_set(error, ERROR_ADDRESS,
                         "0x%" PRIx64
                         " is not the start of a buffer, or that has been freed; pass the "
                         "address that the allocation gave, once",
                         address);
    }
    Range pages = buffer->pages;
    if ((buffer->host_view &&
         !space_end_alias(machine->memory->space, pages.start, pages.end - pages.start)) ||
        !device_release(machine, pages)) {
        return error_set(error, ERROR_MEMORY,
                         "memory is in too many pieces to free the buffer at 0x%" PRIx64
                         "; free its neighbours first",
                         address);
    }
    device_of(machine)->shared_buffers -= buffer->host_view != NULL;
    g_hash_table_remove(buffers, GSIZE_TO_POINTER(address));
    heap_settle_break(host_heap(machine->host));
    return true;
}

bool device_shares_memory(const Machine *machine)
{
    return device_of(machine)->shared_buffers != 0;
}
