/* Does all that a replay could get wrong: reads input, clocks and random bytes, writes output and a
 * file, maps and unmaps memory, and launches kernels that wait for each other in several ways. */
#include <fcntl.h>
#include <simt.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 40, BLOCKS = 3, MAPPED = 256 << 10 };

static _Thread_local unsigned own = 7;
static unsigned results[BLOCKS * THREADS], total;
static atomic_uint lock, product = 1;

static unsigned read_time(void)
{
    unsigned long now;
    __asm__ volatile("rdtime %0" : "=r"(now));
    return now;
}

static void exchange(void *seed)
{
    unsigned *shared = simt_shared(), id = simt_thread_id();
    unsigned *cell = malloc(sizeof *cell);
    *cell = *(unsigned *)seed + read_time();
    for (unsigned round = 0; round < id % 5; round++)
        own = own * 31 + *cell;
    shared[id] = own;
    simt_barrier();
    results[simt_global_id()] += shared[(id + 1) % THREADS];
    free(cell);
    if (id == 9)
        printf("block ");
}

static void contend(void *unused)
{
    while (atomic_exchange(&lock, 1))
        continue;
    total = total * 3 + simt_global_id();
    atomic_store(&lock, 0);
    unsigned seen = product;
    while (!atomic_compare_exchange_weak(&product, &seen, seen * 5 + 1))
        continue;
}

static unsigned use_memory(unsigned seed)
{
    unsigned *words = mmap(0, MAPPED, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (unsigned i = 0; i < MAPPED / sizeof *words; i += 32)
        words[i] += seed = seed * 69069 + 1;
    munmap(words, MAPPED);
    return seed;
}

int main(void)
{
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (char letter; read(0, &letter, 1) == 1;) {
        unsigned seed = use_memory(letter + clock());
        simt_launch_config config = {
            {BLOCKS}, {THREADS}, 256 << letter % 2, 1024 << letter % 3 * 2};
        simt_launch_grid(exchange, &seed, &config);
        config.block.x = 6;
        simt_launch_grid(contend, NULL, &config);
        printf("%c\n", letter);
        write(log, &letter, 1);
    }
    return 3;
}
