/* The heap above the program break. It is thread-safe, and no slower for holding many chunks. */
#pragma once

#include "runtime.h"

enum { HEAP_ALIGNMENT = 16 };

/* What stands before every block that malloc hands out. */
typedef struct {
    size_t before; /* the size of the chunk below, or 0; if CHUNK_MAPPED, of the mapping below */
    size_t tag;    /* this chunk's size, header included, and the flags */
} Chunk;

enum { CHUNK_USED = 1, CHUNK_MAPPED = 2, CHUNK_FLAGS = CHUNK_USED | CHUNK_MAPPED };

static inline size_t chunk_size(const Chunk *chunk)
{
    return chunk->tag & ~(size_t)CHUNK_FLAGS;
}

/* `size` + `alignment` must be well below SIZE_MAX. Gives NULL when memory has run out. */
Chunk *__simt_heap_allocate(size_t size, size_t alignment);

/* Makes a chunk hold `size` bytes without moving it, if there is room. */
bool __simt_heap_resize(Chunk *chunk, size_t size);

/* False if the chunk is plainly not one in use. */
bool __simt_heap_release(Chunk *chunk);

/* The bytes in all chunks, and in the free ones. */
void __simt_heap_measure(size_t *total, size_t *unused);
