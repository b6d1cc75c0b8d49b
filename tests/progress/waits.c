/* `waits NAME` has threads wait for each other in the named way, and prints a count. */
#include <sched.h>
#include <simt.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static atomic_uint lock, flag, count;
static volatile unsigned sink;

static void random_back_off(void *unused)
{
    unsigned x = simt_global_id() + 1;
    while (atomic_exchange(&lock, 1)) { /* back-off */
        x = x * 1664525 + 1013904223;
        for (unsigned n = x >> 25; n; n--)
            __asm__ volatile("nop");
    }
    count++;
    lock = 0;
}

static void yielding_lock(void *unused)
{
    while (atomic_exchange(&lock, 1))
        sched_yield();
    count++;
    lock = 0;
}

/* The loop is the same for the whole warp, so no compiler can move the critical section out. */
static void voting_lock(void *unused)
{
    for (int waiting = 1; simt_any(SIMT_ALL_LANES, waiting);) {
        if (waiting && !atomic_exchange(&lock, 1)) {
            count++;
            waiting = 0;
            lock = 0;
        }
    }
}

/* The count of attempts can end the loop, so nothing shows that this is a wait. */
static void counted_turns(void *unused)
{
    for (volatile unsigned long long tries = 1; count != simt_global_id(); tries++) {
        if (!tries)
            abort();
    }
    count++;
}

static void timed_lock(void *unused)
{
    for (time_t start = time(NULL); atomic_exchange(&lock, 1);) {
        if (time(NULL) - start > 1000)
            abort();
    }
    count++;
    lock = 0;
}

static void sleeping_poll(void *unused)
{
    if (simt_thread_id() % 32 == 0) {
        while (flag < 2)
            usleep(1000);
        count++;
    } else if (simt_thread_id() % 32 == 1) {
        flag++;
    }
}

static void sleep_in_step(void *unused)
{
    for (int i = 0; i < 5; i++)
        usleep(100);
    count += simt_active_mask() == 0xffffffff;
}

static void blocks_meet(void *unused)
{
    if (simt_thread_id() == 0) {
        flag++;
        while (flag < simt_global_size() / simt_block_size())
            continue;
    }
    simt_barrier();
    count++;
}

/* Warp 0's loop counts in memory, and warp 1 waits for that count. */
static void counter_ends_spin(void *unused)
{
    if (simt_thread_id() == 0) {
        while (!flag)
            sink++;
    } else if (simt_thread_id() == 32) {
        while (sink < 300000)
            continue;
        flag = 1;
    }
    simt_barrier();
    count++;
}

/* From here on, nobody sets the flag. */

static void vain_vote(void *unused)
{
    while (simt_warp_id() == 0 && simt_any(SIMT_ALL_LANES, !flag)) /* vote */
        sink++;
    simt_barrier();
}

static void vain_yield(void *unused)
{
    while (simt_thread_id() == 0 && !flag) /* yield */
        sched_yield();
    simt_barrier();
}

static void vain_after_work(void *unused)
{
    if (simt_warp_id() == 0) {
        for (volatile unsigned i = 0; i < 100000; i++)
            continue;
        if (simt_thread_id() == 0)
            puts("worked");
        while (!flag) /* after */
            continue;
    }
    simt_barrier();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        simt_kernel *kernel;
        unsigned blocks;
    } cases[] = {
        {"random_back_off", random_back_off, 1},
        {"yielding_lock", yielding_lock, 1},
        {"voting_lock", voting_lock, 1},
        {"counted_turns", counted_turns, 1},
        {"timed_lock", timed_lock, 1},
        {"sleeping_poll", sleeping_poll, 1},
        {"sleep_in_step", sleep_in_step, 1},
        {"blocks_meet", blocks_meet, 3},
        {"counter_ends_spin", counter_ends_spin, 1},
        {"vain_vote", vain_vote, 1},
        {"vain_yield", vain_yield, 1},
        {"vain_after_work", vain_after_work, 1},
    };
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(cases[i].name, argv[1]) == 0)
            simt_launch(cases[i].kernel, NULL, cases[i].blocks, 64);
    }
    printf("%u\n", count);
}
