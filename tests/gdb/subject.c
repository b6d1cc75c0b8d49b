/* The program that most of the gdb tests debug. Comments mark the lines that they name. */
#include <assert.h>
#include <simt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noipa))

enum { THREADS = 64 };

int out[THREADS], last_writer, table[THREADS];
volatile int sink;

KEPT int f(int tid, float x)
{
    return tid * 3 + (int)x; /* in f */
}

KEPT int square(int n)
{
    return n * n;
}

KEPT int triangle(int n)
{
    if (n == 0)
        return 0;
    int below = triangle(n - 1);
    sink = below;
    return below + n; /* after recursion */
}

KEPT int wander(int tid)
{
    int value = tid; /* start of wander */
    if (tid % 3 == 0)
        value += square(tid);
    else
        value -= 7;
    for (int i = 0; i < tid % 4; i++) {
        sink = i;
        value += 5;
    }
    value += triangle(tid % 3);
    return value; /* end of wander */
}

/* Odd and even lanes call f apart, from two places. */
KEPT void paths(void *unused)
{
    int tid = (int)simt_global_id(), value;
    (void)unused;
    if (tid % 2) { /* first branch */
        value = f(tid, (float)tid / 2);
        sink = 1; /* odd side */
    } else {
        value = f(tid, (float)tid / 2) + 1;
        sink = 2; /* even side */
    }
    out[tid] = value;  /* store out */
    last_writer = tid; /* store last */
}

KEPT void wandering(void *only)
{
    int tid = only ? *(int *)only : (int)simt_global_id();
    out[tid] = wander(tid); /* call wander */
    sink = tid;             /* after wander */
}

KEPT void exchange(void *unused)
{
    int tid = (int)simt_thread_id(), *shared = simt_shared();
    volatile int local = tid;
    (void)unused;
    shared[tid] = tid + 100; /* before barrier */
    simt_barrier();
    out[tid] = shared[THREADS - 1 - tid]; /* after barrier */
    local += 1000;
    sink = local;
}

KEPT void fill(void *unused)
{
    int tid = (int)simt_global_id();
    (void)unused;
    table[tid] = tid;
    simt_barrier();
    if (tid == 50)
        table[tid - 13] = -1; /* bad store */
    sink = tid;
}

KEPT void verify(void *unused)
{
    (void)unused;
    assert(table[simt_global_id()] >= 0); /* failing assert */
}

KEPT void crash(void *null)
{
    int *target = simt_global_id() == 37 ? null : &out[simt_global_id()];
    *target = 1; /* bad address */
}

KEPT void stuck(void *unused)
{
    (void)unused;
    if (simt_global_id() == 0)
        simt_sync_warp(SIMT_ALL_LANES); /* lonely collective */
    else
        simt_barrier();
}

KEPT void endless(void *unused)
{
    (void)unused;
    while (sink != -1)
        sink = 0;
}

static void echo(void)
{
    char line[32];
    while (fgets(line, sizeof line, stdin))
        printf("read %s", line);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "paths";
    int only = argc > 2 ? atoi(argv[2]) : 0, sum = 0;
    if (!strcmp(mode, "paths"))
        simt_launch(paths, NULL, 2, THREADS / 2); /* launch paths */
    if (!strcmp(mode, "wander"))
        simt_launch(wandering, argc > 2 ? &only : NULL, 1, argc > 2 ? 1 : THREADS);
    if (!strcmp(mode, "exchange"))
        simt_launch(exchange, NULL, 1, THREADS);
    if (!strcmp(mode, "assert")) {
        simt_launch(fill, NULL, 1, THREADS);
        simt_launch(verify, NULL, 1, THREADS);
    }
    if (!strcmp(mode, "crash"))
        simt_launch(crash, NULL, 1, THREADS);
    if (!strcmp(mode, "stuck"))
        simt_launch(stuck, NULL, 1, THREADS);
    if (!strcmp(mode, "endless"))
        simt_launch(endless, NULL, 1, THREADS);
    if (!strcmp(mode, "echo"))
        echo();
    for (int i = 0; i < THREADS; i++)
        sum += out[i];
    printf("sum %d\n", sum);
    return only == 99 ? 9 : 0; /* end of main */
}
