#include "emu/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/error.h"
#include "emu/page_scrub.h"

enum { RV64_ADDRESS_BITS = 38 }; /* as much as Sv39 gives a process */

Memory *memory_new(unsigned xlen, GError **error)
{
    GuestAddr size = (GuestAddr)1 << (xlen == 32 ? 32 : RV64_ADDRESS_BITS);
    size_t reserved = size + MEMORY_ROWS_SPAN;
    void *flat =
        mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (flat == MAP_FAILED) {
        error_set(error,
                  "cannot reserve %u GiB of address space for the guest: %s; "
                  "raise the limit with 'ulimit -v unlimited'",
                  (unsigned)(reserved >> 30), g_strerror(errno));
        return NULL;
    }
    Memory *memory = g_new0(Memory, 1);
    memory->flat = flat;
    memory->size = size;
    memory->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    return memory;
}

void memory_free(Memory *memory)
{
    if (!memory)
        return;
    munmap(memory->flat, memory_reserved_bytes(memory));
    g_array_unref(memory->regions);
    g_free(memory);
}

static Region *region(const Memory *memory, guint index)
{
    return &g_array_index(memory->regions, Region, index);
}

/* The index of the first region that ends above `address`. */
static guint search(const Memory *memory, GuestAddr address)
{
    guint low = 0, high = memory->regions->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (region(memory, middle)->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Region *memory_region_at(const Memory *memory, GuestAddr address)
{
    guint index = search(memory, address);
    if (index == memory->regions->len || region(memory, index)->start > address)
        return NULL;
    return region(memory, index);
}

/* Makes `address` a boundary, and returns the index of the first region at or above it. */
static guint split_at(Memory *memory, GuestAddr address)
{
    guint index = search(memory, address);
    if (index == memory->regions->len || region(memory, index)->start >= address)
        return index;
    Region lower = *region(memory, index);
    lower.end = address;
    region(memory, index)->start = address;
    g_array_insert_val(memory->regions, index, lower);
    return index + 1;
}

static void join_with_previous(Memory *memory, guint index)
{
    if (index == 0 || index >= memory->regions->len)
        return;
    Region *lower = region(memory, index - 1), *upper = region(memory, index);
    if (lower->end == upper->start && lower->permissions == upper->permissions) {
        lower->end = upper->end;
        g_array_remove_index(memory->regions, index);
    }
}

/* Drops the regions of a range that will keep only the `kept` permissions. Returns the index of
 * the hole. */
static guint carve(Memory *memory, GuestAddr start, GuestAddr end, unsigned kept)
{
    guint first = split_at(memory, start), last = split_at(memory, end);
    unsigned lost = 0;
    for (guint index = first; index < last; index++)
        lost |= region(memory, index)->permissions & ~kept;
    memory->version += lost != 0;
    g_array_remove_range(memory->regions, first, last - first);
    return first;
}

static bool in_address_space(const Memory *memory, GuestAddr start, uint64_t size)
{
    return start <= memory->size && size <= memory->size - start;
}

static GuestAddr host_page_floor(GuestAddr address)
{
    return address & -(GuestAddr)getpagesize();
}

static GuestAddr host_page_ceiling(GuestAddr address)
{
    return host_page_floor(address + getpagesize() - 1);
}

static bool make_usable(Memory *memory, GuestAddr start, GuestAddr end)
{
    GuestAddr low = host_page_floor(start), high = host_page_ceiling(end);
    return memory->guarded || mprotect(memory->flat + low, high - low, PROT_READ | PROT_WRITE) == 0;
}

bool memory_map(Memory *memory, GuestAddr start, uint64_t size, unsigned permissions)
{
    if (!in_address_space(memory, start, size))
        return false;
    if (size == 0)
        return true;
    if (!make_usable(memory, start, start + size))
        return false;

    Region added = {start, start + size, permissions};
    guint index = carve(memory, added.start, added.end, permissions);
    g_array_insert_val(memory->regions, index, added);
    join_with_previous(memory, index + 1);
    join_with_previous(memory, index);
    return true;
}

/* Zeroes a mapped range, giving its whole pages back to the host. */
static void discard(Memory *memory, GuestAddr start, GuestAddr end)
{
    GuestAddr low = MIN(host_page_ceiling(start), end), high = MAX(host_page_floor(end), low);
    memset(memory->flat + start, 0, low - start);
    if (memory->guarded) /* a guard sees stores, but not pages that are given back */
        page_scrub(memory->flat + low, high - low);
    if (high > low)
        madvise(memory->flat + low, high - low, MADV_DONTNEED);
    memset(memory->flat + high, 0, end - high);
}

void memory_zero(Memory *memory, GuestAddr start, uint64_t size)
{
    discard(memory, start, start + size);
}

void memory_unmap(Memory *memory, GuestAddr start, uint64_t size)
{
    if (size == 0 || !in_address_space(memory, start, size))
        return;
    GuestAddr end = start + size;
    for (guint index = search(memory, start);
         index < memory->regions->len && region(memory, index)->start < end; index++) {
        const Region *gone = region(memory, index);
        discard(memory, MAX(gone->start, start), MIN(gone->end, end));
    }
    carve(memory, start, end, 0);
}

bool memory_make_stacks(Memory *memory)
{
    Stacks *stacks = &memory->stacks;
    stacks_lay_out(stacks, memory->flat + memory->size);
    size_t bytes = stacks->warps * stacks->warp_bytes;
    if (bytes <= MEMORY_ROWS_SPAN && make_usable(memory, memory->size, memory->size + bytes))
        return true;
    *stacks = (Stacks){0};
    return false;
}

void memory_drop_stacks(Memory *memory)
{
    discard(memory, memory->size, memory->size + memory->stacks.warps * memory->stacks.warp_bytes);
    memory->stacks = (Stacks){0};
}

/* Where the byte at `address` is stored, and how many bytes follow it there; NULL if it does not
 * allow `access`. */
static uint8_t *locate(const Memory *memory, GuestAddr address, unsigned access, uint64_t *run)
{
    if (stacks_span(&memory->stacks, address))
        return access & ACCESS_EXECUTE ? NULL : stacks_locate(&memory->stacks, address, run);
    const Region *found = memory_region_at(memory, address);
    if (!found || (access & ~found->permissions))
        return NULL;
    *run = found->end - address;
    return memory->flat + address;
}

uint8_t *memory_locate(const Memory *memory, GuestAddr address)
{
    uint64_t run;
    return stacks_span(&memory->stacks, address) ? stacks_locate(&memory->stacks, address, &run)
                                                 : memory->flat + address;
}

bool memory_allows(const Memory *memory, GuestAddr start, uint64_t size, unsigned access)
{
    for (uint64_t done = 0, run = 0; done < size; done += run) {
        if (!locate(memory, start + done, access, &run))
            return false;
    }
    return true;
}

typedef enum { FROM_GUEST, TO_GUEST } Direction;

static bool copy(const Memory *memory, GuestAddr start, uint8_t *buffer, uint64_t size,
                 unsigned access, Direction direction)
{
    if (!memory_allows(memory, start, size, access))
        return false;
    for (uint64_t done = 0, run = 0; done < size; done += run) {
        uint8_t *guest = locate(memory, start + done, access, &run);
        run = MIN(run, size - done);
        if (direction == TO_GUEST)
            memcpy(guest, buffer + done, run);
        else
            memcpy(buffer + done, guest, run);
    }
    return true;
}

bool memory_read(const Memory *memory, GuestAddr start, void *to, uint64_t size)
{
    return copy(memory, start, to, size, ACCESS_READ, FROM_GUEST);
}

bool memory_write(Memory *memory, GuestAddr start, const void *from, uint64_t size)
{
    return copy(memory, start, (uint8_t *)from, size, ACCESS_WRITE, TO_GUEST);
}

bool memory_peek(const Memory *memory, GuestAddr start, void *to, uint64_t size)
{
    return copy(memory, start, to, size, 0, FROM_GUEST);
}

bool memory_poke(Memory *memory, GuestAddr start, const void *from, uint64_t size)
{
    return copy(memory, start, (uint8_t *)from, size, 0, TO_GUEST);
}

char *memory_read_string(const Memory *memory, GuestAddr start, size_t max_length)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char next;
    while (text->len <= max_length && memory_read(memory, start + text->len, &next, 1)) {
        if (next == '\0')
            return g_string_free(g_steal_pointer(&text), FALSE);
        g_string_append_c(text, next);
    }
    return NULL;
}

void memory_allow_races(const Memory *memory G_GNUC_UNUSED)
{
#ifdef __SANITIZE_THREAD__
    void AnnotateBenignRaceSized(const char *file, int line, void *start, size_t size,
                                 const char *what);
    AnnotateBenignRaceSized(__FILE__, __LINE__, memory->flat, memory->size, "guest memory");
#endif
}
