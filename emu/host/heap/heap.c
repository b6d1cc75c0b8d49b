/* Makes, changes and removes mappings. */
#include "emu/host/heap/heap_private.h"

#include <sys/mman.h>
#include <unistd.h>

#include "emu/memory/pages.h"

/* Bounds the time of every search and insertion, and the number of the host's own mappings. */
enum { MAX_REGIONS = 16384 };

enum { READ_WRITE = ACCESS_READ | ACCESS_WRITE };

static void adopt_program(Heap *heap)
{
    const GArray *regions = heap->memory->regions;
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = &g_array_index(regions, Region, i);
        mappings_put(heap->mappings, &(Mapping){region->start, region->end, region->granted,
                                                .flags = MAPPING_LOADED | MAPPING_USED});
    }
    GuestAddr top = memory_main_stack_top(heap->memory);
    mappings_put(heap->mappings, &(Mapping){top - MEMORY_MAIN_STACK_SIZE, top, READ_WRITE,
                                            .flags = MAPPING_LAZY | MAPPING_USED});
}

Heap *heap_new(Memory *memory, GuestAddr start, bool flat_ram, uint64_t cap)
{
    Heap *heap = g_new0(Heap, 1);
    heap->memory = memory;
    heap->flat_ram = flat_ram;
    heap->start = heap->brk = page_ceiling(start);
    heap->mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    heap->files = (getpagesize() == GUEST_PAGE_SIZE ? host_mapper_new
                                                    : copy_mapper_new)(memory, heap->mappings);
    heap->cap = cap ?: (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 4 * 3;
    heap->meter = meter_new(memory->flat, memory->size + MEMORY_ROWS_SPAN);
    if (!flat_ram)
        adopt_program(heap);
    return heap;
}

void heap_free(Heap *heap)
{
    heap_store_files(heap, ANY_FILE);
    heap->files->free(heap->files);
    if (heap->watch.start)
        bus_unwatch(&heap->watch);
    g_array_unref(heap->mappings);
    g_free(heap->meter);
    g_free(heap);
}

void heap_archive(Heap *heap, Archive *archive)
{
    ARCHIVE(archive, heap->brk);
    ARCHIVE(archive, heap->file_bytes);
    ARCHIVE(archive, heap->barriers);
    archive_array(archive, heap->mappings);
}

void heap_use_program(Heap *heap, const Program *program)
{
    heap->program = program;
}

const GArray *heap_mappings(const Heap *heap)
{
    return heap->mappings;
}

static bool too_fragmented(const Heap *heap)
{
    return MAX(heap->mappings->len, heap->memory->regions->len) >= MAX_REGIONS;
}

static unsigned traits_of(const Heap *heap, const Mapping *mapping)
{
    unsigned traits = (mapping->flags & MAPPING_SEALED ? REGION_SEALED : 0) |
                      (mapping->flags & MAPPING_PAST_END ? REGION_PAST_END : 0) |
                      (mapping->flags & MAPPING_HOST_VIEW ? REGION_SHARED : 0);
    if (mapping->file && !heap->files->copies)
        traits |= REGION_FILE | (mapping->flags & MAPPING_SHARED ? REGION_SHARED : 0);
    return traits;
}

static bool set_regions(Heap *heap, const Mapping *mapping)
{
    uint64_t size = mapping_size(mapping);
    if (!mapping->file && heap->flat_ram)
        return memory_map(heap->memory, mapping->start, size, ACCESS_ALL);
    if (!mapping->file && !(mapping->flags & MAPPING_USED))
        return memory_reserve(heap->memory, mapping->start, size, 0);
    return memory_map_as(heap->memory, mapping->start, size, mapping->permissions,
                         traits_of(heap, mapping));
}

bool heap_install(Heap *heap, Mapping mapping)
{
    mapping.flags |= mapping.permissions ? MAPPING_USED : 0;
    mapping.owner = mapping.owner ?: heap->owner;
    if (!set_regions(heap, &mapping))
        return false;
    mappings_put(heap->mappings, &mapping);
    return true;
}

/* Flat RAM comes straight back, zeroed for its next owner. */
static void clear(Heap *heap, Range range)
{
    mappings_remove(heap->mappings, range);
    memory_unmap(heap->memory, range.start, range.end - range.start);
    if (heap->flat_ram)
        memory_reserve(heap->memory, range.start, range.end - range.start, ACCESS_ALL);
}

static void release(Heap *heap, Range range)
{
    for (Mapping piece; mappings_next(heap->mappings, &range, &piece);) {
        if (piece.flags & MAPPING_LOCKED)
            munlock(heap->memory->flat + piece.start, mapping_size(&piece));
        if (piece.file) {
            heap->files->detach(heap->files, &piece);
            heap->file_bytes -= mapping_size(&piece);
        }
        clear(heap, mapping_range(&piece));
    }
}

GuestAddr heap_find_room(const Heap *heap, uint64_t size)
{
    Range bounds = {page_ceiling(heap->brk), memory_program_end(heap->memory)};
    return mappings_find_room(heap->mappings, bounds, size);
}

GuestAddr heap_find_room_within(const Heap *heap, Range bounds, uint64_t size, uint64_t alignment)
{
    uint64_t padding = alignment - GUEST_PAGE_SIZE;
    bounds.end = MIN(bounds.end, memory_program_end(heap->memory));
    GuestAddr start = mappings_find_room(heap->mappings, bounds, size + padding);
    return start ? (start + padding) & -alignment : 0;
}

bool heap_is_free(const Heap *heap, Range range)
{
    bool in_program = heap->flat_ram && range.start < heap->start;
    return !in_program && range.start < range.end &&
           range.end <= memory_program_end(heap->memory) &&
           !mappings_overlap(heap->mappings, range);
}

bool heap_is_mapped(const Heap *heap, Range range)
{
    if (!memory_region_at(heap->memory, range.start))
        return false;
    return heap->flat_ram ? range.end <= memory_shared_start(heap->memory)
                          : mappings_cover(heap->mappings, range);
}

static bool may_map(const Heap *heap, const Mapping *mapping)
{
    return !too_fragmented(heap) &&
           heap_can_afford(heap, mapping_range(mapping), heap_charge(heap, mapping));
}

int heap_map(Heap *heap, Mapping mapping)
{
    if (!may_map(heap, &mapping))
        return -ENOMEM;
    release(heap, mapping_range(&mapping));
    if (heap->flat_ram) /* where the guest may have stored without asking */
        memory_zero(heap->memory, mapping.start, mapping_size(&mapping));
    return heap_install(heap, mapping) ? 0 : -ENOMEM;
}

/* Puts zeros that the guest cannot reach in a free range, for a mapping that is to come. */
static bool prepare(Heap *heap, Range range)
{
    if (!memory_map(heap->memory, range.start, range.end - range.start, 0))
        return false;
    memory_zero(heap->memory, range.start, range.end - range.start);
    return true;
}

int heap_map_file(Heap *heap, Mapping mapping, int fd)
{
    Range range = mapping_range(&mapping);
    if (!heap->watch.start) {
        heap->watch = (BusWatch){.start = heap->memory->flat, .size = heap->memory->size};
        bus_watch(&heap->watch);
    }
    int failure = heap->files->open(heap->files, &mapping, fd);
    if (failure || !may_map(heap, &mapping))
        return failure ?: -ENOMEM;

    heap_store_files(heap, fd);
    release(heap, range);
    failure = prepare(heap, range) ? heap->files->attach(heap->files, &mapping, fd) : -ENOMEM;
    if (failure) {
        clear(heap, range);
        return failure;
    }
    heap->file_bytes += mapping_size(&mapping);
    heap_install(heap, mapping);
    heap_load_range(heap, range, ANY_FILE);
    return 0;
}

GuestAddr heap_move_break(Heap *heap, GuestAddr wanted)
{
    if (wanted < heap->start || wanted > memory_program_end(heap->memory))
        return heap->brk;
    GuestAddr old_end = page_ceiling(heap->brk), new_end = page_ceiling(wanted);
    Mapping more = {old_end, new_end, .permissions = READ_WRITE};
    if (new_end <= old_end)
        release(heap, (Range){new_end, old_end});
    else if (!heap_is_free(heap, mapping_range(&more)) || !may_map(heap, &more) ||
             !heap_install(heap, more))
        return heap->brk;
    heap->brk = wanted;
    return wanted;
}

/* Whether unmapping the range would leave one more piece than there was. */
static bool makes_hole(const Heap *heap, Range range)
{
    return mappings_overlap(heap->mappings, (Range){range.start - 1, range.start}) &&
           mappings_overlap(heap->mappings, (Range){range.end, range.end + 1});
}

int heap_unmap(Heap *heap, Range range)
{
    if (too_fragmented(heap) && makes_hole(heap, range))
        return -ENOMEM;
    release(heap, range);
    return 0;
}

static int check_protection(const Heap *heap, Range range, unsigned permissions)
{
    uint64_t charge = 0;
    Range rest = range;
    for (Mapping piece; mappings_next(heap->mappings, &rest, &piece);) {
        if (piece.flags & MAPPING_SEALED && permissions & ACCESS_WRITE)
            return -EACCES;
        piece.permissions = permissions;
        charge += heap_charge(heap, &piece);
    }
    return heap_can_afford(heap, range, charge) ? 0 : -ENOMEM;
}

int heap_protect(Heap *heap, Range range, unsigned permissions)
{
    if (too_fragmented(heap) || !heap_is_mapped(heap, range))
        return -ENOMEM;
    int failure = check_protection(heap, range, permissions);
    for (Mapping piece; !failure && mappings_next(heap->mappings, &range, &piece);) {
        piece.permissions = permissions;
        failure = heap_install(heap, piece) ? 0 : -ENOMEM;
    }
    return failure;
}

bool heap_find_whole(const Heap *heap, Range range, Mapping *whole)
{
    enum { UNSEEN = MAPPING_USED | MAPPING_PAST_END };
    if (!mappings_cover(heap->mappings, range) || !mappings_next(heap->mappings, &range, whole))
        return false;
    for (Mapping piece; mappings_next(heap->mappings, &range, &piece);) {
        if (piece.permissions != whole->permissions || (piece.flags ^ whole->flags) & ~UNSEEN ||
            piece.file != whole->file || (piece.file && piece.shift != whole->shift))
            return false;
        whole->end = piece.end;
        whole->flags |= piece.flags & MAPPING_USED;
    }
    whole->flags &= ~MAPPING_PAST_END;
    return true;
}

/* `fresh` is the part of `to` that is not yet mapped. */
static int move_contents(Heap *heap, const Mapping *from, const Mapping *to, Range fresh)
{
    if (!to->file && !(to->flags & MAPPING_USED))
        return 0;
    if (!prepare(heap, fresh))
        return -ENOMEM;
    if (to->file)
        return heap->files->move(heap->files, from, to);
    if (to->start != from->start)
        memory_move(heap->memory, to->start, from->start, mapping_size(from));
    return 0;
}

int heap_remap(Heap *heap, const Mapping *whole, Range to)
{
    Mapping moved = {to.start,     to.end,      whole->permissions,
                     whole->flags, whole->file, whole->shift + whole->start - to.start,
                     whole->owner};
    moved.flags &= ~MAPPING_LOADED;
    if (too_fragmented(heap) ||
        !heap_can_afford(heap, mapping_range(whole), heap_charge(heap, &moved)))
        return -ENOMEM;

    bool stays = to.start == whole->start;
    Range fresh = {stays ? whole->end : to.start, to.end};
    int failure = move_contents(heap, whole, &moved, fresh);
    if (failure) {
        clear(heap, fresh);
        return failure;
    }
    if (moved.flags & MAPPING_LOCKED) {
        munlock(heap->memory->flat + whole->start, mapping_size(whole));
        mlock(heap->memory->flat + to.start, mapping_size(&moved));
    }
    if (!stays)
        clear(heap, mapping_range(whole));
    heap->file_bytes += moved.file ? mapping_size(&moved) - mapping_size(whole) : 0;
    heap_install(heap, moved);
    heap_load_range(heap, to, ANY_FILE);
    return 0;
}
