/* Running totals. The lanes of a warp pass their sums through shuffles, which need no memory; the
 * warps of the block then pass theirs through shared memory. Any warp size will do.
 *
 *     rvsimt-cc scan.c -o scan && rvsimt --lanes 8 scan
 */
#include <simt.h>
#include <stdio.h>

enum { COUNT = 1000 };

/* The sum of `value` over this lane and the lower ones. Each round doubles how far it reaches. */
static int scan_warp(int value)
{
    for (unsigned distance = 1; distance < simt_warp_size(); distance *= 2) {
        /* Every lane takes part, even one that has no use for the answer. */
        int below = simt_shuffle_up(SIMT_ALL_LANES, value, distance);

        if (simt_lane_id() >= distance)
            value += below;
    }
    return value;
}

static void scan_block(void *arg)
{
    int *values = arg, *warp_totals = simt_shared();
    int sum = scan_warp(values[simt_thread_id()]);

    /* A last warp that is not full lacks this lane, but no warp comes after it. */
    if (simt_lane_id() == simt_warp_size() - 1)
        warp_totals[simt_warp_id()] = sum;
    simt_barrier();

    for (unsigned warp = 0; warp < simt_warp_id(); warp++)
        sum += warp_totals[warp];
    values[simt_thread_id()] = sum;
}

int main(void)
{
    static int values[COUNT];

    for (int i = 0; i < COUNT; i++)
        values[i] = 2 * i + 1;
    if (simt_launch(scan_block, values, 1, COUNT) < 0)
        return 1;

    for (int i = 0; i < COUNT; i++) {
        if (values[i] != (i + 1) * (i + 1)) {
            fprintf(stderr, "wrong: total %d is %d\n", i, values[i]);
            return 1;
        }
    }
    printf("the first %d odd numbers add up to squares, the last %d: correct\n", COUNT,
           values[COUNT - 1]);
    return 0;
}
