/* What one access by a warp would cost in a GPU's memory system. */
#pragma once

#include "emu/machine/machine.h"

/* An atomic operation counts as a store. */
typedef enum {
    GLOBAL_LOADS,
    GLOBAL_STORES,
    SHARED_LOADS,
    SHARED_STORES,
    STACK_ACCESSES,
    TRAFFIC_KINDS,
} TrafficKind;

/* The cost is in 32-byte sectors of global memory, in passes over the banks of shared memory, or in
 * different offsets within the lanes' stacks. The ideal is that of as much data, well laid out. */
typedef struct {
    uint64_t accesses, cost, ideal;
} Traffic;

/* An access counts once for each kind of memory that its lanes reach. The arguments that a host
 * passes do not count, since a GPU has them in constant memory. */
void traffic_count(Traffic sums[TRAFFIC_KINDS], const Machine *machine, const ProbedAccess *access);
void traffic_add(Traffic sums[TRAFFIC_KINDS], const Traffic more[TRAFFIC_KINDS]);

/* In shared memory, these are the bank conflicts. */
static inline uint64_t traffic_excess(const Traffic *traffic)
{
    return traffic->cost - traffic->ideal;
}

static inline double traffic_per_access(const Traffic *traffic, uint64_t count)
{
    return traffic->accesses ? (double)count / (double)traffic->accesses : 0;
}
