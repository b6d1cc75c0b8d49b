#include "emu/observe/warp_timeline.h"

enum {
    MAX_STRETCHES = 400,
    LEAD_IN = 12, /* stretches kept from before the first divergence */
};

void warp_timeline_init(WarpTimeline *timeline)
{
    *timeline = (WarpTimeline){.stretches = g_array_new(FALSE, FALSE, sizeof(Stretch))};
}

void warp_timeline_clear(WarpTimeline *timeline)
{
    g_array_unref(timeline->stretches);
}

void warp_timeline_record(WarpTimeline *timeline, const Stretch *stretch)
{
    GArray *stretches = timeline->stretches;
    uint64_t idle_slots = lanes_count(stretch->live & ~stretch->lanes) * stretch->length;
    if (!timeline->idle_slots && (idle_slots || stretches->len == MAX_STRETCHES)) {
        guint dropped = stretches->len - MIN(stretches->len, LEAD_IN);
        for (guint i = 0; i < dropped; i++)
            timeline->skipped += g_array_index(stretches, Stretch, i).length;
        g_array_remove_range(stretches, 0, dropped);
    }
    timeline->idle_slots += idle_slots;
    if (stretches->len < MAX_STRETCHES)
        g_array_append_vals(stretches, stretch, 1);
}

static bool is_better(const WarpTimeline *a, const WarpTimeline *b)
{
    if (!a->stretches->len || !b->stretches->len)
        return a->stretches->len > 0;
    if (a->idle_slots != b->idle_slots)
        return a->idle_slots > b->idle_slots;
    return a->launch != b->launch ? a->launch < b->launch : a->warp < b->warp;
}

void warp_timeline_keep_better(WarpTimeline *best, WarpTimeline *other)
{
    GArray *spare = other->stretches;
    if (is_better(other, best)) {
        spare = best->stretches;
        *best = *other;
    }
    *other = (WarpTimeline){.stretches = g_array_set_size(spare, 0)};
}
