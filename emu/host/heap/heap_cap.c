/* Holds a guest to its cap, in two ways. Memory that it asks for is charged in full, so that the
 * request can fail, and always at the same point of a run. Memory that is there for the touching is
 * metered by the host, and too much of it ends the run. */
#include "emu/host/heap/heap_private.h"

#include <inttypes.h>

#include "emu/base/error.h"
#include "emu/memory/space.h"

/* Lets a guest that has mapped all it may still use its stacks. */
enum { GRACE = 16 << 20 };

/* With less address space than this to spare, rvsimt's own next allocation might fail. */
enum { LEAST_SPARE = 8 << 20 };

uint64_t heap_cap(const Heap *heap)
{
    return heap->cap;
}

/* A file's pages are the host's to drop, until the guest has a private copy of them. */
uint64_t heap_charge(const Heap *heap, const Mapping *mapping)
{
    bool is_own = mapping->file
                      ? !(mapping->flags & MAPPING_SHARED) && mapping->permissions & ACCESS_WRITE
                      : mapping->permissions || heap->flat_ram;
    return is_own && !(mapping->flags & MAPPING_LAZY) ? mapping_size(mapping) : 0;
}

/* Memory that the guest has put out of its own reach still holds what was written there. */
static bool is_shelved(const Heap *heap, const Mapping *mapping)
{
    return !mapping->file && (mapping->flags & (MAPPING_USED | MAPPING_LAZY)) == MAPPING_USED &&
           !heap_charge(heap, mapping);
}

static uint64_t shelved_size(const Heap *heap, const Mapping *mapping)
{
    return is_shelved(heap, mapping) ? mapping_size(mapping) : 0;
}

static uint64_t shelved_contents(const Heap *heap, const Mapping *mapping)
{
    return memory_used_bytes(heap->memory, mapping->start, shelved_size(heap, mapping));
}

typedef uint64_t Measure(const Heap *heap, const Mapping *mapping);

static uint64_t total_within(const Heap *heap, Range range, Measure *measure)
{
    uint64_t total = 0;
    for (Mapping piece; mappings_next(heap->mappings, &range, &piece);)
        total += measure(heap, &piece);
    return total;
}

static uint64_t total_outside(const Heap *heap, Range range, Measure *measure)
{
    uint64_t total = 0;
    for (guint i = 0; i < heap->mappings->len; i++) {
        Mapping below = *mappings_at(heap->mappings, i), above = below;
        below.end = MIN(below.end, range.start);
        above.start = MAX(above.start, range.end);
        total += (below.start < below.end ? measure(heap, &below) : 0) +
                 (above.start < above.end ? measure(heap, &above) : 0);
    }
    return total;
}

bool heap_can_afford(const Heap *heap, Range replaced, uint64_t charge)
{
    if (charge <= total_within(heap, replaced, heap_charge))
        return true;
    uint64_t total = charge + total_outside(heap, replaced, heap_charge);
    return total <= heap->cap &&
           (total + total_outside(heap, replaced, shelved_size) <= heap->cap ||
            total + total_outside(heap, replaced, shelved_contents) <= heap->cap);
}

/* The most that the guest could have touched. It spares most runs the meter. */
static uint64_t reachable_bytes(const Memory *memory)
{
    uint64_t total = memory->stacks.warps * memory->stacks.warp_bytes;
    for (guint i = 0; i < memory->regions->len; i++) {
        const Region *region = &g_array_index(memory->regions, Region, i);
        total += region->end - region->start;
    }
    return total;
}

static bool exceeds_cap(const Heap *heap)
{
    uint64_t limit = heap->cap + GRACE + (heap->files->copies ? heap->file_bytes : 0);
    return reachable_bytes(heap->memory) > limit &&
           (total_outside(heap, (Range){0}, heap_charge) > limit ||
            meter_exceeds(heap->meter, limit));
}

static bool lacks_address_space(const Heap *heap)
{
    return heap->memory->exhausted || (space_is_sparse(heap->memory->space) &&
                                       meter_mapped(heap->meter) + LEAST_SPARE > space_limit());
}

bool heap_check_cap(const Heap *heap, GError **error)
{
    if (exceeds_cap(heap))
        return error_set(error, ERROR_MEMORY,
                         "the guest uses more than its %" PRIu64
                         " MiB of memory; raise that with --memory",
                         heap->cap >> 20);
    return !lacks_address_space(heap) || space_refuse(error, "the memory that this run uses");
}
