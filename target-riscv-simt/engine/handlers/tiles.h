/* Finds or opens the tile for a crowded access, and closes the tiles that other accesses touch.
 * tile_cache.h explains tiles. */
#pragma once

#include "target-riscv-simt/engine/handlers/patterns.h"

enum {
    /* An operation opens tiles only while they pay. Op.countdown holds its credit: opening a tile
     * costs TILE_PRICE, and each access to that tile, by any operation, earns 1 back. */
    TILE_PRICE = 6,
    MAX_TILE_CREDIT = 64,
};

ALWAYS_INLINE GuestAddr offset_in_tile(const Op *op, Cpu *cpu, const Tile *tile)
{
    size_t first = lanes_first(active_lanes(cpu));
    return address_in(op, cpu, first) - (tile->origin + tile->spacing.offsets[first]);
}

/* Whether the access is one row of the tile. */
SHARED_STEP bool is_in_tile(const Op *op, Cpu *cpu, const Tile *tile, AccessType access)
{
    const int64_t *offsets = tile->spacing.offsets;
    xreg base = first_base(op, cpu) - (xreg)offsets[lanes_first(active_lanes(cpu))];
    return tile->size == access.size && tile->permissions & access.permission &&
           !(active_lanes(cpu) & ~tile->spacing.lanes) &&
           !(offset_in_tile(op, cpu, tile) & ~(GuestAddr)(STRIP_BYTES - access.size)) &&
           IN_ACTIVE_LANES(cpu, lane, WORD, base_in(op, cpu, lane) - (xreg)offsets[lane] == base);
}

/* Strips are aligned as far as they can be, so that neighbouring accesses share them. */
OUT_OF_LINE Tile *open_tile(const Op *op, Cpu *cpu, Budget budget, AccessType access)
{
    LaneMask lanes = active_lanes(cpu);
    GuestAddr size = core_of(cpu)->memory_size, last = address_in(op, cpu, lanes_last(lanes));
    if (lanes & LANES_WHERE(lane, WORD, address_in(op, cpu, lane) >= size))
        return NULL;
    Spacing spacing;
    spacing.lanes = lanes;
    FOR_ALL_LANES (lane)
        spacing.offsets[lane] = (int64_t)(address_in(op, cpu, lane) - last);
    FOR_EACH_LANE (lane, ALL_LANES & ~lanes)
        spacing.offsets[lane] = 0;
    vector_unit_release();
    tile_cache_make_room(&core_of(cpu)->tiles, budget);
    return tile_cache_open(&core_of(cpu)->tiles, last & ~(GuestAddr)(STRIP_BYTES - access.size),
                           &spacing, access.size, access.permission);
}

static Tile *find_tile(Op *op, Cpu *cpu, Budget budget)
{
    TileCache *cache = &core_of(cpu)->tiles;
    AccessType access = find_access(op->opcode)->access;
    FOR_EACH_TILE (tile, cache, cache->open) {
        if (is_in_tile(op, cpu, tile, access))
            return tile;
    }
    if (op->countdown < TILE_PRICE)
        return NULL;
    op->countdown -= TILE_PRICE;
    Tile *tile = open_tile(op, cpu, budget, access);
    if (tile)
        tile->credit = &op->countdown;
    return tile;
}

ALWAYS_INLINE Tile *last_tile(const Op *op, const Cpu *cpu)
{
    return &core_of(cpu)->tiles.tiles[op->tile];
}

/* For a crowded access that is not in its last tile. */
OUT_OF_LINE Budget change_tile(OP_PARAMS)
{
    last_tile(op, cpu)->was_left = true;
    Tile *tile = find_tile(op, cpu, budget);
    if (!tile)
        return give_up_tiles(OP_ARGS);
    op->tile = (uint8_t)(tile - core_of(cpu)->tiles.tiles);
    return op->run(OP_ARGS);
}

/* The row of the operation's tile, or NULL if the access is not there. */
ALWAYS_INLINE uint8_t *tile_row(const Op *op, Cpu *cpu, AccessType access)
{
    Tile *tile = last_tile(op, cpu);
    if (unlikely(!is_in_tile(op, cpu, tile, access)))
        return NULL;
    return tile->rows + offset_in_tile(op, cpu, tile) * LANES;
}

ALWAYS_INLINE Budget finish_in_tile(OP_PARAMS, AccessType access)
{
    Tile *tile = last_tile(op, cpu);
    tile->age = budget;
    if (access.permission == MAY_WRITE)
        core_of(cpu)->tiles.written |= 1u << op->tile;
    *tile->credit += *tile->credit < MAX_TILE_CREDIT;
    return run_next(OP_ARGS);
}

/* The tiles that a store would make stale, or that hold newer bytes than a load would find. */
ALWAYS_INLINE unsigned tiles_at_risk(const Cpu *cpu, unsigned permission)
{
    return permission == MAY_WRITE ? core_of(cpu)->tiles.open : core_of(cpu)->tiles.written;
}

/* Whether an access that bypasses the tiles must first be checked against them. The operation and
 * the budget together identify one execution, so each is checked only once. */
ALWAYS_INLINE bool must_check_tiles(OP_PARAMS, unsigned permission)
{
    return LANES > 1 && unlikely(tiles_at_risk(cpu, permission)) &&
           (core_of(cpu)->tiles_checked_for != op || core_of(cpu)->tiles_checked_at != budget);
}

OUT_OF_LINE void close_if_touched(const Op *op, Cpu *cpu, Tile *tile, LaneMask lanes)
{
    vector_unit_release();
    FOR_EACH_LANE (lane, lanes) {
        if (tile_holds(tile, address_in(op, cpu, lane), op->size)) {
            tile_cache_close(&core_of(cpu)->tiles, tile);
            return;
        }
    }
}

/* The lanes whose access lies between the tile's first strip and its last. */
ALWAYS_INLINE LaneMask lanes_near(const Op *op, Cpu *cpu, const Tile *tile, bool is_uniform)
{
    xreg low = (xreg)tile->low - (op->size - 1), span = (xreg)tile->high - low;
    unsigned first = lanes_first(active_lanes(cpu));
    if (is_uniform)
        return address_in(op, cpu, first) - low < span ? lane_bit(first) : 0;
    return active_lanes(cpu) & LANES_WHERE(lane, WORD, address_in(op, cpu, lane) - low < span);
}

OUT_OF_LINE Budget close_touched_tiles(OP_PARAMS, unsigned permission)
{
    bool is_uniform = bases_are_equal(op, cpu);
    FOR_EACH_TILE (tile, &core_of(cpu)->tiles, tiles_at_risk(cpu, permission)) {
        LaneMask near = lanes_near(op, cpu, tile, is_uniform);
        if (near)
            close_if_touched(op, cpu, tile, near);
    }
    core_of(cpu)->tiles_checked_for = op;
    core_of(cpu)->tiles_checked_at = budget;
    return op->run(OP_ARGS);
}
