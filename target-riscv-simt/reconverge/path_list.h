/* Simty's sorted list of paths: highest rank first, then lowest PC. It holds the waiting paths, and
 * the active one only between a step and the next election. */
#pragma once

#include "target-riscv-simt/reconverge/mechanisms.h"

typedef struct {
    Path path;
    int64_t rank;
} RankedPath;

typedef struct {
    unsigned count;
    RankedPath entries[MAX_LANES]; /* the first path is last, where it is cheap to add and take */
} PathList;

static inline bool path_precedes(const RankedPath *a, Path b, int64_t b_rank)
{
    return a->rank != b_rank ? a->rank > b_rank : a->path.pc < b.pc;
}

static inline void ranked_path_copy(RankedPath *to, const RankedPath *from)
{
    to->path.pc = from->path.pc;
    to->path.lanes = from->path.lanes;
    to->rank = from->rank;
}

static inline void path_list_insert(PathList *list, Path path, int64_t rank)
{
    RankedPath *slot = &list->entries[list->count++];
    for (; slot > list->entries && path_precedes(slot - 1, path, rank); slot--)
        ranked_path_copy(slot, slot - 1);
    *slot = (RankedPath){path, rank};
}

/* Makes the first path the active one. It may run up to the nearest waiting PC on either side. */
static inline void path_list_elect(PathList *list, Schedule *schedule)
{
    schedule->paths = list->count;
    schedule->active = list->count ? path_read(&list->entries[--list->count].path) : (Path){0, 0};

    /* Distances are measured upwards from the active PC, and wrap around. So the smallest gives the
     * nearest PC above, which is the limit, and the largest the nearest below, which is the
     * floor. */
    GuestAddr from = schedule->active.pc + 1, nearest = UINT64_MAX - from, furthest = -from;
    for (unsigned i = 0; i < list->count; i++) {
        nearest = MIN(nearest, list->entries[i].path.pc - from);
        furthest = MAX(furthest, list->entries[i].path.pc - from);
    }
    schedule->floor = from + furthest;
    schedule->limit = from + nearest;
}

static inline void path_list_copy(const PathList *list, Path *paths)
{
    for (unsigned i = list->count; i > 0; i--)
        *paths++ = list->entries[i - 1].path;
}
