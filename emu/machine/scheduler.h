/* Whose turn it is: the main thread's between launches, else the resident warps' in order. */
#pragma once

#include "emu/machine/warp.h"

/* Where a debugger wants the turns to go. Warps are indexes into Residency.warps. */
typedef struct {
    /* While favour_left is not 0, the favourite runs whenever it can, and its block when it waits
     * at a barrier. */
    uint64_t favour_left;
    unsigned favourite;
    /* In a call that the debugger makes, only the caller runs, and only the debugger hears of it.
     * The main thread can call between launches, and then launch as usual. */
    enum { CALL_NONE, CALL_IN_WARP, CALL_IN_MAIN, CALL_BETWEEN_LAUNCHES } call;
    unsigned caller;
} Steering;

typedef struct {
    unsigned block, warp; /* the cursor: indexes among the resident blocks, and within that block */
    uint64_t turn_left;   /* 0 between turns */
    bool round_ran;       /* some warp has run since the cursor last wrapped, */
    bool round_preempted; /* and one could have run on */
    Steering steering;
} Scheduler;

/* A launch begins. */
void scheduler_restart(Scheduler *scheduler);

/* See machine_run. */
void scheduler_run(Machine *machine, uint64_t *budget);

/* Threads have appeared in blocks that were not resident. */
void scheduler_blocks_added(Machine *machine);

/* A parallel phase has changed which blocks are resident. */
void scheduler_resume(Machine *machine);

/* Gives parked lanes their chance to wake. If the machine is `idle`, it first sleeps for a moment.
 */
void scheduler_poll(Machine *machine, bool idle);

/* Wakes parked lanes, and sees to it that their warp gets a turn. */
void scheduler_wake(Machine *machine, Warp *warp, LaneMask lanes);

/* See machine_step and machine_settle in control.h. */
void scheduler_step(Machine *machine, Warp *warp);
void scheduler_settle(Machine *machine);
