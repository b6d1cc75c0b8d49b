/* The guest of the library's tests. Its first argument says what it does. */
#include <errno.h>
#include <fcntl.h>
#include <simt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 256 };

static union {
    float value;
    unsigned bits;
} results[THREADS][4];

static volatile float tiny = 1e-30f, zero = 0;
static volatile int counter;

/* Its results are inexact, subnormal and invalid, so they would show any of the host's modes. */
static void compute(void *rounds)
{
    unsigned id = simt_global_id();
    float sum = 0;
    for (unsigned i = 1; i < (size_t)rounds + id % 7; i++)
        sum += 1.0f / (float)(i + id);
    results[id][0].value = sum;
    results[id][1].value = tiny * 1e-10f * (float)id;
    results[id][2].value = results[id][1].value * 1e20f;
    results[id][3].value = zero / zero;
}

static void race(void *unused)
{
    counter = simt_global_id();
}

static void fault(void *unused)
{
    if (simt_global_id() == 37)
        *(volatile int *)24 = 1;
}

static int print_floats(void)
{
    simt_launch(compute, (void *)2000, THREADS / 32, 32);
    simt_launch(race, NULL, 1, 2);
    for (unsigned id = 0; id < THREADS; id++)
        printf("%x %x %x %x\n", results[id][0].bits, results[id][1].bits, results[id][2].bits,
               results[id][3].bits);
    return 0;
}

/* Exits with the error number that ends the writing. */
static int write_for_ever(int fd)
{
    while (write(fd, results, sizeof results) > 0)
        continue;
    return errno;
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "";
    if (!strcmp(task, "floats"))
        return print_floats();
    if (!strcmp(task, "fault"))
        return simt_launch(fault, NULL, 2, 32);
    if (!strcmp(task, "write"))
        return write_for_ever(argc > 2 ? open(argv[2], O_WRONLY | O_CREAT, 0600) : STDOUT_FILENO);
    if (!strcmp(task, "read"))
        return read(STDIN_FILENO, results, 1);
    while (!strcmp(task, "count"))
        counter++;
    simt_launch(compute, (void *)2, 2, 32);
    return 7;
}
