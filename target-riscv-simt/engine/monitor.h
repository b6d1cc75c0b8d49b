/* The words that one engine's threads have reserved with lr.
 *
 * While any word is reserved the engine looks at every store, which is slow. So a reservation is a
 * lease, and one that no sc claims, as after a failed compare-and-swap, soon runs out. */
#pragma once

#include <glib.h>

#include "target-riscv-simt/engine/word_versions.h"

enum {
    MONITOR_SET_BITS = 7,
    MONITOR_WAYS = 8,
    SHORTEST_LEASE = 32, /* instructions: twice the longest constrained lr/sc loop */
    MAX_LEASE_DOUBLINGS = 32,
};

typedef struct {
    GuestAddr address;
    uint64_t value;
    uint64_t ticket;  /* identifies this lease to its holders; later leases have higher tickets */
    uint64_t written; /* the last ticket that a store to this address ended */
    uint64_t until;
    /* Each step of priority doubles the length of the lease. When a set is full, a lease evicts one
     * of lower priority. */
    uint32_t priority;
    uint32_t size;
} Lease;

typedef struct {
    uint64_t clock, until; /* no lease lasts beyond `until` */
    uint64_t tickets;
    unsigned open;       /* leases that no store has ended, some of which may have run out */
    GuestAddr low, high; /* bounds on the addresses of those leases */
    GuestAddr last_warp; /* see monitor_tick */
    bool after_call;     /* a system call may have written memory since the last instruction */
    Lease sets[1 << MONITOR_SET_BITS][MONITOR_WAYS];
} Monitor;

static inline bool monitor_is_watching(const Monitor *monitor)
{
    return monitor->clock < monitor->until;
}

static inline bool monitor_holds(const Monitor *monitor, const Lease *lease)
{
    return monitor->clock < lease->until;
}

/* Advances the leases' clock by an instruction. The first one of a warp's turn is not counted, or
 * leases would run out among warps that take turns after every instruction. `warp` is any number
 * that tells warps apart. */
static inline void monitor_tick(Monitor *monitor, GuestAddr warp)
{
    monitor->clock += monitor->last_warp == warp;
    monitor->last_warp = warp;
}

static inline void monitor_end_all(Monitor *monitor)
{
    monitor->clock = MAX(monitor->clock, monitor->until);
}

static inline void monitor_end(Monitor *monitor, Lease *lease)
{
    lease->until = 0;
    if (--monitor->open == 0)
        monitor_end_all(monitor);
}

static inline Lease *monitor_set(Monitor *monitor, GuestAddr address)
{
    return monitor->sets[doubleword_hash(address, MONITOR_SET_BITS)];
}

/* The word's last lease, which may have ended; or NULL. */
static inline Lease *monitor_find(Monitor *monitor, GuestAddr address, unsigned size)
{
    Lease *set = monitor_set(monitor, address);
    for (Lease *lease = set; lease < set + MONITOR_WAYS; lease++) {
        if (lease->address == address && lease->size == size)
            return lease;
    }
    return NULL;
}

static inline Lease *monitor_make_room(Monitor *monitor, GuestAddr address, unsigned priority)
{
    Lease *weakest = NULL;
    Lease *set = monitor_set(monitor, address);
    for (Lease *lease = set; lease < set + MONITOR_WAYS; lease++) {
        if (!monitor_holds(monitor, lease))
            return lease;
        if (lease->priority < (weakest ? weakest->priority : priority))
            weakest = lease;
    }
    if (weakest)
        monitor_end(monitor, weakest);
    return weakest;
}

static inline void monitor_open(Monitor *monitor, Lease *lease)
{
    GuestAddr low = lease->address, high = low + lease->size;
    bool is_first = !monitor_is_watching(monitor);
    monitor->open = is_first ? 1 : monitor->open + 1;
    monitor->low = is_first ? low : MIN(monitor->low, low);
    monitor->high = is_first ? high : MAX(monitor->high, high);
    lease->ticket = ++monitor->tickets;
    lease->priority = 0;
}

/* Begins or renews the lease on a word that holds `value`. Returns its ticket, or 0 if there is no
 * room for it. */
static inline uint64_t monitor_reserve(Monitor *monitor, GuestAddr address, unsigned size,
                                       uint64_t value, unsigned priority)
{
    Lease *lease = monitor_find(monitor, address, size);
    if (!lease) {
        if (!(lease = monitor_make_room(monitor, address, priority)))
            return 0;
        *lease = (Lease){.address = address, .size = size};
    }
    if (!monitor_holds(monitor, lease))
        monitor_open(monitor, lease);
    uint64_t length = (uint64_t)SHORTEST_LEASE << MIN(priority, MAX_LEASE_DOUBLINGS);
    lease->value = value;
    lease->priority = MAX(lease->priority, priority);
    lease->until = MAX(lease->until, monitor->clock + length);
    monitor->until = MAX(monitor->until, lease->until);
    return lease->ticket;
}

/* Ends the leases on any of these bytes. */
static inline void monitor_note_store(Monitor *monitor, GuestAddr address, unsigned size)
{
    GuestAddr end = address + size;
    if (end <= monitor->low || address >= monitor->high)
        return;
    for (GuestAddr doubleword = address - address % 8; doubleword < end; doubleword += 8) {
        Lease *set = monitor_set(monitor, doubleword);
        for (Lease *lease = set; lease < set + MONITOR_WAYS; lease++) {
            if (monitor_holds(monitor, lease) && lease->address < end &&
                address < lease->address + lease->size) {
                lease->written = lease->ticket;
                monitor_end(monitor, lease);
            }
        }
    }
}
