/* Warps and blocks, as the machine schedules them. */
#pragma once

#include "emu/cpu/target.h"

typedef struct Block Block;

typedef enum {
    LANE_ACTIVE,
    LANE_READY, /* on another path, or yielding to one */
    LANE_AT_BARRIER,
    LANE_IN_COLLECTIVE,
    LANE_SLEEPING,
    LANE_HELD, /* by the environment */
    LANE_ON_FUTEX,
    LANE_OFF, /* by the program, which may turn it on again */
} LaneActivity;

/* A warp's share of progress.c's state. */
typedef struct {
    LaneMask asleep; /* lanes that have yielded to the warp's other paths */
    LaneMask last_asleep;
    LaneMask yielding;             /* lanes that have just called sched_yield */
    uint64_t nap_length, nap_left; /* in the warp's instructions */
    LaneMask polling;              /* the lanes that last passed a known poll, */
    unsigned polls;                /* and how often in a row */
    uint64_t since_starvation_check;
    /* The starvation bound is halved this many times. It shrinks while lanes keep being starved, so
     * that only the first of many waits costs all of it. */
    unsigned impatience;
} WarpProgress;

typedef struct {
    Cpu *cpu;
    Block *block;
    uint32_t id; /* within the block */
    LaneMask live, at_barrier;
    bool awaits_scheduler; /* during a parallel phase: it stands before a system call */
    /* The environment has parked these lanes, and will wake them by itself. The first are new
     * threads, and the second stand before an instruction. */
    LaneMask unstarted, held;
    /* While this is not 0, the warp issues at most so many instructions before its environment
     * reviews it. The environment counts it down. */
    uint64_t review_left;
    /* It runs set-up code that other blocks run too, and takes short turns so as not to get ahead.
     */
    bool keeps_step;
    bool gives_way; /* its turn is to end after the event at hand */
    WarpProgress progress;
} Warp;

/* Neighbours may be on different host threads, so each has a cache line to itself. */
struct Block {
    _Alignas(64) const Kernel *kernel;
    uint32_t id;
    /* Its threads' global ids. They follow one another, unless the threads run apart. */
    ThreadId first_thread;
    unsigned thread_step;
    unsigned slot; /* which of the launch's stacks and shared memory it uses */
    uint32_t live_threads, threads_at_barrier;
    GuestAddr barrier_pc; /* where a thread last came to one */
    unsigned warp_count;
    Warp *warps;
};

static inline uint32_t warp_thread_id(const Warp *warp, unsigned lane)
{
    return warp->id * warp->block->kernel->warp_size + lane;
}

static inline ThreadId warp_global_id(const Warp *warp, unsigned lane)
{
    return warp->block->first_thread +
           (ThreadId)warp_thread_id(warp, lane) * warp->block->thread_step;
}

/* A warp's index among all the warps of its launch. */
static inline uint64_t warp_number(const Warp *warp)
{
    return (uint64_t)warp->block->id * warp->block->warp_count + warp->id;
}

typedef struct Machine Machine;
