/* Locks that spin, taken by the lanes of one warp. Each case prints the count that they guard. */
#include "cases.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { ROUNDS = 3 };

static atomic_uint word, next_ticket, now_serving;
static atomic_flag flag = ATOMIC_FLAG_INIT;
static volatile unsigned counter;

static void acquire_plain(void)
{
    while (atomic_exchange(&word, 1))
        continue;
}

static void acquire_test_and_set(void)
{
    while (atomic_flag_test_and_set(&flag))
        continue;
}

static void acquire_test_first(void)
{
    do {
        while (atomic_load(&word))
            continue;
    } while (atomic_exchange(&word, 1));
}

static void acquire_ticket(void)
{
    unsigned ticket = atomic_fetch_add(&next_ticket, 1);

    while (atomic_load(&now_serving) != ticket)
        continue;
}

static void acquire_compare_and_swap(void)
{
    unsigned expected = 0;

    while (!atomic_compare_exchange_weak(&word, &expected, simt_global_id() + 1))
        expected = 0;
}

static void acquire_back_off(void)
{
    for (unsigned delay = 1; atomic_exchange(&word, 1); delay = delay < 64 ? 2 * delay : delay)
        for (volatile unsigned i = 0; i < delay; i++)
            continue;
}

static void release_word(void)
{
    atomic_store(&word, 0);
}

static void release_flag(void)
{
    atomic_flag_clear(&flag);
}

static void release_ticket(void)
{
    atomic_fetch_add(&now_serving, 1);
}

typedef struct {
    void (*acquire)(void), (*release)(void);
    bool one_lane_per_warp;
} Contest;

static void increment(void *arg)
{
    const Contest *contest = arg;

    if (contest->one_lane_per_warp && simt_lane_id() != 0)
        return;
    for (int round = 0; round < ROUNDS; round++) {
        contest->acquire();
        counter = counter + 1;
        contest->release();
    }
}

static void compete(Contest contest, unsigned warps)
{
    launch(increment, &contest, 1, warps * simt_warp_size());
    printf("%u\n", counter);
}

#define LOCK_CASE(name, release)                                                                   \
    static void name(void)                                                                         \
    {                                                                                              \
        compete((Contest){acquire_##name, release, false}, 1);                                     \
    }

LOCK_CASE(plain, release_word)
LOCK_CASE(test_and_set, release_flag)
LOCK_CASE(test_first, release_word)
LOCK_CASE(ticket, release_ticket)
LOCK_CASE(compare_and_swap, release_word)
LOCK_CASE(back_off, release_word)

static void across_warps(void)
{
    compete((Contest){acquire_ticket, release_ticket, true}, 4);
}

/* Half of the first warp waits for the last warp, while the other half could run on. */
KERNEL(await_last_warp)
{
    if (simt_thread_id() == simt_block_size() - 1) {
        for (int i = 0; i < 20000; i++)
            counter = counter + 1;
        atomic_store(&word, 1);
    } else if (simt_warp_id() == 0) {
        if (simt_lane_id() % 2 == 0)
            while (!atomic_load(&word))
                continue;
        atomic_fetch_add(&next_ticket, 1);
    }
}

static void another_warp_signals(void)
{
    launch(await_last_warp, NULL, 1, 2 * simt_warp_size());
    printf("%u\n", counter + next_ticket);
}

/* Lanes retry, but one succeeds in every round, so none waits for another. */
KERNEL(add_by_retrying)
{
    unsigned seen = atomic_load(&word);

    while (!atomic_compare_exchange_weak(&word, &seen, seen + 1))
        continue;
}

static void lock_free(void)
{
    launch(add_by_retrying, NULL, 4, 250);
    printf("%u\n", word);
}

MAIN(CASE(plain), CASE(test_and_set), CASE(test_first), CASE(ticket), CASE(compare_and_swap),
     CASE(back_off), CASE(across_warps), CASE(another_warp_signals), CASE(lock_free))
