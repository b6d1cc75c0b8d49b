/* The queue of lanes that are parked on a futex, or until a time. They wake in order of arrival.
 *
 * Waking takes two steps. Lanes are *chosen* while a system call instruction is being served, and
 * are woken once it is done, so that the paths of the calling warp hold still meanwhile. */
#pragma once

#include "emu/base/archive.h"
#include "emu/machine/warp.h"

#define NO_DEADLINE UINT64_MAX
#define FUTEX_ALL_BITS UINT32_MAX

typedef struct {
    Warp *warp;
    unsigned lane;
    GuestAddr address; /* 0 for a sleep */
    uint32_t bits;     /* a wake-up must share one of these; a sleep has none */
    uint64_t deadline; /* by host_nanoseconds, or NO_DEADLINE */
    bool times_out;    /* at the deadline, its call fails with ETIMEDOUT */
} Waiter;

typedef struct {
    GQueue waiting, chosen, spare; /* of Waiter */
    unsigned deadline_count;
    uint64_t earliest; /* while there are deadlines, none is earlier */
} Futexes;

void futexes_clear(Futexes *futexes);
void futexes_archive(Machine *machine, Archive *archive);

/* Puts a lane in the queue. The caller parks it. */
void futex_enqueue(Futexes *futexes, const Waiter *waiter);

/* These two act on at most `most` of the lanes that wait at an address, and return how many. */
int32_t futex_choose(Futexes *futexes, GuestAddr address, uint32_t bits, int32_t most);
int32_t futex_requeue(Futexes *futexes, GuestAddr from, GuestAddr to, int32_t most);

/* Chooses this lane, whatever it waits for. */
void futex_choose_lane(Futexes *futexes, const Warp *warp, unsigned lane);

/* The lane that has waited longest at an address, or NULL. */
const Waiter *futex_first_waiter(const Futexes *futexes, GuestAddr address);

void futex_wake_chosen(Machine *machine);

static inline bool futex_has_deadlines(const Futexes *futexes)
{
    return futexes->deadline_count != 0;
}

static inline uint64_t futex_next_deadline(const Futexes *futexes)
{
    return futex_has_deadlines(futexes) ? futexes->earliest : NO_DEADLINE;
}

/* Wakes the lanes whose time is up. */
void futex_expire(Machine *machine);

/* The lanes of a warp that wait only for a time. */
LaneMask futex_sleeping_lanes(const Futexes *futexes, const Warp *warp);

/* The lanes of a warp that wait on the same word as `lane`, which is stored in *address. */
LaneMask futex_waiting_with(const Futexes *futexes, const Warp *warp, unsigned lane,
                            GuestAddr *address);
