#include "emu/mapping/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "emu/error.h"
#include "emu/pages.h"

/* Bounds the time of every search and insertion. */
enum { MAX_REGIONS = 16384 };

typedef struct {
    GuestAddr start, end;
} Range;

struct Heap {
    Memory *memory;
    bool flat_ram;
    GuestAddr start, brk;
    GArray *mappings; /* of Range: disjoint, highest first, and all above the break's page */
    uint64_t cap;
    uint64_t own_memory; /* that the host's process held before the guest ran */
};

static uint64_t resident_bytes(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) ? 0 : (uint64_t)usage.ru_maxrss << 10;
}

Heap *heap_new(Memory *memory, GuestAddr start, bool flat_ram, uint64_t cap)
{
    Heap *heap = g_new0(Heap, 1);
    heap->memory = memory;
    heap->flat_ram = flat_ram;
    heap->start = heap->brk = page_ceiling(start);
    heap->mappings = g_array_new(FALSE, FALSE, sizeof(Range));
    heap->cap = cap ?: (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 4 * 3;
    heap->own_memory = resident_bytes();
    return heap;
}

void heap_free(Heap *heap)
{
    g_array_unref(heap->mappings);
    g_free(heap);
}

void heap_archive(Heap *heap, Archive *archive)
{
    ARCHIVE(archive, heap->brk);
    archive_array(archive, heap->mappings);
}

static Range *mapping(const Heap *heap, guint index)
{
    return &g_array_index(heap->mappings, Range, index);
}

/* The free space just above mapping `index`; that of the last index plus one reaches the break. */
static Range gap_above(const Heap *heap, guint index)
{
    return (Range){
        index < heap->mappings->len ? mapping(heap, index)->end : page_ceiling(heap->brk),
        index > 0 ? mapping(heap, index - 1)->start : memory_program_end(heap->memory),
    };
}

/* The index of the highest mapping that starts below `address`. */
static guint first_below(const Heap *heap, GuestAddr address)
{
    guint index = 0;
    while (index < heap->mappings->len && mapping(heap, index)->start >= address)
        index++;
    return index;
}

static bool lies_within(GuestAddr start, uint64_t size, GuestAddr low, GuestAddr high)
{
    return start >= low && start <= high && size <= high - start;
}

static bool too_fragmented(const Heap *heap)
{
    return MAX(heap->mappings->len, heap->memory->regions->len) >= MAX_REGIONS;
}

uint64_t heap_cap(const Heap *heap)
{
    return heap->cap;
}

/* Address space that is only reserved, as for each thread's malloc arena, costs nothing. */
static uint64_t usable_within(const Heap *heap, Range range)
{
    uint64_t size = 0;
    for (guint i = 0; i < heap->memory->regions->len; i++) {
        const Region *region = &g_array_index(heap->memory->regions, Region, i);
        if (region->permissions && region->start < range.end && region->end > range.start)
            size += MIN(region->end, range.end) - MAX(region->start, range.start);
    }
    return size;
}

uint64_t heap_usable_bytes(const Heap *heap)
{
    if (!heap->flat_ram)
        return usable_within(heap, (Range){0, memory_program_end(heap->memory)});
    uint64_t size = page_ceiling(heap->brk) - heap->start;
    for (guint i = 0; i < heap->mappings->len; i++)
        size += mapping(heap, i)->end - mapping(heap, i)->start;
    return size;
}

static bool can_afford(const Heap *heap, Range range, unsigned permissions)
{
    uint64_t more = range.end - range.start - (heap->flat_ram ? 0 : usable_within(heap, range));
    return !permissions || !more || heap_usable_bytes(heap) + more <= heap->cap;
}

static bool acquire(Heap *heap, Range range, unsigned permissions)
{
    return can_afford(heap, range, permissions) &&
           (heap->flat_ram ||
            memory_map(heap->memory, range.start, range.end - range.start, permissions));
}

/* Flat RAM comes straight back, zeroed for its next owner. */
static void release(Heap *heap, Range range)
{
    memory_unmap(heap->memory, range.start, range.end - range.start);
    if (heap->flat_ram)
        memory_map(heap->memory, range.start, range.end - range.start, ACCESS_ALL);
}

GuestAddr heap_move_break(Heap *heap, GuestAddr wanted)
{
    Range room = gap_above(heap, heap->mappings->len);
    if (wanted < heap->start || wanted > room.end)
        return heap->brk;

    GuestAddr old_end = room.start, new_end = page_ceiling(wanted);
    if (new_end < old_end)
        release(heap, (Range){new_end, old_end});
    else if (!acquire(heap, (Range){old_end, new_end}, ACCESS_READ | ACCESS_WRITE))
        return heap->brk;
    heap->brk = wanted;
    return wanted;
}

/* Maps a range that lies in gap_above(index). */
static int64_t add_mapping(Heap *heap, guint index, Range range, unsigned permissions)
{
    if (too_fragmented(heap) || !acquire(heap, range, permissions))
        return -ENOMEM;
    if (index > 0 && mapping(heap, index - 1)->start == range.end)
        mapping(heap, index - 1)->start = range.start;
    else
        g_array_insert_val(heap->mappings, index, range);
    return (int64_t)range.start;
}

/* Releases whatever parts of mappings lie in the range. */
static void remove_mappings(Heap *heap, Range range)
{
    guint index = first_below(heap, range.end);
    while (index < heap->mappings->len && mapping(heap, index)->end > range.start) {
        Range old = *mapping(heap, index);
        Range gone = {MAX(old.start, range.start), MIN(old.end, range.end)};
        release(heap, gone);

        g_array_remove_index(heap->mappings, index);
        const Range remains[] = {{gone.end, old.end}, {old.start, gone.start}};
        for (size_t part = 0; part < G_N_ELEMENTS(remains); part++) {
            if (remains[part].start < remains[part].end)
                g_array_insert_vals(heap->mappings, index++, &remains[part], 1);
        }
    }
}

int64_t heap_map(Heap *heap, uint64_t size, unsigned permissions)
{
    for (guint index = 0; index <= heap->mappings->len; index++) {
        Range gap = gap_above(heap, index);
        if (size <= gap.end - gap.start)
            return add_mapping(heap, index, (Range){gap.end - size, gap.end}, permissions);
    }
    return -ENOMEM;
}

/* Every island of once-mapped memory stays a mapping of the host's, and the host allows only so
 * many. Mapping the free space above an island for a moment joins it to the rest. Guarded memory
 * has no islands. */
static void bridge_gap(Heap *heap, Range gap)
{
    if (!heap->flat_ram && !heap->memory->guarded && acquire(heap, gap, 0))
        release(heap, gap);
}

int64_t heap_map_at(Heap *heap, GuestAddr start, uint64_t size, unsigned permissions, bool replace)
{
    if (!lies_within(start, size, page_ceiling(heap->brk), memory_program_end(heap->memory)) ||
        too_fragmented(heap))
        return -ENOMEM;
    Range range = {start, start + size};
    if (replace)
        remove_mappings(heap, range);

    guint index = first_below(heap, range.end);
    Range gap = gap_above(heap, index);
    if (gap.start > range.start)
        return -EEXIST;
    bridge_gap(heap, (Range){range.end, gap.end});
    return add_mapping(heap, index, range, permissions);
}

/* Whether unmapping the range would leave one more piece than there was. */
static bool makes_hole(const Heap *heap, Range range)
{
    return memory_region_at(heap->memory, range.start - 1) &&
           memory_region_at(heap->memory, range.end);
}

int heap_unmap(Heap *heap, GuestAddr start, uint64_t size)
{
    if (!lies_within(start, size, 0, memory_program_end(heap->memory)))
        return -EINVAL;
    Range range = {start, start + size};
    if (too_fragmented(heap) && makes_hole(heap, range))
        return -ENOMEM;
    remove_mappings(heap, range);
    if (!heap->flat_ram) /* the range may also cover parts of the program or of the break's area */
        release(heap, range);
    return 0;
}

int heap_protect(Heap *heap, GuestAddr start, uint64_t size, unsigned permissions)
{
    GuestAddr stack_top = memory_main_stack_top(heap->memory);
    bool allowed = lies_within(start, size, 0, memory_program_end(heap->memory)) ||
                   lies_within(start, size, stack_top - MEMORY_MAIN_STACK_SIZE, stack_top);
    if (!allowed || too_fragmented(heap) || !memory_allows(heap->memory, start, size, 0))
        return -ENOMEM;
    return acquire(heap, (Range){start, start + size}, permissions) ? 0 : -ENOMEM;
}

/* All of a bare-metal guest's memory is there for the touching, so only the host's count tells. */
bool heap_check_cap(const Heap *heap, GError **error)
{
    enum { OVERHEAD = 16 << 20 };
    uint64_t cap = heap_cap(heap);
    uint64_t used = heap->flat_ram ? resident_bytes() - heap->own_memory : heap_usable_bytes(heap);
    return used <= cap + OVERHEAD || heap->memory->guarded ||
           error_set(error,
                     "the guest uses more than its %" PRIu64
                     " MiB of memory; raise that with --memory",
                     cap >> 20);
}
