/* mixed_work BLOCKS THREADS: writes each thread's results of work that does not depend on the warp
 * size. test_launch.py computes the same. */
#include "cases.h"

#include <math.h>
#include <stdatomic.h>

enum { MAX_THREADS = 2048, BUCKETS = 7 };

typedef struct {
    double root;
    uint32_t steps, fibonacci, dispatched, sorted, block_sum, survivor, bucket_size, unused;
} Result;

static Result results[MAX_THREADS];
static atomic_uint buckets[BUCKETS];

static uint32_t collatz_steps(uint64_t n)
{
    uint32_t steps = 0;

    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

static uint32_t fibonacci(uint32_t n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static uint32_t square(uint32_t n)
{
    return n * n;
}

static uint32_t invert(uint32_t n)
{
    return ~n;
}

static uint32_t third(uint32_t n)
{
    return n / 3;
}

static int compare_bytes(const void *a, const void *b)
{
    return *(const uint8_t *)a - *(const uint8_t *)b;
}

/* Lanes index their stacks differently, by the byte. */
static uint32_t sort_four(uint32_t seed)
{
    uint32_t word = seed * 2654435761u;

    qsort(&word, sizeof word, 1, compare_bytes);
    return word;
}

static uint32_t block_sum(uint32_t value)
{
    uint32_t *partial = simt_shared();
    unsigned id = simt_thread_id();

    partial[id] = value;
    for (unsigned stride = 1; stride < simt_block_size(); stride *= 2) {
        simt_barrier();
        if (id % (2 * stride) == 0 && id + stride < simt_block_size())
            partial[id] += partial[id + stride];
    }
    simt_barrier();
    return partial[0];
}

KERNEL(work)
{
    static uint32_t (*const operations[])(uint32_t) = {square, invert, third};
    unsigned id = simt_global_id();
    Result *result = &results[id];

    result->root = sqrt(id) / 3;
    result->steps = collatz_steps(id + 1);
    result->fibonacci = fibonacci(id % 9);
    result->dispatched = operations[id % COUNT(operations)](id);
    result->sorted = sort_four(id);
    result->block_sum = block_sum(result->steps);
    atomic_fetch_add(&buckets[result->steps % BUCKETS], 1);
}

/* The odd threads leave, and the rest meet at two different barrier instructions. */
KERNEL(outlive)
{
    uint32_t *posted = simt_shared();
    unsigned id = simt_thread_id(), next = id + 2 < simt_block_size() ? id + 2 : 0;
    Result *result = &results[simt_global_id()];

    result->bucket_size = buckets[result->steps % BUCKETS];
    if (id % 4 == 1)
        return;
    if (id % 4 == 3)
        simt_exit();
    posted[id] = simt_global_id();
    if (id % 4 == 0) {
        simt_barrier();
        result->survivor = posted[next];
    } else {
        posted[id] += 5000;
        simt_barrier();
        result->survivor = 2 * posted[next];
    }
}

int main(int argc, char **argv)
{
    assert(argc == 3);
    unsigned blocks = atoi(argv[1]), threads = atoi(argv[2]);

    assert(blocks * threads <= MAX_THREADS);
    launch(work, NULL, blocks, threads);
    launch(outlive, NULL, blocks, threads);
    fwrite(results, sizeof *results, blocks * threads, stdout);
    return 0;
}
