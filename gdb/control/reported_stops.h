/* What gdb has been told of lanes that have yet to issue, so that it hears of nothing twice. */
#pragma once

#include "gdb/control/points.h"
#include "gdb/control/preview.h"

typedef struct {
    GArray *pcs;      /* where gdb has seen the thread: its real PC, then those of its previews */
    bool told;        /* gdb has had a report of this thread itself */
    bool waived;      /* a sibling's report at a breakpoint counts for it */
    bool watch_told;  /* gdb knows of the access at the real PC */
    Preview *preview; /* shown at the last of `pcs`, or NULL */
} ReportedStop;

typedef struct {
    GHashTable *entries; /* by thread */
    GArray *stores;      /* of PreviewStore, oldest first */
} ReportedStops;

void reported_init(ReportedStops *reported);
void reported_clear(ReportedStops *reported);
void reported_reset(ReportedStops *reported);

ReportedStop *reported_find(const ReportedStops *reported, GdbThread thread);

/* The entry of a thread whose real lane is at `pc`; a new one if it had none for that. */
ReportedStop *reported_open(ReportedStops *reported, GdbThread thread, GuestAddr pc);
void reported_forget(ReportedStops *reported, GdbThread thread);

/* The real lanes are shown again. */
void reported_hide_previews_but(ReportedStops *reported, GdbThread kept);

/* Takes out of a hit the lanes that gdb needs no report of. */
void reported_strike(const ReportedStops *reported, Hit *hit);

/* These lanes issue the instruction. `first` is lane 0's id. */
void reported_pass(ReportedStops *reported, GdbThread first, Path path);

/* Adds the addresses at which reported_pass is due to a set. */
void reported_cover(const ReportedStops *reported, GHashTable *addresses);

/* Forgets the threads for which `is_at` denies the real PC that their entry holds. */
void reported_prune(ReportedStops *reported,
                    bool (*is_at)(void *context, GdbThread thread, GuestAddr pc), void *context);
