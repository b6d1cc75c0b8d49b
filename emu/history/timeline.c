#include "emu/history/timeline.h"

void timeline_init(Timeline *timeline, Guard *guard)
{
    *timeline =
        (Timeline){.guard = guard, .snapshots = g_array_new(FALSE, FALSE, sizeof(Snapshot))};
}

void timeline_clear(Timeline *timeline)
{
    timeline_drop_last(timeline, timeline_length(timeline));
    g_array_unref(timeline->snapshots);
}

guint timeline_find(const Timeline *timeline, uint64_t time)
{
    guint index = timeline->at;
    while (index + 1 < timeline_length(timeline) &&
           timeline_snapshot(timeline, index + 1)->time <= time)
        index++;
    while (index > 0 && timeline_snapshot(timeline, index)->time > time)
        index--;
    return index;
}

/* Deltas come and go through these two, which keep count of their size. */
static Delta *take_delta(Timeline *timeline, guint index)
{
    Delta *delta = timeline_snapshot(timeline, index)->delta;
    timeline->size -= delta_size(delta);
    return delta;
}

static void give_delta(Timeline *timeline, guint index, Delta *delta)
{
    timeline_snapshot(timeline, index)->delta = delta;
    timeline->size += delta_size(delta);
}

/* The snapshot must be neither the first nor the last. */
static void remove_snapshot(Timeline *timeline, guint index)
{
    Delta *before = take_delta(timeline, index), *after = take_delta(timeline, index + 1);
    bool is_past = index < timeline->at;
    give_delta(timeline, index + 1,
               is_past ? delta_join(after, before) : delta_join(before, after));
    g_array_remove_index(timeline->snapshots, index);
    timeline->at -= is_past;
}

static void replace_previous(Timeline *timeline)
{
    guint previous = timeline->at - 1;
    timeline_snapshot(timeline, timeline->at)->pinned |=
        timeline_snapshot(timeline, previous)->pinned;
    if (previous == 0)
        timeline_drop_first(timeline, 1);
    else
        remove_snapshot(timeline, previous);
}

bool timeline_add(Timeline *timeline, Snapshot snapshot, const volatile sig_atomic_t *interrupted)
{
    guint index = timeline_length(timeline) ? timeline->at + 1 : 0;
    Delta *undo = guard_take_changes(timeline->guard, interrupted);
    if (!undo)
        return false;
    if (index < timeline_length(timeline))
        give_delta(timeline, index, delta_join(delta_copy(undo), take_delta(timeline, index)));
    g_array_insert_val(timeline->snapshots, index, snapshot);
    give_delta(timeline, index, undo);
    timeline->at = index;
    if (index > 0 && timeline_snapshot(timeline, index - 1)->time == snapshot.time)
        replace_previous(timeline);
    return true;
}

void timeline_go_to(Timeline *timeline, guint index)
{
    guard_undo_changes(timeline->guard);
    while (timeline->at != index) {
        guint crossed = timeline->at > index ? timeline->at-- : ++timeline->at;
        guard_apply(timeline->guard, timeline_snapshot(timeline, crossed)->delta);
    }
}

static double sparseness_without(const Timeline *timeline, guint index)
{
    const Snapshot *snapshot = timeline_snapshot(timeline, index);
    uint64_t here = timeline_snapshot(timeline, timeline->at)->time;
    uint64_t distance = MAX(here, snapshot->time) - MIN(here, snapshot->time);
    return (double)(snapshot[1].time - snapshot[-1].time) / (double)distance;
}

bool timeline_thin(Timeline *timeline, double sparseness)
{
    guint best = 0;
    for (guint index = 1; index + 1 < timeline_length(timeline); index++) {
        if (index == timeline->at || timeline_snapshot(timeline, index)->pinned)
            continue;
        double own = sparseness_without(timeline, index);
        if (own <= sparseness) {
            sparseness = own;
            best = index;
        }
    }
    if (best)
        remove_snapshot(timeline, best);
    return best != 0;
}

void timeline_drop_first(Timeline *timeline, guint count)
{
    for (guint index = 0; index <= count; index++)
        delta_free(take_delta(timeline, index));
    give_delta(timeline, count, delta_new());
    g_array_remove_range(timeline->snapshots, 0, count);
    timeline->at -= count;
}

void timeline_drop_last(Timeline *timeline, guint count)
{
    guint kept = timeline_length(timeline) - count;
    for (guint index = kept; index < timeline_length(timeline); index++)
        delta_free(take_delta(timeline, index));
    g_array_set_size(timeline->snapshots, kept);
}
