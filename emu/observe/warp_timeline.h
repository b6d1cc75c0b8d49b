/* A bounded piece of one warp's history, from shortly before it first diverged. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"

/* A run of neighbouring instructions that the same lanes issue. */
typedef struct {
    GuestAddr pc;
    LaneMask lanes, live;
    uint64_t length;
} Stretch;

typedef struct {
    uint64_t launch, warp; /* see Launch.count and warp_number */
    uint64_t skipped;      /* the warp's instructions before the first stretch */
    uint64_t idle_slots;   /* of its live lanes, in its whole life */
    GArray *stretches;
} WarpTimeline;

void warp_timeline_init(WarpTimeline *timeline);
void warp_timeline_clear(WarpTimeline *timeline);
void warp_timeline_record(WarpTimeline *timeline, const Stretch *stretch);

/* Leaves the more divergent of the two in `best`, or else the earlier, and empties `other`. */
void warp_timeline_keep_better(WarpTimeline *best, WarpTimeline *other);
