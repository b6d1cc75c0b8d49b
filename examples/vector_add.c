/* Adds two vectors, with one thread for each of their million elements.
 *
 *     rvsimt-cc vector_add.c -o vector_add && rvsimt --stats vector_add
 */
#include <simt.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 1000000, BLOCK_SIZE = 256 };

/* Kernels see the same memory as main, so nothing is copied to or from a device. */
static float a[COUNT], b[COUNT], sum[COUNT];

static void add(void *arg)
{
    (void)arg;
    unsigned i = simt_global_id();

    if (i < COUNT) /* the last block has threads to spare */
        sum[i] = a[i] + b[i];
}

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        a[i] = i;
        b[i] = 2 * i;
    }

    int status = simt_launch(add, NULL, (COUNT + BLOCK_SIZE - 1) / BLOCK_SIZE, BLOCK_SIZE);
    if (status < 0) {
        fprintf(stderr, "cannot launch: %s\n", strerror(-status));
        return 1;
    }

    for (int i = 0; i < COUNT; i++) {
        if (sum[i] != 3 * i) {
            fprintf(stderr, "wrong: sum[%d] is %g\n", i, sum[i]);
            return 1;
        }
    }
    printf("%d threads added %d pairs: correct\n", COUNT, COUNT);
    return 0;
}
