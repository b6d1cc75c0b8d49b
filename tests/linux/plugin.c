/* A shared library, which dynamic.c is linked with or opens. */
#include <stdlib.h>

_Thread_local int calls_by_thread = 5;
int unguarded_total;

int plugin_triple(int x)
{
    calls_by_thread++;
    return 3 * x; /* triple */
}

int plugin_load(int (*callback)(void), const volatile int *address)
{
    return callback() + *address; /* load */
}

void *plugin_race(void *unused)
{
    unguarded_total++; /* race */
    return unused;
}

/* Lanes part in each round. Unlikely blocks lie after the return, so only a graph finds their join.
 */
long plugin_collatz(long n)
{
    long steps = 0;
    for (int round = 0; round < 2000; round++) {
        if (__builtin_expect(n % 2, 0))
            n = 3 * n + 1, steps++;
        else
            n /= 2;
        n += n < 5 ? round : 0;
    }
    return steps;
}
