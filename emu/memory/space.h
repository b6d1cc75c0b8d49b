/* A large range of the host's addresses that never moves, of which parts are opened for use.
 *
 * As a rule all of it is reserved. But `ulimit -v` counts reservations, so under that limit a space
 * is sparse: it lies far from the host's other mappings, and only its open chunks are mapped. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SPACE_CHUNK = 256 << 10 };

typedef struct Space {
    uint8_t *start;
    size_t size;      /* whole chunks */
    uint8_t *is_open; /* for each chunk of a sparse space, else NULL */
    /* A guard sets the host's protection, to learn of every change. Nothing is closed meanwhile. */
    bool guarded;
    int protection; /* that chunks are opened with */
} Space;

static inline size_t chunk_floor(size_t offset)
{
    return offset & -(size_t)SPACE_CHUNK;
}

static inline size_t chunk_ceiling(size_t offset)
{
    return chunk_floor(offset + SPACE_CHUNK - 1);
}

static inline bool space_is_sparse(const Space *space)
{
    return space->is_open != NULL;
}

/* The process's limit on address space in bytes, or UINT64_MAX. */
uint64_t space_limit(void);

/* The part of that limit which guarded spaces leave for a history. */
uint64_t space_history_share(void);

/* Sets *error to say that the host has no room for `what`, and returns false. */
bool space_refuse(GError **error, const char *what);

Space *space_new(size_t size, GError **error);
void space_free(Space *space);

/* Makes a range usable. What was closed is zero. Fails if rvsimt itself would be left short. */
bool space_open(Space *space, size_t offset, size_t size);

/* Gives up the chunks that lie wholly in a range of zeros. */
void space_close(Space *space, size_t offset, size_t size);

/* Makes whole open pages show those of a MAP_SHARED mapping of the host's, and then zeros again. */
bool space_alias(Space *space, size_t offset, void *shared, size_t size);
bool space_end_alias(Space *space, size_t offset, size_t size);

/* For a guard: protects all that is open, or will be. It may be called in a signal handler. */
bool space_protect(Space *space, int protection);

/* Zeroes what is open of a range, and gives its whole pages back to the host. */
void space_zero(Space *space, size_t offset, size_t size);

/* See memory_move and memory_used_bytes. */
void space_move(Space *space, size_t to, size_t from, size_t size);
size_t space_used_bytes(const Space *space, size_t offset, size_t size);
