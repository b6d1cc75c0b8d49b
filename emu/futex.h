/* Futexes park the lanes that wait for the guest runtime's locks. They wake in order of arrival. */
#pragma once

#include "emu/warp.h"

typedef struct {
    Warp *warp;
    unsigned lane;
    GuestAddr address;
} Waiter;

typedef struct {
    GQueue waiting; /* of Waiter */
    /* Lanes wake only after the call's instruction is done, so its own warp's paths hold still. */
    GQueue chosen;
} Futexes;

void futexes_clear(Futexes *futexes);

/* RVSIMT_SYS_FUTEX. Adds the lane to *parked if it has to wait. */
int64_t futex_call(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                   LaneMask *parked);
void futex_wake_chosen(Machine *machine);

/* The lanes of a warp that wait on the same word as `lane`, which is stored in *address. */
LaneMask futex_waiting_with(const Futexes *futexes, const Warp *warp, unsigned lane,
                            GuestAddr *address);
