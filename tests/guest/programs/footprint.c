/* footprint BLOCKS: runs that many blocks of 1,000 threads and prints how many ran. Then it waits
 * for the end of its input, so that the test can look at the emulator's memory. */
#include "cases.h"

#include <stdatomic.h>

static atomic_uint blocks_run;

KERNEL(touch_everything)
{
    volatile unsigned on_stack = simt_global_id();

    ((unsigned *)simt_shared())[simt_thread_id()] = on_stack;
    if (simt_thread_id() == 0)
        blocks_run++;
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    launch(touch_everything, NULL, atoi(argv[1]), 1000);
    printf("%u\n", blocks_run);
    return getchar() != EOF;
}
