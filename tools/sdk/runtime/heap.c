/* Chunks lie end to end, and know their neighbours by size; no two free ones are adjacent. Free
 * chunks are listed in bins by size, and a bitmap finds the next bin that holds any. picolibc's own
 * allocator walks one list, which makes the frees of a large launch quadratic. */
#include "heap.h"
#include "lock.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct FreeChunk {
    Chunk header;
    struct FreeChunk *next, **link; /* `link` is what points at this chunk */
} FreeChunk;

enum {
    MIN_CHUNK = sizeof(FreeChunk),
    GROWTH = 256 * 1024,
    STEP_BITS = 3, /* each power of two is divided among 2^STEP_BITS bins */
    WORD_BITS = sizeof(long) * CHAR_BIT,
    BINS = WORD_BITS << STEP_BITS,
};

static struct {
    bool in_use;  /* by the holder of the lock */
    Chunk *floor; /* the chunks below this have been abandoned */
    char *limit;  /* where the memory that sbrk last gave ends */
    Chunk *fence; /* the used, empty chunk that ends that memory */
    size_t size;  /* of all chunks together */
    unsigned long occupied[BINS / WORD_BITS];
    FreeChunk *bins[BINS];
} heap;

static Lock heap_lock STATIC_LOCK;

/* A launch that the host dropped may have left the chunks half changed. The heap then starts afresh
 * above them: their blocks stay usable, but are never handed out again. */
