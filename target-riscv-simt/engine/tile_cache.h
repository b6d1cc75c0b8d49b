/* A write-back cache for lanes whose addresses lie a multiple of some large power of two apart, as
 * the rows of a matrix often do. They compete for one set of the host's cache, so that every lane
 * misses every time. A tile holds a strip of each lane's memory, transposed: what a warp accesses
 * at once is one row of it.
 *
 * Tiles never overlap, and are open only while the engine's handlers run. A host thread that shares
 * memory with others has none, since it would read ahead of its address dependencies. */
#pragma once

#include "emu/cpu/types.h"
#include "target-riscv-simt/engine/transpose.h"

enum { TILE_COUNT = 8 };

/* Lanes this far apart use only an eighth of the sets of a usual L1 cache. */
enum { CROWDING_STRIDE = 512 };

/* Whether tiles pay when `count` of the active lanes lie a multiple of that from another. */
static inline bool is_a_crowd(unsigned count, unsigned active)
{
    enum { LEAST_CROWD = 12 };
    return count >= LEAST_CROWD && 4 * count >= 3 * active;
}

/* The distances between the addresses of a warp's lanes. */
typedef struct {
    LaneMask lanes;
    int64_t offsets[MAX_LANES]; /* by lane; 0 for those that are off */
} Spacing;

typedef struct {
    GuestAddr origin;     /* adding a lane's offset gives the start of its strip */
    unsigned size;        /* of an element; 0 if the tile is closed */
    unsigned permissions; /* that all the strips have */
    int64_t age;          /* the budget at its last use */
    uint8_t *credit;      /* of the operation that opened it */
    bool was_left;        /* an operation has moved on from it to another tile */
    GuestAddr low, high;  /* all the strips lie between these */
    Spacing spacing;
    /* These follow from the spacing, which the next use of the tile mostly shares. */
    unsigned count;
    int64_t sorted[MAX_LANES], least_gap;
    /* Element e of a lane's strip is unit e * width + lane. */
    _Alignas(64) uint8_t rows[STRIP_BYTES * MAX_LANES];
} Tile;

typedef struct {
    unsigned open, written; /* a bit for each tile */
    unsigned width;         /* lanes in a row */
    const Engine *engine;   /* whose memory is cached */
    Tile *tiles;            /* NULL until tile_cache_prepare */
} TileCache;

#define FOR_EACH_TILE(tile, cache, set)                                                            \
    FOR_EACH_LANE (tile##_index, set)                                                              \
        for (Tile *tile = &(cache)->tiles[tile##_index]; tile; (tile) = NULL)

/* Allocates the tiles on first use, since most programs need none. */
void tile_cache_prepare(TileCache *cache);
void tile_cache_clear(TileCache *cache);

/* Closes a tile if all are open, or if one seems done with. */
void tile_cache_make_room(TileCache *cache, int64_t budget);

/* Call tile_cache_make_room first. Returns NULL if the strips would overlap each other, or lack one
 * of the `permissions`. */
Tile *tile_cache_open(TileCache *cache, GuestAddr origin, const Spacing *spacing, unsigned size,
                      unsigned permissions);

/* Whether a strip holds any of these bytes. */
bool tile_holds(const Tile *tile, GuestAddr address, unsigned size);

void tile_cache_close(TileCache *cache, Tile *tile);
void tile_cache_close_all(TileCache *cache);
