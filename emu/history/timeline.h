/* Snapshots of guarded memory, in the order of time. Memory stands at one of them, but for the
 * guard's changes; the others exist as the deltas between neighbours. */
#pragma once

#include "emu/history/guard.h"

typedef struct {
    uint64_t time; /* no two have the same */
    uint64_t journal_position;
    bool pinned;  /* running on from the one before would not lead here */
    Delta *delta; /* between the one before and this */
} Snapshot;

typedef struct {
    Guard *guard;
    GArray *snapshots; /* of Snapshot */
    guint at;
    size_t size; /* in bytes of the host's */
} Timeline;

void timeline_init(Timeline *timeline, Guard *guard);
void timeline_clear(Timeline *timeline);

static inline guint timeline_length(const Timeline *timeline)
{
    return timeline->snapshots->len;
}

static inline Snapshot *timeline_snapshot(const Timeline *timeline, guint index)
{
    return &g_array_index(timeline->snapshots, Snapshot, index);
}

/* The last snapshot that is not later than `time`, else the first. */
guint timeline_find(const Timeline *timeline, uint64_t time);

/* Puts memory as it is now after the snapshot that it stood at, or in its place at equal times. */
void timeline_add(Timeline *timeline, Snapshot snapshot);

/* Drops the guard's changes. */
void timeline_go_to(Timeline *timeline, guint index);

/* Removes the snapshot that will be missed least, if the gap that it leaves is at most `sparseness`
 * times its distance from the one that memory stands at. */
bool timeline_thin(Timeline *timeline, double sparseness);

/* These forget `count` snapshots at one end. */
void timeline_drop_first(Timeline *timeline, guint count);
void timeline_drop_last(Timeline *timeline, guint count);
