/* Forward progress. Under any fixed priority, lanes that spin on a lock starve the lane that holds
 * it. This module makes such lanes yield, and reports runs that can never end. */
#pragma once

#include "emu/base/archive.h"
#include "emu/machine/warp.h"

/* A path that has waited for this many of its warp's instructions runs soon, spin or no spin. The
 * first bound is for a grid that has kept to lockstep so far, and the second for all else. */
enum { LOCKSTEP_STARVATION_BOUND = 1 << 24, STARVATION_BOUND = 1 << 18 };

/* A stop at a poll takes about as long as this many instructions. */
enum { POLL_WEIGHT = 256 };

/* When to look for spins. That is slow, so it happens ever more rarely. */
typedef struct {
    uint64_t idle;     /* instructions since a thread last ended */
    uint64_t next;     /* the value of `idle` at which to look */
    uint64_t interval; /* doubles when a look finds nothing new */
    bool was_endless;  /* at the last look */
} SpinWatch;

typedef struct {
    SpinWatch warps, main;
    bool lockstep_hangs; /* the program is known to need yielding, and the user has been told */
    bool in_lockstep;    /* the threads are a grid, and no lane has been made to yield */
    Probe poll_probe;    /* on the instructions with which spinning lanes have polled */
} Progress;

void progress_init(Machine *machine);
void progress_clear(Progress *progress);
void progress_archive(Progress *progress, Archive *archive);
void progress_launch_started(Progress *progress, bool has_grid);

static inline void progress_thread_ended(Progress *progress)
{
    progress->warps.idle = 0;
    progress->warps.next = progress->warps.interval;
    progress->warps.was_endless = false;
}

static inline uint64_t progress_starvation_bound(const Progress *progress, const WarpProgress *warp)
{
    return progress->in_lockstep ? LOCKSTEP_STARVATION_BOUND : STARVATION_BOUND >> warp->impatience;
}

/* How many instructions the warp may issue before progress_review must be called. At least 1. */
static inline uint64_t progress_allowance(const Progress *progress, const WarpProgress *warp)
{
    uint64_t bound = progress_starvation_bound(progress, warp);
    uint64_t allowed = MIN(progress->warps.next - progress->warps.idle,
                           bound - MIN(warp->since_starvation_check, bound - 1));
    return warp->asleep ? MIN(allowed, warp->nap_left) : allowed;
}

/* Call this after the warp has issued some instructions. Returns false if it should give up its
 * turn. */
bool progress_review(Machine *machine, Warp *warp, uint64_t issued);

/* The same two for the main thread, which has nobody to yield to. */
static inline uint64_t progress_main_allowance(const Progress *progress)
{
    return progress->main.next - progress->main.idle;
}

void progress_review_main(Machine *machine, uint64_t issued);

/* Notes that these lanes are about to poll. Returns whether they have done so several times in a
 * row. */
bool progress_polls_in_vain(WarpProgress *warp, LaneMask lanes);

/* Lanes that keep looking at the clock are probably waiting, and each look is slow. So it counts as
 * many instructions towards the starvation bound. */
static inline void progress_note_clock_reading(WarpProgress *warp)
{
    warp->since_starvation_check += 1 << 10;
}

/* In a parallel phase, instructions are only counted. Any check that falls due waits for the next
 * review. */
static inline void progress_note_issued(WarpProgress *warp, uint64_t issued)
{
    warp->since_starvation_check += issued;
}

static inline void progress_note_phase(Progress *progress, uint64_t issued, bool threads_ended)
{
    if (threads_ended)
        progress_thread_ended(progress);
    else
        progress->warps.idle = MIN(progress->warps.idle + issued, progress->warps.next - 1);
}
