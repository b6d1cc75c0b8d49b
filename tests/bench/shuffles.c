/* shuffles ROUNDS: butterfly sums across each warp, and a vote. */
#include <simt.h>
#include <stdlib.h>

static volatile unsigned sink;

static void kernel(void *rounds)
{
    unsigned value = simt_global_id();
    for (size_t round = 0; round < (size_t)rounds; round++) {
        for (unsigned distance = 1; distance < 32; distance *= 2)
            value += simt_shuffle_xor(SIMT_ALL_LANES, value, distance);
        value += (unsigned)simt_any(SIMT_ALL_LANES, value & 1) + simt_lane_id();
    }
    sink = value;
}

int main(int argc, char **argv)
{
    return argc != 2 || simt_launch(kernel, (void *)strtoul(argv[1], NULL, 10), 1, 32);
}
