/* Each thread of a grid fills argv[1] KiB of its stack, and waits for the rest of its block. */
#include <simt.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 4, THREADS = 256 };

static unsigned words, sums[BLOCKS * THREADS];

static void fill(void *unused)
{
    (void)unused;
    volatile unsigned local[words];
    for (unsigned i = 0; i < words; i++)
        local[i] = i + 1;
    simt_barrier();
    sums[simt_global_id()] = local[words - 1];
}

int main(int argc, char **argv)
{
    words = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) * 256 : 256;
    simt_launch_config config = {
        .grid = {BLOCKS}, .block = {THREADS}, .stack_size = 4 * words + 1024};
    if (simt_launch_grid(fill, NULL, &config))
        return 1;
    printf("%u\n", sums[0] + sums[BLOCKS * THREADS - 1]);
    return 0;
}
