/* Several modules share one heap, and each takes its part away when it is unloaded. */
#include "emu/host/heap/heap_private.h"

#include "emu/memory/pages.h"

void heap_set_owner(Heap *heap, uint64_t owner)
{
    if (owner != heap->owner)
        heap->brk = page_ceiling(heap->brk); /* no page has two owners */
    heap->owner = owner;
}

bool heap_find_owned(const Heap *heap, uint64_t owner, Range *range)
{
    for (guint i = 0; i < heap->mappings->len; i++) {
        if (mappings_at(heap->mappings, i)->owner == owner) {
            *range = mapping_range(mappings_at(heap->mappings, i));
            return true;
        }
    }
    return false;
}

void heap_settle_break(Heap *heap)
{
    GuestAddr top = heap->start, brk = page_ceiling(heap->brk);
    for (guint i = 0; i < heap->mappings->len; i++) {
        const Mapping *mapping = mappings_at(heap->mappings, i);
        if (mapping->start < brk || mapping->start == top)
            top = MAX(top, mapping->end);
    }
    heap->brk = top;
}
