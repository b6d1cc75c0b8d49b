/* Runs a machine on several host threads where that pays: it alternates between the scheduler and
 * parallel phases, and keeps an account of what the parallel phases gain for each kernel. */
#pragma once

#include "emu/machine/warp.h"

typedef struct {
    double cost;          /* microseconds per instruction on one host thread; 0 until known */
    double balance;       /* microseconds that parallel phases have saved lately */
    uint64_t serial_left; /* instructions until the next parallel phase */
    uint64_t per_block;   /* instructions that a block takes; 0 until known */
    int64_t untried;      /* microseconds of parallel phases since one thread was tried */
    unsigned phases;
} Pace;

/* Like scheduler_run, but it may overrun the budget. */
void jobs_run(Machine *machine, uint64_t *budget);
