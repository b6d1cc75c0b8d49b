/* causes CASE SIZE: OpenMP programs, one for each thing that makes real programs slow on warps.
 * Each prints a checksum that does not depend on the number of threads. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From <omp.h>, which the linter does not find for RISC-V. */
int omp_get_thread_num(void), omp_get_num_threads(void);

enum { CELLS = 1 << 14, SIDE = 128 };

static unsigned cells[CELLS];

static unsigned mix(unsigned x)
{
    x = (x ^ x >> 16) * 0x85ebca6bu;
    return x ^ x >> 13;
}

static unsigned collatz_steps(unsigned start)
{
    unsigned steps = 0;
    for (unsigned long x = start % 4096 + 1; x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    return steps;
}

static void work_alone(int size)
{
    for (int i = 0; i < 4096 * size; i++)
        cells[i % CELLS] += collatz_steps(mix(i));
}

static void start_threads(void)
{
#pragma omp parallel for
    for (int i = 0; i < CELLS; i++)
        cells[i] = mix(i);
}

/* Paths of one lane: all threads walk a list, and each works on the items that it owns. */
static void owners(int size)
{
#pragma omp parallel
    for (int i = 0, own = omp_get_thread_num(), all = omp_get_num_threads(); i < 64 * size; i++) {
        for (int j = 0; i % 256 % all == own && j < 64; j++)
            cells[i % 256 * 64 + j] += collatz_steps(mix(64 * i + j));
    }
}

/* Serial code, while the other threads wait for the next parallel region. */
static void afterwards(int size)
{
    start_threads();
    work_alone(size);
}

static __attribute__((noinline)) unsigned descend(unsigned value, int depth)
{
    volatile unsigned kept[4] = {value, mix(value)};
    return depth ? descend(kept[1], depth - 1) + descend(kept[0] + 1, depth - 1) : kept[1];
}

/* Calls and spills, on stacks that lie far apart. */
static void stacks(int size)
{
#pragma omp parallel for
    for (int i = 0; i < 1024; i++) {
        for (int round = 0; round < size; round++)
            cells[i] += descend(i + round, 6);
    }
}

/* Many short parallel regions, with a barrier in each. */
static void barriers(int size)
{
    for (int round = 0; round < 64 * size; round++) {
#pragma omp parallel
        for (int half = 0; half < 2; half++) {
#pragma omp for
            for (int i = 0; i < CELLS / 4; i++)
                cells[half * CELLS / 2 + i] += mix(cells[!half * CELLS / 2 + i] + round);
        }
    }
}

/* A static schedule gives each thread rows of its own, in which it follows indexes. */
static void scattered(int size)
{
    start_threads();
#pragma omp parallel for
    for (int row = 0; row < SIDE; row++) {
        unsigned *own = cells + row * SIDE, place = 0;
        for (int i = 0; i < 4096 * size; i++)
            place = (own[place % SIDE] += i) >> 3;
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int size);
    } cases[] = {{"owners", owners}, {"alone", work_alone},  {"afterwards", afterwards},
                 {"stacks", stacks}, {"barriers", barriers}, {"scattered", scattered}};
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) != 0)
            continue;
        cases[i].run((int)strtol(argv[2], NULL, 10));
        unsigned sum = 0;
        for (int cell = 0; cell < CELLS; cell++)
            sum = mix(sum + cells[cell]);
        return printf("%08x\n", sum) < 0;
    }
    return 2;
}
