/* Adds up twelve ones with a warp of eight lanes, and gets it wrong. See ../debugging.md. */
#include <assert.h>
#include <simt.h>

enum { COUNT = 12, LANES = 8 };

int values[COUNT] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
int total;

static void add_up(void *unused)
{
    unsigned lane = simt_lane_id();
    for (unsigned i = lane; i < COUNT; i += LANES) {
        int sum = values[i];
        for (unsigned distance = LANES / 2; distance; distance /= 2)
            sum += simt_shuffle_down(simt_active_mask(), sum, distance);
        if (lane == 0)
            total += sum;
    }
}

int main(void)
{
    simt_launch(add_up, NULL, 1, LANES);
    assert(total == COUNT);
    return 0;
}
