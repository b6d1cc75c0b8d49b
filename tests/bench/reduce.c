/* Sums by halving in shared memory: a barrier every few instructions, and ever fewer lanes. */
#include "spmd.h"

enum { LENGTH = 1 << 18, PASSES = 16, LEVELS = 8 };

static u32 values[LENGTH], sums[LENGTH / BLOCK_SIZE];
static u32 salt;

static void init(unsigned tid)
{
    values[tid] = mix32(tid);
}

static void reduce(unsigned tid, unsigned phase, void *shared)
{
    u32 *partial = shared, own = tid % BLOCK_SIZE, half = BLOCK_SIZE >> phase;
    if (phase == 0)
        partial[own] = values[tid] ^ salt;
    else if (own < half)
        partial[own] += partial[own + half];
    if (phase == LEVELS && own == 0)
        sums[tid / BLOCK_SIZE] += partial[0];
}

unsigned workload(void)
{
    spmd(init, LENGTH);
    for (u32 pass = 0; pass < PASSES; pass++) {
        salt = mix32(pass);
        spmd_in_phases(reduce, LENGTH, LEVELS + 1);
    }
    return checksum(sums, sizeof sums);
}
