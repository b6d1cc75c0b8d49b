/* Snapshots of guarded memory, in the order of time.
 *
 * One snapshot is current: memory equals it, apart from the changes that the guard has noted since.
 * The others are stored only as the deltas between neighbours. */
#pragma once

#include "emu/history/guard.h"

typedef struct {
    uint64_t time; /* no two have the same */
    uint64_t journal_position;
    /* A debugger made this state. A replay would not reach it, so it must be kept. */
    bool pinned;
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

/* Records memory as a new snapshot after the current one. If their times are equal, it replaces
 * that one. */
/* It fails, and changes nothing, if *interrupted is set meanwhile. */
bool timeline_add(Timeline *timeline, Snapshot snapshot, const volatile sig_atomic_t *interrupted);

/* Makes memory equal to a snapshot. The changes since the current one are lost. */
void timeline_go_to(Timeline *timeline, guint index);

/* Removes the snapshot that will be missed least, and returns whether there was one. The gap that
 * it leaves may be at most `sparseness` times its distance from the current snapshot. */
bool timeline_thin(Timeline *timeline, double sparseness);

/* These forget `count` snapshots at one end. */
void timeline_drop_first(Timeline *timeline, guint count);
void timeline_drop_last(Timeline *timeline, guint count);
