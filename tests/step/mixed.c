/* A guest with instructions of every kind, on paths that part and meet. */
#include <simt.h>

enum { BLOCKS = 2, THREADS = 12 };

static unsigned sum, votes, lock_free;
static int least;
static short halves[BLOCKS * THREADS];
static double results[BLOCKS * THREADS];

__attribute__((noinline)) static double series(unsigned terms)
{
    volatile float on_stack[4] = {1, 2, 3, 4};
    double total = 0;
    for (unsigned i = 1; i <= terms; i++)
        total += on_stack[i % 4] / (float)i;
    return total;
}

static void kernel(void *unused)
{
    unsigned id = simt_global_id(), seen = 0;
    results[id] = series(id % 5);
    halves[id] = (short)-id;
    __atomic_fetch_add(&sum, id, __ATOMIC_RELAXED);
    simt_barrier();
    /* The two sides meet in one collective, at different addresses. */
    if (id % 2)
        __atomic_fetch_add(&votes, simt_any(SIMT_ALL_LANES, halves[id ^ 1] < 0), __ATOMIC_RELAXED);
    else
        __atomic_fetch_or(&least, -simt_any(SIMT_ALL_LANES, 1), __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&lock_free, &seen, seen + 1, 0, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
        continue;
    halves[id] =
        (short)simt_shuffle_xor(SIMT_ALL_LANES, (int)simt_ballot(SIMT_ALL_LANES, id & 2), 1);
}

int main(void)
{
    unsigned count = BLOCKS * THREADS;
    return simt_launch(kernel, NULL, BLOCKS, THREADS) || sum != count * (count - 1) / 2 ||
           votes != count / 2 || least != -1 || lock_free != count || results[7] != 3.5;
}
