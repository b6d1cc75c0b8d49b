/* The table of what a guest has mapped: an array of Mapping, sorted and disjoint. Memory's regions
 * say what an access may do; this says what stands behind them. */
#pragma once

#include "emu/memory/memory.h"

typedef struct {
    GuestAddr start, end;
} Range;

enum {
    MAPPING_SHARED = 1 << 0,
    MAPPING_SEALED = 1 << 1,    /* shared, of a file that was not opened for writing */
    MAPPING_LOADED = 1 << 2,    /* a part of the program */
    MAPPING_LAZY = 1 << 3,      /* counts towards the cap only as it is touched */
    MAPPING_LOCKED = 1 << 4,    /* by mlock */
    MAPPING_USED = 1 << 5,      /* has been accessible, so it may hold something */
    MAPPING_PAST_END = 1 << 6,  /* of its file */
    MAPPING_HOST_VIEW = 1 << 7, /* a host that embeds the machine maps these pages too */
    MAPPING_STEADY = 1 << 8,    /* of a file that will not change, so calls need not look at it */
};

typedef struct {
    GuestAddr start, end;
    unsigned permissions, flags;
    uint64_t file;  /* a FileMapper's number for it; 0 for anonymous memory */
    uint64_t shift; /* from an address to its offset in the file */
    uint64_t owner; /* see heap_set_owner */
} Mapping;

static inline uint64_t mapping_size(const Mapping *mapping)
{
    return mapping->end - mapping->start;
}

static inline Range mapping_range(const Mapping *mapping)
{
    return (Range){mapping->start, mapping->end};
}

static inline Mapping *mappings_at(const GArray *table, guint index)
{
    return &g_array_index(table, Mapping, index);
}

/* The index of the first mapping that ends above `address`. */
guint mappings_search(const GArray *table, GuestAddr address);

/* Copies to *piece the first mapping in *rest, cut to that range, and moves the range's start past
 * it. False if there is none. The table may change between calls. */
bool mappings_next(const GArray *table, Range *rest, Mapping *piece);

bool mappings_overlap(const GArray *table, Range range);
bool mappings_cover(const GArray *table, Range range);

/* The highest free range of `size` bytes within `bounds`, or 0. */
GuestAddr mappings_find_room(const GArray *table, Range bounds, uint64_t size);

/* Replaces whatever was in the mapping's range. Neighbours that are alike are joined. */
void mappings_put(GArray *table, const Mapping *mapping);
void mappings_remove(GArray *table, Range range);
