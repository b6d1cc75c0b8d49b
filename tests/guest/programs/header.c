/* Uses all of <simt.h>, as C99, C11 or C++11. It must run with at least four lanes. */
#include <simt.h>

static int failed_line;

#define CHECK(condition) (void)((condition) || (failed_line = __LINE__))

static int calls;

static unsigned counted(unsigned value)
{
    __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED);
    return value;
}

static void check_ids(void)
{
    CHECK(simt_global_id() == simt_thread_id() && simt_global_size() == simt_block_size());
    CHECK(simt_block_id() == 0 && simt_warp_id() == 0 && simt_lane_id() < simt_warp_size());
    CHECK(simt_global_id_3d().y == simt_thread_id_3d().y && simt_block_id_3d().z == 0);
    CHECK(simt_block_size_3d().y == 2 && simt_grid_size_3d().x == 1);
    CHECK(simt_shared() != 0 && simt_shared_size() == 64);
}

static void check_shuffle_types(unsigned lane)
{
    const volatile int64_t qualified = -(int64_t)lane - 5000000000;
    const signed char narrow = (signed char)-lane;

    CHECK(simt_shuffle(15, qualified, 1) == -5000000001);
    CHECK(simt_shuffle(15, narrow, 3) == -3);
    CHECK(simt_shuffle(15, 0x80000000u + lane, 2) == 0x80000002u);
    CHECK(*simt_shuffle(15, &"abcd"[lane], 2) == 'c');
    CHECK(sizeof simt_shuffle_up(15, 1.0f, 1) == 4 && sizeof simt_shuffle_down(15, 1.0, 1) == 8);
    CHECK(simt_shuffle_xor(15, simt_shuffle_xor(15, lane * 0.5, 1), 2) == (lane ^ 3) * 0.5);
}

static void check_functions(unsigned lane)
{
    simt_mask (*const ballot)(simt_mask, int) = simt_ballot;

    CHECK(ballot(15, lane > 1) == 12 && (simt_any)(15, lane) && !(simt_all)(15, lane));
    CHECK((simt_lane_id)() == lane);
    (simt_sync_warp)(SIMT_ALL_LANES);
    (simt_barrier)();
}

static void check_library(unsigned lane)
{
    SIMT_SHARED(shared, double halves[4]; int first, second;);

    shared->halves[lane] = lane * 0.5;
    simt_barrier();
    CHECK(shared->halves[3 - lane] == (3 - lane) * 0.5 && (void *)shared == simt_shared());
    CHECK(simt_shuffle(15, simt_shuffle_xor(15, lane, 1, 2), 0, 2) == (lane | 1));
    /* NOLINTNEXTLINE(bugprone-infinite-loop): it misreads the copy within __typeof__ */
    CHECK(simt_reduce_add(15, simt_reduce_max(15, lane * 0.5f)) == 6);
    CHECK(simt_reduce_min(15, lane ? (double)lane : __builtin_nan("")) == 1);
    CHECK(simt_match_any(15, simt_match_any(15, lane / 2)) == (lane < 2 ? 3u : 12u));
    CHECK(simt_match_all(15, __builtin_nanf("")) && !simt_match_all(15, lane ? 0.0 : -0.0));
}

static void kernel(void *arg)
{
    const unsigned lane = simt_lane_id();

    (void)arg;
    CHECK(simt_active_mask() == 15);
    if (lane == 2)
        CHECK(simt_active_mask() == 4);
    check_ids();
    check_shuffle_types(lane);
    check_functions(lane);
    check_library(lane);

    /* Sixteen arguments, each evaluated once. */
    simt_sync_warp(counted(15));
    CHECK(simt_shuffle(counted(15), counted(lane) * 1.0, counted(1)) == 1);
    CHECK(simt_ballot(counted(15), counted(lane)) == 14 && simt_any(counted(15), counted(lane)));
    CHECK(simt_shuffle_up(counted(15), counted(7), counted(1), counted(2)) == 7);
    CHECK(simt_reduce_or(counted(15), counted(lane)) == 3);
    CHECK(simt_match_all(counted(15), counted(1)));
    simt_barrier(); /* the barrier */
    CHECK(calls == 4 * 16);
    simt_exit();
}

int main(void)
{
    const simt_launch_config config = {{1, 0, 0}, {2, 2, 0}, 64, 0};

    CHECK(simt_launch_grid(kernel, 0, &config) == 0 && calls > 0);
    return failed_line;
}
