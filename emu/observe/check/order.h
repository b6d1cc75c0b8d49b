/* Happens-before among a launch's threads, and among launches.
 *
 * All times are read off one counter. So a barrier is one time per block, and a collective one per
 * warp. Only a thread that uses fences or ordered atomics needs a vector clock. */
#pragma once

#include "emu/machine/warp.h"
#include "emu/observe/check/clock.h"

/* An access by one thread. */
typedef struct {
    uint32_t thread;
    Time time;     /* 0 if there has been no such access */
    uint32_t site; /* the low half of the PC */
} Record;

enum {
    KNOWN,   /* what is ordered before the thread */
    PENDING, /* what will be after its next acquiring fence */
    FENCED,  /* what was at its last releasing fence, and so goes with its atomic writes */
    CLOCKS,
};

typedef struct {
    Clock *clocks[CLOCKS];
    Time lane_clock[MAX_LANES]; /* up to when each lane of its warp is ordered before it */
} LaneOrder;

/* An OpenCL barrier may order only one. */
enum { SPACE_SHARED, SPACE_GLOBAL, SPACES };

typedef struct Order Order;

typedef struct {
    const Order *order;
    uint32_t first_thread, block_first_thread, block_size, width;
    uint32_t thread_count; /* a block's last warp may be short */
    Time began;            /* its launch */
    Time barriers[SPACES]; /* the block's last for each */
    Time barrier;          /* that for the access at hand */
    Time together;         /* the last collective of all its lanes */
    /* The lanes whose LaneOrder is valid. The others have met only the whole warp or block. */
    LaneMask informed;
    LaneOrder lanes[MAX_LANES];
} WarpOrder;

typedef struct {
    Time began;
    uint64_t number, caller; /* the host's */
    uint32_t grid[3], block[3];
} PastLaunch;

struct Order {
    Time now;
    Time floor;   /* all before this counts as ordered */
    uint64_t era; /* it changes when times start anew */
    bool has_forgotten;
    ClockPool pool;
    size_t untidy_at;           /* so many nodes call for a Tidying */
    GHashTable *words;          /* what has been released on each, by address */
    GHashTable *releasers;      /* the blocks that have released anything, by their first threads */
    uint32_t first_live_thread; /* the blocks below have ended */
    GArray *launches;           /* of PastLaunch: this era's, the running one last */
    GArray *concurrent; /* of LaunchRange: those that are not ordered before the running one */
};

void order_init(Order *order);
void order_clear(Order *order);

/* The WarpOrders of the last launch must have been ended. */
void order_begin_launch(Order *order, const Machine *machine);
const PastLaunch *order_launch_at(const Order *order, Time time);

bool launch_is_among(const PastLaunch *launch, const GArray *ranges);

void order_begin_warp(const Order *order, WarpOrder *own, const Warp *warp);
void order_end_warp(Order *order, WarpOrder *warp);

/* These lanes of a warp, or all of a block's warps, have met. */
void order_meet(Order *order, WarpOrder *warp, LaneMask group);
void order_pass_barrier(Order *order, WarpOrder **warps, unsigned count, unsigned unordered_spaces);

/* All that the parent has done comes before the child. */
void order_fork(Order *order, WarpOrder *parent, unsigned lane, WarpOrder *child,
                unsigned childs_lane);

void order_fence(Order *order, WarpOrder *warp, LaneMask lanes, bool acquires, bool releases);

/* A lane reads or writes a word that may serve to synchronise. With `at_once`, the instruction
 * acquires or releases by itself, and needs no fence. A write that `replaces` is a store, which
 * ends the earlier releases' effect. Returns whether the word now has any. */
void order_read(Order *order, WarpOrder *warp, unsigned lane, GuestAddr address, bool at_once);
bool order_write(Order *order, WarpOrder *warp, unsigned lane, GuestAddr address, bool at_once,
                 bool replaces);

/* A thread that has ended matters only while some access of its is remembered. A tidying is told of
 * all those, and then takes the other threads out of the clocks. */
typedef struct {
    Order *order;
    const Kernel *kernel;
    Time began;
    uint64_t *kept; /* a bit for each thread that has ended */
} Tidying;

Tidying order_begin_tidying(Order *order, const Kernel *kernel);
void order_keep(Tidying *tidying, const Record *record);

/* `effort` is how many cells were searched, which the next tidying has to be worth. */
void order_tidy(Tidying *tidying, WarpOrder **warps, unsigned count, size_t effort);

/* From now on, all that has happened counts as ordered. The caller ends every warp's order. */
void order_forget(Order *order);
bool order_is_full(const Order *order);

bool order_knows(const WarpOrder *warp, unsigned lane, const Record *record);

/* Whether an acquiring fence would order the access before what the lane does now. */
bool order_lacks_only_fence(const WarpOrder *warp, unsigned lane, const Record *record);

/* Whether nothing that is yet to happen in this launch can be ordered after the access. */
static inline bool order_is_final(const WarpOrder *warp, const Record *record)
{
    const Order *order = warp->order;
    return record->thread < order->first_live_thread &&
           record->time >= MAX(warp->began, order->floor) &&
           !(order->pool.nodes &&
             g_hash_table_contains(
                 order->releasers,
                 GUINT_TO_POINTER(record->thread - record->thread % warp->block_size)));
}

static inline bool order_same_block(const WarpOrder *warp, const Record *record)
{
    return record->thread - warp->block_first_thread < warp->block_size &&
           record->time >= warp->began;
}

/* Whether a barrier or collective has ordered the access before all the warp's lanes. */
static inline bool order_precedes_warp(const WarpOrder *warp, const Record *record)
{
    return !record->time ||
           (order_same_block(warp, record) &&
            (record->time < warp->barrier ||
             (record->thread - warp->first_thread < warp->width && record->time < warp->together)));
}

/* Whether the access happens before what this lane does now. */
static inline bool order_precedes(const WarpOrder *warp, unsigned lane, const Record *record)
{
    return order_precedes_warp(warp, record) ||
           (record->thread == warp->first_thread + lane && record->time >= warp->began) ||
           order_knows(warp, lane, record);
}
