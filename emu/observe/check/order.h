/* Happens-before within one launch, in memory that does not grow with the number of threads.
 *
 * All times are read off one clock. So a barrier is one time per block, and a thread's knowledge of
 * a lock is the time at which it acquired that. Where a bound is reached, more counts as ordered: a
 * race may then be missed, but none is invented. */
#pragma once

#include "emu/machine/warp.h"
#include "emu/observe/check/shadow.h"

enum { KNOWN_WORDS = 8 };

typedef struct SyncWord SyncWord;

typedef struct {
    Time floor; /* all before this counts as known */
    unsigned count;
    struct {
        const SyncWord *word;
        Time time;
    } acquired[KNOWN_WORDS];
} Clock;

typedef struct {
    Clock known, pending;       /* acquired so far; and at the next acquiring fence */
    Time fenced;                /* when it last passed a releasing fence, or 0 */
    Time lane_clock[MAX_LANES]; /* up to when each lane of its warp is ordered before it */
    LaneMask members;           /* of the collective that it has come to */
    GuestAddr collective_pc;
} LaneState;

typedef struct {
    uint64_t launch, number;
    uint32_t first_thread, block_first_thread, block_size, block, width;
    Time barrier;  /* of the block's last barrier */
    Time together; /* the last collective of all its lanes */
    /* The lanes whose LaneState is valid. The others have synchronised only with the whole warp or
     * block. */
    LaneMask informed;
    LaneMask collecting;  /* lanes that were last seen at a collective */
    LaneMask paused;      /* in the runtime's allocator */
    LaneMask just_fenced; /* lanes with no access since the fence at fence_pc */
    GuestAddr fence_pc, maybe_atomic_pc;
    LaneState lanes[MAX_LANES];
} WarpOrder;

typedef struct {
    uint64_t launch;
    Time now;
    GHashTable *words; /* SyncWord, by address */
    size_t releases;   /* how many those words hold in all */
    GPtrArray *warps;  /* WarpOrder, by index among the resident ones */
} Order;

void order_init(Order *order);
void order_clear(Order *order);

/* The state of a resident warp. */
WarpOrder *order_of(Order *order, const Machine *machine, const Warp *warp);

/* Call this before these lanes do anything. If they were waiting at a collective, it is complete by
 * now, and orders them. */
void order_resume(Order *order, WarpOrder *warp, LaneMask lanes, LaneMask live);
void order_collect(WarpOrder *warp, unsigned lane, LaneMask members);
void order_pass_barrier(Order *order, const Machine *machine, const Block *block);

void order_fence(Order *order, WarpOrder *warp, LaneMask lanes, bool acquires, bool releases);
/* A lane reads or writes a word that may serve to synchronise. With `at_once`, the instruction
 * acquires or releases by itself, and needs no fence. */
void order_read(Order *order, WarpOrder *warp, unsigned lane, GuestAddr address, bool at_once);
void order_write(Order *order, WarpOrder *warp, unsigned lane, GuestAddr address, bool at_once);

bool order_knows(const WarpOrder *warp, unsigned lane, const Record *record);

static inline bool order_same_block(const WarpOrder *warp, const Record *record)
{
    return record->thread - warp->block_first_thread < warp->block_size;
}

/* Whether the access happens before what this lane does now. */
static inline bool order_precedes(const WarpOrder *warp, unsigned lane, const Record *record)
{
    uint32_t sibling = record->thread - warp->first_thread;
    bool in_block = order_same_block(warp, record);
    if (!record->time || sibling == lane || (in_block && record->time < warp->barrier) ||
        (in_block && sibling < warp->width && record->time < warp->together))
        return true;
    return (warp->informed & lane_bit(lane)) && order_knows(warp, lane, record);
}
