/* Whose turn it is: the main thread's between launches, else the resident warps' in order. */
#pragma once

#include "emu/warp.h"

typedef struct {
    unsigned block, warp; /* the cursor: indexes among the resident blocks, and within that block */
    uint64_t turn_left;   /* 0 between turns */
    bool round_ran;       /* some warp has run since the cursor last wrapped, */
    bool round_preempted; /* and one could have run on */
} Scheduler;

/* See machine_run. */
void scheduler_run(Machine *machine, uint64_t *budget);
