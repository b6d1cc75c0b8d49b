/* Small kernels that diverge in different ways. The first argument picks one. */
#include <math.h>

#include "../guest/programs/cases.h"

#define KEPT __attribute__((noipa))

enum { THREADS = 256 };

static unsigned results[THREADS];
static volatile unsigned sink;
static unsigned (*body)(unsigned);

static unsigned next(unsigned state)
{
    return state * 1664525 + 1013904223;
}

KEPT static unsigned rare_work(unsigned x)
{
    for (int i = 0; i < 40; i++) {
        x = next(x);
        if (x >> 29 == 0)
            sink = x / 7;
        x ^= x >> 9;
        x += x << 3;
    }
    return x;
}

KEPT static unsigned table(unsigned x)
{
    for (int i = 0; i < 40; i++) {
        switch ((x = next(x)) >> 29) {
        case 0:
            x += 17;
            break;
        case 1:
            x ^= x >> 3;
            break;
        case 2:
            sink = x;
            break;
        case 3:
            x *= 5;
            break;
        case 4:
            x = ~x;
            break;
        default:
            x -= i;
        }
        x ^= x >> 11;
    }
    return x;
}

KEPT static unsigned search(unsigned x)
{
    unsigned found = 0;
    for (int i = 0; i < 12; i++) {
        for (unsigned tries = 0; tries < 6; tries++) {
            if ((x = next(x)) >> 30 == 0) {
                found += tries;
                break;
            }
            if (x >> 29 == 7)
                continue;
            sink = x;
        }
        found = found * 3 + (x >> 20);
    }
    return found;
}

KEPT static unsigned sorting(unsigned x)
{
    unsigned items[12];
    for (int i = 0; i < 12; i++) {
        int j = i;
        for (x = next(x); j > 0 && items[j - 1] > x; j--)
            items[j] = items[j - 1];
        items[j] = x;
    }
    return items[5];
}

KEPT static unsigned recursion(unsigned x)
{
    if (x % 8 == 0)
        return 1;
    volatile unsigned own = x;
    return recursion(x - 1) * 3 + own;
}

KEPT static unsigned library(unsigned x)
{
    char text[24];
    snprintf(text, sizeof text, "%u %d", next(x) >> x % 32, (int)(1000 * sinf((float)x)));
    return strlen(text) + strtoul(text, NULL, 10);
}

/* A loop with two entries, that ends in a tail call. */
KEPT static unsigned irreducible(unsigned x)
{
    unsigned count = x % 5 + 1;
    if (x & 8)
        goto second;
first:
    sink = x = next(x);
second:
    sink = x += 3;
    if (--count)
        goto first;
    return x & 64 ? rare_work(x) : x;
}

KERNEL(kernel)
{
    results[simt_global_id()] = body(simt_global_id());
}

static int lock;

KERNEL(spin)
{
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) /* spin */
        continue;
    sink++;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
}

int main(int argc, char **argv)
{
    static unsigned (*const bodies[])(unsigned) = {rare_work, table,   search,     sorting,
                                                   recursion, library, irreducible};
    size_t chosen = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    if (chosen >= COUNT(bodies))
        return simt_launch(spin, NULL, 1, 32);
    body = bodies[chosen];
    launch(kernel, NULL, 2, THREADS / 2);
    for (unsigned id = 0; id < THREADS; id++)
        assert(results[id] == body(id));
    return 0;
}
