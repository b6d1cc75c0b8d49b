/* Keeps the heap's mappings in step with their files. Pages beyond a file's end get regions of
 * their own, so that an access to them faults like any other, before it changes anything. */
#include "emu/host/heap/heap_private.h"

#include "emu/base/error.h"
#include "emu/memory/pages.h"

static Range everything(const Heap *heap)
{
    return (Range){0, heap_maps_files(heap) ? heap->memory->size : 0};
}

bool heap_maps_files(const Heap *heap)
{
    return heap->file_bytes != 0;
}

bool heap_is_shared_file(const Heap *heap, uint64_t address)
{
    Mapping piece;
    return mappings_next(heap->mappings, &(Range){address, address + 1}, &piece) && piece.file &&
           piece.flags & MAPPING_SHARED;
}

static void store_range(Heap *heap, Range range, int fd)
{
    for (Mapping piece; mappings_next(heap->mappings, &range, &piece);) {
        if (piece.file)
            heap->files->store(heap->files, &piece, fd);
    }
}

/* Like mappings_next, for the files that may have changed or may have to. This runs around most
 * system calls, and a dynamic program has many mappings that are neither. */
static bool next_changing(const Heap *heap, Range *rest, Mapping *piece)
{
    for (guint i = mappings_search(heap->mappings, rest->start); i < heap->mappings->len; i++) {
        const Mapping *mapping = mappings_at(heap->mappings, i);
        if (mapping->file && !(mapping->flags & MAPPING_STEADY)) {
            rest->start = MAX(rest->start, mapping->start);
            return mappings_next(heap->mappings, rest, piece);
        }
    }
    return false;
}

void heap_store_files(Heap *heap, int fd)
{
    Range rest = everything(heap);
    for (Mapping piece; next_changing(heap, &rest, &piece);)
        heap->files->store(heap->files, &piece, fd);
}

static void load_piece(Heap *heap, const Mapping *piece, int fd)
{
    Mapping within = *piece, beyond = *piece;
    within.end = beyond.start = heap->files->load(heap->files, piece, fd);
    within.flags &= ~MAPPING_PAST_END;
    beyond.flags |= MAPPING_PAST_END;
    if (mapping_size(&within))
        heap_install(heap, within);
    if (mapping_size(&beyond))
        heap_install(heap, beyond);
}

void heap_load_range(Heap *heap, Range range, int fd)
{
    for (Mapping piece; mappings_next(heap->mappings, &range, &piece);) {
        if (piece.file)
            load_piece(heap, &piece, fd);
    }
}

void heap_load_files(Heap *heap, int fd)
{
    Range rest = everything(heap);
    for (Mapping piece; next_changing(heap, &rest, &piece);)
        load_piece(heap, &piece, fd);
}

int heap_sync_files(Heap *heap, Range range, bool wait)
{
    store_range(heap, range, ANY_FILE);
    heap_load_range(heap, range, ANY_FILE);
    int failure = 0;
    for (Mapping piece; wait && !failure && mappings_next(heap->mappings, &range, &piece);) {
        if (piece.file && piece.flags & MAPPING_SHARED)
            failure = heap->files->sync(heap->files, &piece);
    }
    return failure;
}

bool heap_copy_files(Heap *heap, GError **error)
{
    if (heap->files->copies)
        return true;
    if (heap_maps_files(heap))
        return error_set(error, ERROR_STATE,
                         "reverse execution cannot begin while the program has a file "
                         "mapped; start it again without --history 0");
    heap->files->free(heap->files);
    heap->files = copy_mapper_new(heap->memory, heap->mappings);
    return true;
}

void heap_use_journal(Heap *heap, Journal *journal)
{
    heap->files->journal = journal;
}

bool heap_missed_file_end(const Heap *heap)
{
    return heap->watch.missed != NULL;
}

GuestAddr heap_take_missed_address(Heap *heap)
{
    GuestAddr address =
        (GuestAddr)(atomic_exchange(&heap->watch.missed, NULL) - heap->memory->flat);
    memory_map_as(heap->memory, page_floor(address), GUEST_PAGE_SIZE, ACCESS_ALL, REGION_PAST_END);
    return address;
}
