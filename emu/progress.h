/* Forward progress. Under any fixed priority, lanes that spin on a lock starve the lane that holds
 * it. This module finds such lanes and puts them to sleep for a while, or reports the livelock. */
#pragma once

#include "emu/warp.h"

/* A path that has waited for this many of its warp's instructions runs soon, spin or no spin. */
enum { STARVATION_BOUND = 1 << 24 };

/* A stop at a poll takes about as long as this many instructions. */
enum { POLL_WEIGHT = 256 };

typedef struct {
    uint64_t idle;       /* instructions since a thread last ended */
    uint64_t next_exam;  /* the value of `idle` at which the warps are examined */
    uint64_t interval;   /* between examinations; doubles when one finds nothing */
    bool lockstep_hangs; /* the program is known to need yielding, and the user has been told */
    Probe poll_probe;    /* on the instructions with which spinning lanes have polled */
} Progress;

void progress_init(Machine *machine);
void progress_clear(Progress *progress);
void progress_launch_started(Progress *progress);

static inline void progress_thread_ended(Progress *progress)
{
    progress->idle = 0;
    progress->next_exam = progress->interval;
}

/* How many instructions the warp may issue before progress_review is due. */
static inline uint64_t progress_allowance(const Progress *progress, const WarpProgress *warp)
{
    uint64_t allowed =
        MIN(progress->next_exam - progress->idle, STARVATION_BOUND - warp->since_starvation_check);
    allowed = warp->gathering_left ? MIN(allowed, warp->gathering_left) : allowed;
    return warp->asleep ? MIN(allowed, warp->nap_left) : allowed;
}

/* After the warp has issued some instructions. Returns false if it should give up its turn. */
bool progress_review(Machine *machine, Warp *warp, uint64_t issued);

/* These lanes are about to poll. */
bool progress_polls_in_vain(WarpProgress *warp, LaneMask lanes);

/* A sprint only counts. Whatever falls due in it is done at the next review. */
static inline void progress_note_issued(WarpProgress *warp, uint64_t issued)
{
    warp->since_starvation_check = MIN(warp->since_starvation_check + issued, STARVATION_BOUND - 1);
}

static inline void progress_note_sprint(Progress *progress, uint64_t issued, bool threads_ended)
{
    if (threads_ended)
        progress_thread_ended(progress);
    else
        progress->idle = MIN(progress->idle + issued, progress->next_exam - 1);
}