static void lock_heap(void)
{
    __simt_lock(&heap_lock);
    if (heap.in_use) {
        memset(&heap, 0, sizeof heap);
        heap.floor = sbrk(0);
    }
    heap.in_use = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static void unlock_heap(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    heap.in_use = false;
    __simt_unlock(&heap_lock);
}

static Chunk *chunk_at(void *base, ptrdiff_t offset)
{
    return (Chunk *)((char *)base + offset);
}

static Chunk *chunk_above(Chunk *chunk)
{
    return chunk_at(chunk, chunk_size(chunk));
}

static bool is_free(const Chunk *chunk)
{
    return !(chunk->tag & CHUNK_USED);
}

static void set_chunk(Chunk *chunk, size_t size, size_t flags)
{
    chunk->tag = size | flags;
    chunk_above(chunk)->before = size;
}

static size_t chunk_size_for(size_t payload)
{
    size_t size = align_up(payload + sizeof(Chunk), HEAP_ALIGNMENT);

    return size < MIN_CHUNK ? MIN_CHUNK : size;
}

/* ---- Bins ---- */

/* The size as a tiny floating-point number: an exponent, then STEP_BITS of fraction. */
static unsigned bin_of(size_t size)
{
    size_t units = size / HEAP_ALIGNMENT;
    unsigned exponent = 0;

    for (; units >= 2 << STEP_BITS; units >>= 1)
        exponent++;
    return (exponent << STEP_BITS) + units;
}

static void bin_insert(Chunk *chunk)
{
    FreeChunk *entry = (FreeChunk *)chunk;
    unsigned bin = bin_of(chunk_size(chunk));

    entry->link = &heap.bins[bin];
    entry->next = heap.bins[bin];
    if (entry->next)
        entry->next->link = &entry->next;
    heap.bins[bin] = entry;
    heap.occupied[bin / WORD_BITS] |= 1ul << bin % WORD_BITS;
}

static void bin_remove(Chunk *chunk)
{
    FreeChunk *entry = (FreeChunk *)chunk;
    unsigned bin = bin_of(chunk_size(chunk));

    *entry->link = entry->next;
    if (entry->next)
        entry->next->link = entry->link;
    if (!heap.bins[bin])
        heap.occupied[bin / WORD_BITS] &= ~(1ul << bin % WORD_BITS);
}

/* A free chunk of at least `size` bytes: the first of its own bin, or any of a higher one. */
static Chunk *find_free(size_t size)
{
    unsigned bin = bin_of(size);

    if (heap.bins[bin] && chunk_size(&heap.bins[bin]->header) >= size)
        return &heap.bins[bin]->header;

    for (bin++; bin < BINS; bin = (bin / WORD_BITS + 1) * WORD_BITS) {
        unsigned long candidates = heap.occupied[bin / WORD_BITS] >> bin % WORD_BITS;

        if (candidates)
            return &heap.bins[bin + __builtin_ctzl(candidates)]->header;
    }
    return NULL;
}

/* ---- Splitting and joining ---- */

/* Frees a used chunk, and returns the free chunk that it has become part of. */
static Chunk *release(Chunk *chunk)
{
    size_t size = chunk_size(chunk);
    Chunk *above = chunk_above(chunk), *below = chunk_at(chunk, -chunk->before);
    bool join_below = below != chunk && is_free(below);

    chunk->tag = size; /* even if it ends up inside another, so that a second free is caught */
    if (is_free(above)) {
        bin_remove(above);
        size += chunk_size(above);
    }
    if (join_below) {
        bin_remove(below);
        size += chunk_size(below);
        chunk = below;
    }
    set_chunk(chunk, size, 0);
    bin_insert(chunk);
    return chunk;
}

/* Cuts a used chunk into two used ones, and returns the upper. */
static Chunk *split(Chunk *chunk, size_t lower_size)
{
    Chunk *upper = chunk_at(chunk, lower_size);

    set_chunk(upper, chunk_size(chunk) - lower_size, CHUNK_USED);
    set_chunk(chunk, lower_size, CHUNK_USED);
    return upper;
}

static void trim_end(Chunk *chunk, size_t size)
{
    if (chunk_size(chunk) - size >= MIN_CHUNK)
        release(split(chunk, size));
}

/* Gives back up to `alignment` + MIN_CHUNK bytes. */
static Chunk *trim_start(Chunk *chunk, size_t alignment)
{
    uintptr_t payload = (uintptr_t)(chunk + 1);

    if ((payload & (alignment - 1)) == 0)
        return chunk;

    Chunk *aligned = split(chunk, align_up(payload + MIN_CHUNK, alignment) - payload);
    release(chunk);
    return aligned;
}

/* ---- Growing ---- */

/* The highest place for a header at or below `address` that aligns the block after it. */
static Chunk *header_below(char *address)
{
    return (Chunk *)((uintptr_t)(address + sizeof(Chunk)) & -(uintptr_t)HEAP_ALIGNMENT) - 1;
}

/* Adds a free chunk of at least `size` bytes. */
static Chunk *grow(size_t size)
{
    size_t amount = align_up(size + 4 * HEAP_ALIGNMENT, GROWTH);
    char *start = amount <= PTRDIFF_MAX ? sbrk(amount) : (char *)-1;
    Chunk *chunk = heap.fence;

    if (start == (char *)-1)
        return NULL;
    if (start != heap.limit) { /* the first time, or the program has called sbrk itself */
        chunk = header_below(start + HEAP_ALIGNMENT - 1);
        chunk->before = 0;
    }
    heap.limit = start + amount;
    heap.fence = header_below(heap.limit - sizeof(Chunk));
    heap.fence->tag = CHUNK_USED;
    set_chunk(chunk, (char *)heap.fence - (char *)chunk, CHUNK_USED);
    heap.size += chunk_size(chunk);
    return release(chunk);
}

/* ---- The interface ---- */

Chunk *__simt_heap_allocate(size_t size, size_t alignment)
{
    size_t wanted = chunk_size_for(size);
    size_t padded = wanted + (alignment > HEAP_ALIGNMENT ? alignment + MIN_CHUNK : 0);

    lock_heap();
    Chunk *chunk = find_free(padded) ?: grow(padded);
    if (chunk) {
        bin_remove(chunk);
        chunk->tag |= CHUNK_USED;
        chunk = trim_start(chunk, alignment);
        trim_end(chunk, wanted);
    }
    unlock_heap();
    return chunk;
}

bool __simt_heap_resize(Chunk *chunk, size_t size)
{
    size_t wanted = chunk_size_for(size);

    lock_heap();
    Chunk *above = chunk_above(chunk);
    size_t room =
        chunk < heap.floor ? 0 : chunk_size(chunk) + (is_free(above) ? chunk_size(above) : 0);
    if (wanted <= room) {
        if (is_free(above))
            bin_remove(above);
        set_chunk(chunk, room, CHUNK_USED);
        trim_end(chunk, wanted);
    }
    unlock_heap();
    return wanted <= room;
}

/* Checks the size before it follows it. */
static bool looks_used(Chunk *chunk)
{
    size_t size = chunk_size(chunk);

    return !is_free(chunk) && chunk < heap.fence && size >= MIN_CHUNK &&
           size <= (size_t)((char *)heap.fence - (char *)chunk) &&
           chunk_above(chunk)->before == size;
}

bool __simt_heap_release(Chunk *chunk)
{
    lock_heap();
    bool abandoned = chunk < heap.floor, valid = abandoned || looks_used(chunk);
    if (valid && !abandoned)
        release(chunk);
    unlock_heap();
    return valid;
}

void __simt_heap_measure(size_t *total, size_t *unused)
{
    lock_heap();
    *total = heap.size;
    *unused = 0;
    for (unsigned bin = 0; bin < BINS; bin++)
        for (FreeChunk *entry = heap.bins[bin]; entry; entry = entry->next)
            *unused += chunk_size(&entry->header);
    unlock_heap();
}
