#include "emu/memory/memory.h"

#include <stdatomic.h>
#include <string.h>

#include "emu/memory/bus_errors.h"
#include "emu/memory/pages.h"
#include "emu/memory/space.h"

enum { RV64_ADDRESS_BITS = 38 }; /* as much as Sv39 gives a process */

Memory *memory_new(unsigned xlen, GError **error)
{
    GuestAddr size = (GuestAddr)1 << (xlen == 32 ? 32 : RV64_ADDRESS_BITS);
    Space *space = space_new(size + MEMORY_ROWS_SPAN, error);
    if (!space)
        return NULL;
    Memory *memory = g_new0(Memory, 1);
    memory->space = space;
    memory->flat = space->start;
    memory->size = size;
    memory->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    return memory;
}

void memory_free(Memory *memory)
{
    if (!memory)
        return;
    space_free(memory->space);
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

static bool holds(const Memory *memory, guint index, GuestAddr address)
{
    return index < memory->regions->len && region(memory, index)->start <= address &&
           address < region(memory, index)->end;
}

const Region *memory_region_at(const Memory *memory, GuestAddr address)
{
    _Atomic guint *hint = &((Memory *)memory)->hints[address / GUEST_PAGE_SIZE % REGION_HINTS];
    guint index = atomic_load_explicit(hint, memory_order_relaxed);
    if (holds(memory, index, address))
        return region(memory, index);
    index = search(memory, address);
    if (!holds(memory, index, address))
        return NULL;
    atomic_store_explicit(hint, index, memory_order_relaxed);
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
    if (lower->end == upper->start && lower->granted == upper->granted &&
        lower->traits == upper->traits) {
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
    memory->version += (lost & ACCESS_EXECUTE) != 0;
    memory->data_version += lost != 0;
    g_array_remove_range(memory->regions, first, last - first);
    return first;
}

static bool in_address_space(const Memory *memory, GuestAddr start, uint64_t size)
{
    return start <= memory->size && size <= memory->size - start;
}

static void set_region(Memory *memory, GuestAddr start, GuestAddr end, unsigned granted,
                       unsigned traits)
{
    unsigned permissions = traits & (REGION_PAST_END | REGION_ON_DEMAND) ? 0 : granted;
    Region added = {start, end, permissions, granted, traits};
    guint index = carve(memory, start, end, permissions);
    g_array_insert_val(memory->regions, index, added);
    join_with_previous(memory, index + 1);
    join_with_previous(memory, index);
}

bool memory_map_as(Memory *memory, GuestAddr start, uint64_t size, unsigned permissions,
                   unsigned traits)
{
    if (!in_address_space(memory, start, size))
        return false;
    if (size == 0)
        return true;
    if (!(traits & (REGION_FILE | REGION_ON_DEMAND)) && !space_open(memory->space, start, size))
        return false;
    set_region(memory, start, start + size, permissions, traits);
    return true;
}

bool memory_map(Memory *memory, GuestAddr start, uint64_t size, unsigned permissions)
{
    return memory_map_as(memory, start, size, permissions, 0);
}

bool memory_reserve(Memory *memory, GuestAddr start, uint64_t size, unsigned permissions)
{
    return memory_map_as(memory, start, size, permissions,
                         space_is_sparse(memory->space) ? REGION_ON_DEMAND : 0);
}

void memory_zero(Memory *memory, GuestAddr start, uint64_t size)
{
    space_zero(memory->space, start, size);
}

void memory_move(Memory *memory, GuestAddr to, GuestAddr from, uint64_t size)
{
    space_move(memory->space, to, from, size);
}

uint64_t memory_used_bytes(const Memory *memory, GuestAddr start, uint64_t size)
{
    return space_used_bytes(memory->space, start, size);
}

/* Gives back the chunks that an unmapped range touches, but for those that other regions do. */
static void close_hole(Memory *memory, guint index, GuestAddr start, GuestAddr end)
{
    GuestAddr low = index ? region(memory, index - 1)->end : 0;
    GuestAddr high = index < memory->regions->len ? region(memory, index)->start : memory->size;
    low = MAX(low, chunk_floor(start));
    high = MIN(high, chunk_ceiling(end));
    space_close(memory->space, low, high - low);
}

void memory_unmap(Memory *memory, GuestAddr start, uint64_t size)
{
    if (size == 0 || !in_address_space(memory, start, size))
        return;
    GuestAddr end = start + size;
    guint first = search(memory, start), index = first;
    for (; index < memory->regions->len && region(memory, index)->start < end; index++) {
        GuestAddr low = MAX(region(memory, index)->start, start);
        memory_zero(memory, low, MIN(region(memory, index)->end, end) - low);
    }
    if (index > first)
        close_hole(memory, carve(memory, start, end, 0), start, end);
}

bool memory_make_stacks(Memory *memory)
{
    Stacks *stacks = &memory->stacks;
    stacks_lay_out(stacks, memory->flat + memory->size);
    size_t bytes = stacks->warps * stacks->warp_bytes;
    if (bytes <= MEMORY_ROWS_SPAN && space_open(memory->space, memory->size, bytes))
        return true;
    *stacks = (Stacks){0};
    return false;
}

void memory_drop_stacks(Memory *memory)
{
    size_t bytes = memory->stacks.warps * memory->stacks.warp_bytes;
    space_zero(memory->space, memory->size, bytes);
    space_close(memory->space, memory->size, chunk_ceiling(bytes));
    memory->stacks = (Stacks){0};
}

/* Gets the host's pages for the chunk of a region that holds `address`, and returns where they end,
 * or 0. The guest cannot tell, so this counts as no change to the memory. */
static GuestAddr on_demand(Memory *memory, Region wanted, GuestAddr address)
{
    GuestAddr start = MAX(chunk_floor(address), wanted.start);
    GuestAddr end = MIN(chunk_ceiling(address + 1), wanted.end);
    if (memory_map(memory, start, end - start, wanted.granted))
        return end;
    memory->exhausted = true;
    return 0;
}

static bool file_reaches(const Memory *memory, const Region *mapped, GuestAddr address)
{
    if (mapped->traits & REGION_FILE)
        return bus_can_read(memory->flat + address);
    return !(mapped->traits & REGION_PAST_END);
}

/* For a region with traits: how far from `address` on there are bytes for certain, or 0. */
static GuestAddr backed_end(const Memory *memory, const Region *found, GuestAddr address)
{
    if (found->traits & REGION_ON_DEMAND)
        return on_demand((Memory *)memory, *found, address);
    return file_reaches(memory, found, address) ? page_ceiling(address + 1) : 0;
}

bool memory_is_past_file_end(const Memory *memory, GuestAddr start, uint64_t size)
{
    const GuestAddr ends[] = {start, start + MAX(size, 1) - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        const Region *found = memory_region_at(memory, ends[i]);
        if (found && found->granted && !file_reaches(memory, found, ends[i]))
            return true;
    }
    return false;
}

/* An access by a loader or a debugger that changes a byte. */
enum { ACCESS_POKE = ACCESS_ALL + 1 };

static bool permits(const Region *found, unsigned access)
{
    return access == ACCESS_POKE ? !(found->traits & REGION_SEALED) : !(access & ~found->granted);
}

/* Where the byte at `address` is stored, and how many bytes follow it there; NULL if it does not
 * allow `access`. */
static uint8_t *locate(const Memory *memory, GuestAddr address, unsigned access, uint64_t *run)
{
    if (stacks_span(&memory->stacks, address))
        return access & ACCESS_EXECUTE ? NULL : stacks_locate(&memory->stacks, address, run);
    const Region *found = memory_region_at(memory, address);
    if (!found || !permits(found, access))
        return NULL;
    GuestAddr end = found->traits ? backed_end(memory, found, address) : found->end;
    *run = end - address;
    return end ? memory->flat + address : NULL;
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
    for (uint64_t done = 0, run = 0; done < size; done += run) {
        uint8_t *guest = locate(memory, start + done, access, &run);
        /* Later pieces are checked before the first is copied, but a file may shrink at any time.
         */
        if (!guest || (!done && run < size && !memory_allows(memory, start, size, access)))
            return false;
        run = MIN(run, size - done);
        if (direction == TO_GUEST)
            memcpy(guest, buffer + done, run);
        else
            memcpy(buffer + done, guest, run);
    }
    if (direction == TO_GUEST && memory->on_write)
        memory->on_write(memory->write_context, start, size);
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
    return copy(memory, start, (uint8_t *)from, size, ACCESS_POKE, TO_GUEST);
}

void memory_note_new_code(Memory *memory, GuestAddr start, uint64_t size)
{
    for (guint index = search(memory, start);
         index < memory->regions->len && region(memory, index)->start < start + size; index++)
        memory->version += (region(memory, index)->granted & ACCESS_EXECUTE) != 0;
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
