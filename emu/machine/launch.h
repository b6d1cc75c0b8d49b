/* Launches: checking a request, starting and finishing it, and the tally per kernel. */
#pragma once

#include "emu/machine/parallel/jobs.h"

enum { MAX_BLOCK_SIZE = 1024, BOOT_STACK_SIZE = 16 << 10 };

/* All launches of one kernel. */
typedef struct {
    GuestAddr entry;
    uint64_t launches, threads;
    Counters counters;
    int64_t microseconds;
    Pace pace;
} KernelTally;

typedef struct {
    bool running;
    uint64_t count; /* of launches so far */
    Kernel kernel;
    GByteArray *tls_image;
    uint32_t blocks_started, blocks_ended;
    int64_t start_time; /* by g_get_monotonic_time */
    Counters counters;  /* of the running launch, since it was last tallied */
    int64_t tally_time;
    uint64_t tallied_instructions;
    KernelTally *tally;
    GPtrArray *tallies; /* in the order of first launches */
    GHashTable *tallies_by_entry;
} Launch;

void launch_init(Launch *launch);
void launch_clear(Launch *launch);

/* One block of `threads` that begin at the program's entry. */
Kernel launch_from_entry(const Machine *machine, uint32_t threads);

bool launch_boot(Machine *machine, GError **error);

/* A launch for threads that have stacks of their own. Its blocks are all resident, and empty. */
void launch_for_threads(Machine *machine, uint32_t block_size);

/* RVSIMT_SYS_LAUNCH, from the main thread. */
int64_t launch_request(Machine *machine, GuestAddr request);

/* Its last block has ended. */
void launch_finish(Machine *machine);

/* Brings the tallies up to date with a launch that is still running. */
void launch_tally(Launch *launch);

void counters_add(Counters *sum, const Counters *more);
/* The same, and `more` starts again from nothing. */
void counters_move(Counters *sum, Counters *more);

/* Issued by the warps of all launches so far. */
static inline uint64_t launch_instructions(const Launch *launch)
{
    return launch->tallied_instructions + launch->counters.warp_instructions;
}
