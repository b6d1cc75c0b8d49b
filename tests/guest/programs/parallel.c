/* Launches that are long enough to be spread over host threads. */
#include "cases.h"

#include <stdatomic.h>

enum { BLOCKS = 512, THREADS = 64, TOTAL = BLOCKS * THREADS };

/* Work between the steps that matter, so that several host threads are worth having. */
static unsigned churn(unsigned value)
{
    for (int i = 0; i < 100; i++)
        value = (value ^ value >> 7) * 33 + 1;
    return value;
}

static unsigned results[TOTAL];
static atomic_uint counter, bins[7], swapped;
static atomic_uchar bytes[4];
static atomic_flag guard;
static unsigned guarded;

KERNEL(count_in_every_way)
{
    unsigned id = simt_global_id();
    for (int round = 0; round < 4; round++) {
        results[id] = churn(results[id]);
        counter++;
        bins[id % 7] += 2;
    }
    if (id % 16 == 0) {
        bytes[id / 16 % 4]++;
        unsigned old = swapped;
        while (!atomic_compare_exchange_weak(&swapped, &old, old + 3))
            continue;
    }
    if (simt_thread_id() == 0) {
        while (atomic_flag_test_and_set(&guard))
            continue;
        guarded = guarded + 1 + (churn(id) == 0);
        atomic_flag_clear(&guard);
    }
}

static void atomics(void)
{
    unsigned sum = 0;
    launch(count_in_every_way, NULL, BLOCKS - 4, THREADS);
    for (int i = 0; i < 7; i++)
        sum += bins[i];
    printf("%u %u %u %u %u\n", counter, sum, bytes[3], swapped, guarded);
}

KERNEL(reduce)
{
    unsigned *shared = simt_shared(), own = simt_thread_id(), id = simt_global_id();
    shared[own] = id % 3 ? churn(id) : 1;
    for (unsigned half = THREADS / 2; half; half /= 2) {
        simt_barrier();
        if (own < half)
            shared[own] += shared[own + half];
    }
    simt_barrier();
    results[id] += shared[0];
}

static void barriers(void)
{
    unsigned sum = 0;
    for (int round = 0; round < 3; round++)
        launch(reduce, NULL, BLOCKS, THREADS);
    for (int i = 0; i < TOTAL; i++)
        sum += results[i];
    printf("%u\n", sum);
}

KERNEL(talk)
{
    unsigned id = simt_global_id();
    results[id] = churn(churn(id));
    if (id % 1000 == 0) {
        char *text = malloc(100000);
        sprintf(text, "thread %u", id);
        printf("%s ", text);
        results[id] = churn(results[id]);
        puts("speaks");
        free(text);
    }
}

static void output(void)
{
    launch(talk, NULL, BLOCKS, THREADS);
}

KERNEL(fail_late)
{
    unsigned id = simt_global_id();
    unsigned *volatile target = id == 30000 ? NULL : &results[id];
    *target = churn(id);
}

static void fault(void)
{
    launch(fail_late, NULL, BLOCKS, THREADS);
}

KERNEL(hang_late)
{
    results[simt_global_id()] = churn(simt_global_id());
    if (simt_global_id() == 30000)
        simt_sync_warp(SIMT_ALL_LANES);
    simt_barrier();
}

static void deadlock(void)
{
    launch(hang_late, NULL, BLOCKS, THREADS);
}

MAIN(CASE(atomics), CASE(barriers), CASE(output), CASE(fault), CASE(deadlock))
