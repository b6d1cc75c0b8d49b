/* collectives SCENARIO THREADS: writes what every collective gave each thread of two blocks. The
 * scenario decides who takes part, with whom, and from where. test_collectives.py has the model. */
#include "cases.h"

enum { BLOCKS = 2, MAX_THREADS = 256 };

typedef struct {
    uint64_t ballot, wide_up;
    double real_xor;
    float single_down;
    int32_t any, all, none, every, indexed, far, synced;
} Record;

static Record records[BLOCKS * MAX_THREADS];

/* A macro, so that SIMT_ALL_LANES stays a constant and each use has addresses of its own. */
#define RUN_ALL(members)                                                                           \
    do {                                                                                           \
        const unsigned id = simt_global_id(), lane = simt_lane_id();                               \
        Record *record = &records[id];                                                             \
        record->ballot = simt_ballot(members, id % 3);                                             \
        record->any = simt_any(members, id % 7 == 0 ? 1ull << 32 : 0);                             \
        record->all = simt_all(members, id % 11);                                                  \
        record->none = simt_any(members, 0);                                                       \
        record->every = simt_all(members, -1);                                                     \
        record->indexed = simt_shuffle(members, -(int)id, (lane * 5 + 2) % simt_warp_size());      \
        record->far = simt_shuffle(members, id, lane + 64);                                        \
        record->wide_up = simt_shuffle_up(members, id * 0x100000003ull, 2);                        \
        record->single_down = simt_shuffle_down(members, id + 0.5f, 3);                            \
        record->real_xor = simt_shuffle_xor(members, id / 3.0, 2);                                 \
        ((unsigned *)simt_shared())[simt_thread_id()] = id;                                        \
        simt_sync_warp(members);                                                                   \
        record->synced = read_lowest_member(simt_ballot(members, 1));                              \
    } while (0)

static unsigned read_lowest_member(simt_mask live)
{
    unsigned first_thread = simt_thread_id() - simt_lane_id();

    return ((unsigned *)simt_shared())[first_thread + __builtin_ctzll(live)];
}

static void dawdle(unsigned rounds)
{
    for (volatile unsigned i = 0; i < rounds; i++)
        continue;
}

KERNEL(together)
{
    RUN_ALL(SIMT_ALL_LANES);
}

/* Some lanes have ended before the others arrive, and some end while those wait. */
KERNEL(exited)
{
    if (simt_lane_id() % 4 == 1)
        return;
    if (simt_lane_id() % 4 != 2) {
        RUN_ALL(SIMT_ALL_LANES);
        return;
    }
    dawdle(simt_lane_id());
}

/* The two sides of a branch meet. One names the members by a constant, and the other does not. */
KERNEL(apart)
{
    volatile simt_mask everyone = SIMT_ALL_LANES;

    if (simt_lane_id() % 3 == 0) {
        RUN_ALL(SIMT_ALL_LANES);
    } else {
        dawdle(simt_lane_id());
        RUN_ALL(everyone);
    }
}

/* Two groups run the very same instructions. */
KERNEL(interleaved)
{
    RUN_ALL(0x5555555555555555ull << simt_lane_id() % 2);
}

/* Groups of five, of which one straddles the halves of the mask, arrive at different times. */
KERNEL(fives)
{
    dawdle(simt_lane_id() % 7);
    RUN_ALL((simt_mask)0x1f << simt_lane_id() / 5 * 5);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        simt_kernel *kernel;
    } scenarios[] = {CASE(together), CASE(exited), CASE(apart), CASE(interleaved), CASE(fives)};

    assert(argc == 3 && atoi(argv[2]) <= MAX_THREADS);
    for (size_t i = 0; i < COUNT(scenarios); i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            launch(scenarios[i].kernel, NULL, BLOCKS, atoi(argv[2]));
    fwrite(records, sizeof *records, BLOCKS * atoi(argv[2]), stdout);
    return 0;
}
