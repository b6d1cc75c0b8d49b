/* launches COUNT BLOCKS THREADS: very short threads, to time all but the threads themselves. */
#include <simt.h>
#include <stdlib.h>

static volatile unsigned slots[1024];

static void kernel(void *unused)
{
    (void)unused;
    unsigned id = simt_global_id();
    slots[simt_thread_id()] = id;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    unsigned blocks = strtoul(argv[2], NULL, 10), threads = strtoul(argv[3], NULL, 10);
    for (unsigned long count = strtoul(argv[1], NULL, 10); count; count--) {
        if (simt_launch(kernel, NULL, blocks, threads))
            return 1;
    }
    return 0;
}
