/* `stuck NAME` never ends, or takes long to, in the named way. */
#include <simt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int flag, sink;

static void barrier_against_vote(void *unused)
{
    if (simt_thread_id() == 35)
        sink = simt_any(SIMT_ALL_LANES, 1); /* vote */
    else
        simt_barrier(); /* barrier */
}

static void members_disagree(void *unused)
{
    simt_sync_warp(simt_lane_id() == 0 ? 0x3 : 0x7); /* sync */
}

static void spin_against_barrier(void *unused)
{
    while (simt_warp_id() == 0 && !flag) /* spin */
        continue;
    simt_barrier();
    flag = 1;
}

/* It would end in some centuries, so it is no livelock. */
static void endless(void *unused)
{
    for (unsigned long long round = 1; round; round++)
        sink++; /* endless */
}

/* Lane 0 works for longer than the first examinations for spins, but within the starvation bound.
 */
static void long_wait(void *unused)
{
    unsigned x = 1;
    for (unsigned i = simt_lane_id() == 0 ? 1000000 : 0; i > 0 && !flag; i--)
        x = x * 5 + 1;
    sink = (int)x;
    if (simt_active_mask() != 0xffffffff)
        abort();
}

/* The count keeps this from looking like a spin, so only the starvation bound lets lane 1 run. */
static void disguised_spin(void *unused)
{
    volatile unsigned long long tries = 0;
    while (simt_lane_id() == 0 && !flag && ++tries < ~0ull)
        continue;
    flag = 1;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        simt_kernel *kernel;
        unsigned threads;
    } cases[] = {
        {"barrier_against_vote", barrier_against_vote, 64},
        {"members_disagree", members_disagree, 3},
        {"spin_against_barrier", spin_against_barrier, 64},
        {"endless", endless, 64},
        {"long_wait", long_wait, 32},
        {"disguised_spin", disguised_spin, 2},
    };
    puts("started");
    fflush(stdout);
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(cases[i].name, argv[1]) == 0)
            return simt_launch(cases[i].kernel, NULL, 1, cases[i].threads);
    }
    if (argc > 1 && strcmp(argv[1], "reading") == 0)
        return getchar() == EOF; /* reading */
    endless(NULL);
}
