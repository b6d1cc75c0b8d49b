/* Not timed. Accesses of every size in every pattern that the engine knows: as it is, with one lane
 * out of line, and with one lane off. Each instruction meets them all in turn. */
#include "spmd.h"

enum { THREADS = 256, PATTERNS = 6, VARIANTS = 4, ROOM = 4 * THREADS };

static unsigned long long source[ROOM], target[ROOM];
static u32 results[THREADS], pattern, variant;

static void init(unsigned tid)
{
    source[tid] = (unsigned long long)mix32(tid) << 30 | mix32(~tid);
}

static u32 index_of(u32 tid)
{
    u32 group = tid / 8, own = tid % 8;
    const u32 indexes[PATTERNS] = {7, tid, group * 3, group * 19 + own, 3 * tid, tid ^ 1};
    int stray = (variant == 1 && tid % 32 == 31) || (variant == 2 && tid % 32 == 8);
    return stray ? ROOM - 1 - group : indexes[pattern];
}

/* Lanes may store only where no other does. */
#define MOVE(type, index)                                                                          \
    do {                                                                                           \
        type value = ((volatile type *)source)[index];                                             \
        sum = 31 * sum + (u32)value;                                                               \
        if (pattern != 0 && pattern != 2 && (index) < ROOM - THREADS / 8)                          \
            ((volatile type *)target)[index] = value;                                              \
    } while (0)

#define ACCESSES(name, type)                                                                       \
    static void name(unsigned tid)                                                                 \
    {                                                                                              \
        u32 sum = results[tid], index = index_of(tid);                                             \
        if (variant != 3 || tid % 32 != 16)                                                        \
            MOVE(type, index);                                                                     \
        results[tid] = sum;                                                                        \
    }

ACCESSES(bytes, u8)
ACCESSES(halves, i16)
ACCESSES(words, u32)
ACCESSES(doublewords, unsigned long long)

/* The operands are below 2^31, but for one lane's in some warps. */
static void divide(unsigned tid)
{
    static const long edges[] = {0x7fffffff, (long)0x80000000UL, -1, (long)(~0UL / 3)};
    volatile long a = tid % 32 == 3 ? edges[tid / 32 % 4] : mix32(tid) >> 1;
    volatile long b = tid % 32 == 9 && tid >= 128 ? edges[tid / 32 % 4] : mix32(~tid) % 1000 + 1;
    unsigned long sum =
        a / b + 3 * (a % b) + 5 * ((unsigned long)a / b) + 7 * ((unsigned long)a % b);
    results[tid] += (u32)(sum ^ (unsigned long long)sum >> 32);
}

unsigned workload(void)
{
    static void (*const bodies[])(unsigned) = {bytes, halves, words, doublewords};
    u32 sum = 0;
    spmd(init, ROOM);
    spmd(divide, THREADS);
    for (u32 round = 0; round < 4 * PATTERNS * VARIANTS; round++) {
        variant = round % VARIANTS;
        pattern = round / VARIANTS % PATTERNS;
        /* An instruction that has met scattered addresses takes a while to look for a pattern. */
        for (u32 repeat = 0; repeat < (variant ? 1 : 20); repeat++)
            spmd(bodies[round / VARIANTS / PATTERNS], THREADS);
        sum = 31 * sum + checksum(target, sizeof target);
    }
    return sum + checksum(results, sizeof results);
}
