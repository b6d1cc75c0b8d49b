/* Observers watch a run: the trace, the checker, the timing model and the like.
 *
 * They hear of the machine's events through the hooks here, and of chosen instructions through
 * probes (emu/cpu/probe.h). Both also fire while a debugger replays the past, which
 * host_is_replaying tells. */
#pragma once

#include "emu/machine/warp.h"

/* Rows of bytes that the host reads or writes: see rvsimt_note_copy. */
typedef struct {
    GuestAddr start;
    uint64_t width, rows, pitch;
    bool writes;
    uint64_t number, caller; /* of the host's call */
} HostCopy;

/* Any hook may be NULL. */
typedef struct {
    void (*launch_began)(void *context);
    /* A thread has asked for one, and got this negative error number. */
    void (*launch_refused)(void *context, unsigned lane, int error);
    /* The host has noticed a mistake of its application's; see rvsimt_note_finding. */
    void (*host_found)(void *context, const char *kind, uint64_t caller, const char *text,
                       bool is_error);
    /* A lane of the current warp has made a thread, other than a launch's first, or is ending and
     * clears this word. */
    void (*thread_cloned)(void *context, unsigned lane, const Warp *childs_warp,
                          unsigned childs_lane);
    void (*thread_exiting)(void *context, unsigned lane, GuestAddr word);
    void (*barrier_passed)(void *context, const Block *block);
    /* All that these warps have done comes before all that they will do. */
    void (*warps_met)(void *context, Warp *const *warps, unsigned count);
    /* The guest's runtime tells of its heap, with the arguments of RVSIMT_SYS_CHECK. */
    void (*heap_note)(void *context, unsigned lane, const uint64_t *args);
    /* A lane's wait on a futex, or its sleep, is over, and its call has its final result. */
    void (*lane_woken)(void *context, const Warp *warp, unsigned lane);
    /* The host has allocated a buffer, with RVSIMT_CHECK_GAP spare bytes on either side. */
    void (*host_allocated)(void *context, GuestAddr start, uint64_t size, bool is_shared);
    /* Kernels must not read, or must not write, the buffer that it has just allocated. */
    void (*host_restricted)(void *context, GuestAddr start, unsigned forbidden);
    /* The host has unmapped a range, with whatever blocks were in it. */
    void (*host_released)(void *context, GuestAddr start, uint64_t size);
    void (*host_copying)(void *context, HostCopy copy);
    /* Several memories take turns at these whole pages, which now show bank `to`. */
    void (*bank_switched)(void *context, GuestAddr start, uint64_t size, unsigned from,
                          unsigned to);

    /* These two come as a pair, around each attempt of a warp's active path to issue an
     * instruction. They make the machine issue one at a time, which is slow. By the second, the
     * event, which may be a fault, has been handled; it is NULL if a probe has stopped the attempt.
     * The pairs of several observers nest. */
    void (*issuing)(void *context, const Warp *warp);
    void (*issued)(void *context, const Warp *warp, const Event *event);
    void *context;
} Observer;

typedef struct {
    GSList *list; /* of Observer, which their owners keep */
    bool watch_each_issue;
} Observers;

/* An observer needs events in one order, so from now on the machine uses one host thread. */
void machine_add_observer(Machine *machine, Observer *observer);
void machine_remove_observer(Machine *machine, Observer *observer);

/* Declares `observer`, and runs the body for each that has this hook. */
#define FOR_EACH_OBSERVER(observer, machine, hook)                                                 \
    for (const GSList *link_ = (machine)->observers.list; link_; link_ = link_->next)              \
        for (const Observer *(observer) = link_->data; (observer) && (observer)->hook;             \
             (observer) = NULL)
