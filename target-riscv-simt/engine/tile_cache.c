/* Opens tiles, keeps them from overlapping, and writes them back. tile_cache.h explains them. */
#include "target-riscv-simt/engine/tile_cache.h"

#include <string.h>

#include "target-riscv-simt/engine/engine.h"

void tile_cache_prepare(TileCache *cache)
{
    if (!cache->tiles)
        cache->tiles = g_aligned_alloc0(TILE_COUNT, sizeof(Tile), _Alignof(Tile));
}

void tile_cache_clear(TileCache *cache)
{
    g_aligned_free(cache->tiles);
}

static unsigned bit_of(const TileCache *cache, const Tile *tile)
{
    return 1u << (tile - cache->tiles);
}

/* ---- Where strips lie ---- */

static bool spacings_are_equal(const TileCache *cache, const Spacing *a, const Spacing *b)
{
    return a->lanes == b->lanes &&
           !memcmp(a->offsets, b->offsets, cache->width * sizeof *a->offsets);
}

/* Lanes mostly ascend, as in an array, or descend, as threads' stacks do. */
static void sort_offsets(Tile *tile)
{
    const int64_t *offsets = tile->spacing.offsets;
    LaneMask lanes = tile->spacing.lanes;
    bool descends = offsets[lanes_first(lanes)] > offsets[lanes_last(lanes)];
    for (tile->count = 0; lanes; tile->count++) {
        unsigned lane = descends ? lanes_last(lanes) : lanes_first(lanes);
        lanes &= ~lane_bit(lane);
        int64_t *slot = &tile->sorted[tile->count];
        for (; slot > tile->sorted && slot[-1] > offsets[lane]; slot--)
            *slot = slot[-1];
        *slot = offsets[lane];
    }
}

static void set_spacing(const TileCache *cache, Tile *tile, const Spacing *spacing)
{
    if (spacings_are_equal(cache, &tile->spacing, spacing))
        return;
    tile->spacing.lanes = spacing->lanes;
    memcpy(tile->spacing.offsets, spacing->offsets, cache->width * sizeof *spacing->offsets);
    sort_offsets(tile);
    tile->least_gap = INT64_MAX;
    for (unsigned i = 1; i < tile->count; i++)
        tile->least_gap = MIN(tile->least_gap, tile->sorted[i] - tile->sorted[i - 1]);
}

/* A copy of a shared mapping would miss the stores that come by way of another address. */
static unsigned common_permissions(const Memory *memory, const Tile *tile)
{
    unsigned permissions = ACCESS_ALL;
    for (unsigned i = 0; i < tile->count; i++) {
        GuestAddr start = tile->origin + tile->sorted[i];
        const Region *region = memory_region_at(memory, start);
        if (!region || region->end - start < STRIP_BYTES || region->traits & REGION_SHARED)
            return 0;
        permissions &= region->permissions;
        if (tile->high <= region->end)
            break;
    }
    return permissions;
}

bool tile_holds(const Tile *tile, GuestAddr address, unsigned size)
{
    if (address >= tile->high || address + size <= tile->low)
        return false;
    int64_t first = (int64_t)(address - tile->origin), end = first + size;
    const int64_t *start = tile->sorted;
    for (unsigned count = tile->count; count > 1; count -= count / 2)
        start += start[count / 2] < end ? count / 2 : 0;
    return first < *start + STRIP_BYTES;
}

static bool overlap(const TileCache *cache, const Tile *a, const Tile *b)
{
    if (a->high <= b->low || b->high <= a->low)
        return false;
    int64_t shift = (int64_t)(a->origin - b->origin);
    if (ABS(shift) <= a->least_gap - STRIP_BYTES &&
        spacings_are_equal(cache, &a->spacing, &b->spacing))
        return ABS(shift) < STRIP_BYTES;
    for (unsigned i = 0, j = 0; i < a->count && j < b->count;) {
        int64_t distance = shift + a->sorted[i] - b->sorted[j];
        if (ABS(distance) < STRIP_BYTES)
            return true;
        i += distance < 0;
        j += distance > 0;
    }
    return false;
}

/* ---- Opening and closing ---- */

static void copy_strips(const TileCache *cache, Tile *tile, Transposition *transpose)
{
    uint8_t spare[STRIP_BYTES] = {0}, *strips[MAX_LANES],
            *origin = cache->engine->memory->flat + tile->origin;
    for (unsigned lane = 0; lane < cache->width; lane++)
        strips[lane] = origin + tile->spacing.offsets[lane];
    FOR_EACH_LANE (lane, lanes_below(cache->width) & ~tile->spacing.lanes)
        strips[lane] = spare;
    transpose(tile->rows, strips, cache->width, tile->size);
}

/* Nothing else has changed the strips since they were read, so all their elements can go back. */
void tile_cache_close(TileCache *cache, Tile *tile)
{
    if (cache->written & bit_of(cache, tile))
        copy_strips(cache, tile, transpose_to_strips);
    tile->size = 0;
    cache->open &= ~bit_of(cache, tile);
    cache->written &= cache->open;
}

void tile_cache_close_all(TileCache *cache)
{
    FOR_EACH_TILE (tile, cache, cache->open)
        tile_cache_close(cache, tile);
}

/* It also closes tiles that their operations have left, since fewer open tiles fit the host's cache
 * better. */
void tile_cache_make_room(TileCache *cache, int64_t budget)
{
    enum { PATIENCE = 48 }; /* in instructions: other operations may be a step or two behind */
    Tile *oldest = NULL;
    FOR_EACH_TILE (tile, cache, cache->open) {
        if (tile->was_left && tile->age - budget > PATIENCE)
            tile_cache_close(cache, tile);
        oldest = !oldest || tile->age > oldest->age ? tile : oldest;
    }
    if (oldest && cache->open == lanes_below(TILE_COUNT))
        tile_cache_close(cache, oldest);
}

Tile *tile_cache_open(TileCache *cache, GuestAddr origin, const Spacing *spacing, unsigned size,
                      unsigned permissions)
{
    Tile *tile = &cache->tiles[lanes_first(~cache->open)];
    set_spacing(cache, tile, spacing);
    tile->origin = origin;
    tile->low = origin + tile->sorted[0];
    tile->high = origin + tile->sorted[tile->count - 1] + STRIP_BYTES;
    tile->permissions = common_permissions(cache->engine->memory, tile);
    if (tile->least_gap < STRIP_BYTES || ((permissions | ACCESS_READ) & ~tile->permissions))
        return NULL;
    FOR_EACH_TILE (other, cache, cache->open) {
        if (overlap(cache, tile, other))
            tile_cache_close(cache, other);
    }
    tile->size = size;
    tile->was_left = false;
    cache->open |= bit_of(cache, tile);
    copy_strips(cache, tile, transpose_to_rows);
    return tile;
}
