/* Euclid's algorithm on words of the processor's size, and 64-bit products. */
#include "spmd.h"

enum { THREADS = 1 << 18, ROUNDS = 8 };

static u32 results[THREADS];

static unsigned long greatest_divisor(unsigned long a, unsigned long b)
{
    while (b) {
        unsigned long rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void divide(unsigned tid)
{
    unsigned long long state = tid;
    u32 sum = 0;
    for (u32 round = 0; round < ROUNDS; round++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        sum += (u32)greatest_divisor((u32)(state >> 32), (u32)(state >> 8));
    }
    results[tid] = sum;
}

unsigned workload(void)
{
    spmd(divide, THREADS);
    return checksum(results, sizeof results);
}
