/* Futexes park the lanes that wait for a lock, or for a time. They wake in order of arrival. */
#pragma once

#include "emu/machine/warp.h"

typedef struct {
    Warp *warp;
    unsigned lane;
    GuestAddr address; /* 0 for a sleep */
    uint32_t bits;     /* a wake-up must share one; none for a sleep */
    uint64_t deadline; /* by host_nanoseconds; 0 if there is none */
    uint64_t duration; /* that the deadline was computed from, if it was relative */
    bool times_out;    /* so reaching the deadline is an error */
} Waiter;

typedef struct {
    GQueue waiting; /* of Waiter */
    /* Lanes wake only after the call's instruction is done, so its own warp's paths hold still. */
    GQueue chosen;
} Futexes;

void futexes_clear(Futexes *futexes);

/* RVSIMT_SYS_FUTEX, and Linux's two calls to sleep. Adds the lane to *parked if it has to wait. */
int64_t futex_call(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                   LaneMask *parked);
int64_t futex_sleep(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                    LaneMask *parked);

/* Chooses the first lane that waits at an address, if there is one. */
void futex_choose_one(Futexes *futexes, GuestAddr address);
void futex_wake_chosen(Machine *machine);

/* The earliest deadline, or 0. */
uint64_t futex_next_deadline(const Futexes *futexes);

/* The lanes of a warp that wait only for a time. */
LaneMask futex_sleeping_lanes(const Futexes *futexes, const Warp *warp);

/* Wakes the lanes whose time is up. If the machine is `idle`, it first sleeps for a moment. */
void futex_expire(Machine *machine, bool idle);

/* The lanes of a warp that wait on the same word as `lane`, which is stored in *address. */
LaneMask futex_waiting_with(const Futexes *futexes, const Warp *warp, unsigned lane,
                            GuestAddr *address);
