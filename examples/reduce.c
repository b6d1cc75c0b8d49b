/* Sums an array. Each block folds its part in shared memory, and adds the result to the total.
 *
 *     rvsimt-cc reduce.c -o reduce && rvsimt --stats reduce
 */
#include <simt.h>
#include <stdatomic.h>
#include <stdio.h>

enum { COUNT = 1 << 16, BLOCK_SIZE = 256 };

static unsigned values[COUNT];
static atomic_uint total;

static void reduce(void *arg)
{
    const unsigned *input = arg;
    unsigned *partial = simt_shared();
    unsigned id = simt_thread_id();

    partial[id] = input[simt_global_id()];

    /* The upper half is added to the lower. The threads that still work are thus neighbours, and
     * whole warps skip the addition together. */
    for (unsigned half = BLOCK_SIZE / 2; half > 0; half /= 2) {
        simt_barrier(); /* the last round's sums are all written */
        if (id < half)
            partial[id] += partial[id + half];
    }

    /* Blocks run in no set order, and cannot wait for each other. */
    if (id == 0)
        atomic_fetch_add(&total, partial[0]);
}

int main(void)
{
    const unsigned expected = COUNT / 2 * (COUNT + 1u);

    for (unsigned i = 0; i < COUNT; i++)
        values[i] = i + 1;
    if (simt_launch(reduce, values, COUNT / BLOCK_SIZE, BLOCK_SIZE) < 0)
        return 1;

    printf("1 + 2 + ... + %d = %u: %s\n", COUNT, total, total == expected ? "correct" : "wrong");
    return total != expected;
}
