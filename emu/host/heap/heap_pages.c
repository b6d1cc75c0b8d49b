/* What a guest can ask for pages that stay mapped: to be discarded, or locked. */
#include "emu/host/heap/heap_private.h"

#include <sys/mman.h>

/* Linux maps a program's file privately, so discarded pages get the file's bytes again. */
static void reload_program(Heap *heap, Range range)
{
    const GArray *segments = heap->program ? heap->program->segments : NULL;
    for (guint i = 0; segments && i < segments->len; i++) {
        const Segment *segment = &g_array_index(segments, Segment, i);
        GuestAddr start = MAX(range.start, segment->address);
        GuestAddr end = MIN(range.end, segment->address + segment->file_size);
        if (start < end)
            memory_poke(heap->memory, start, segment->bytes + (start - segment->address),
                        end - start);
    }
}

static int check_discard(const Mapping *piece, Discard kind)
{
    bool shared = piece->flags & MAPPING_SHARED;
    if (piece->flags & MAPPING_LOCKED || (kind == DISCARD_ANONYMOUS && (shared || piece->file)) ||
        (kind == DISCARD_SHARED && !shared && !piece->file))
        return -EINVAL;
    return kind == DISCARD_SHARED && (!shared || piece->flags & MAPPING_SEALED) ? -EACCES : 0;
}

static int discard_piece(Heap *heap, Mapping piece, Discard kind)
{
    if (piece.flags & MAPPING_SHARED && kind != DISCARD_SHARED)
        return 0;
    if (piece.file) {
        int failure = heap->files->discard(heap->files, &piece,
                                           kind == DISCARD_SHARED ? MADV_REMOVE : MADV_DONTNEED);
        heap_load_range(heap, mapping_range(&piece), ANY_FILE);
        return failure;
    }
    memory_zero(heap->memory, piece.start, mapping_size(&piece));
    if (piece.flags & MAPPING_LOADED) {
        reload_program(heap, mapping_range(&piece));
    } else if (!piece.permissions) {
        piece.flags &= ~MAPPING_USED;
        mappings_put(heap->mappings, &piece);
    }
    return 0;
}

int heap_discard(Heap *heap, Range range, Discard kind)
{
    bool is_mapped = heap_is_mapped(heap, range);
    if (is_mapped && heap->flat_ram && !mappings_overlap(heap->mappings, range))
        memory_zero(heap->memory, range.start, range.end - range.start);
    for (Mapping piece; mappings_next(heap->mappings, &range, &piece);) {
        int failure = check_discard(&piece, kind) ?: discard_piece(heap, piece, kind);
        if (failure)
            return failure;
        heap->memory->version += (piece.permissions & ACCESS_EXECUTE) != 0;
    }
    return is_mapped ? 0 : -ENOMEM;
}

void heap_note_lock(Heap *heap, Range range, bool locked)
{
    for (Mapping piece; mappings_next(heap->mappings, &range, &piece);) {
        piece.flags = (piece.flags & ~MAPPING_LOCKED) | (locked ? MAPPING_LOCKED : 0);
        mappings_put(heap->mappings, &piece);
    }
}

bool heap_has_lock(const Heap *heap, Range range)
{
    for (Mapping piece; mappings_next(heap->mappings, &range, &piece);) {
        if (piece.flags & MAPPING_LOCKED)
            return true;
    }
    return false;
}

unsigned *heap_barriers(Heap *heap)
{
    return &heap->barriers;
}
