/* The program for the tests of float conditions, NaNs and thread-local variables. */
#include <errno.h>
#include <math.h>
#include <simt.h>
#include <stdlib.h>

#define KEPT __attribute__((noipa))

enum { THREADS = 1 << 16, ODD_ONE = 60001 };

typedef struct {
    short tag;
    float mass;
    double at[2];
} Body;

Body bodies[THREADS];
float x[THREADS];
volatile float a, b, c, result;
volatile double wide;

_Thread_local int mine = 5;
static _Thread_local float pair[2];
_Thread_local int tag; /* also the name of a member */

KEPT float weigh(const Body *body, float v, double d, int i)
{
    return body->mass * v + (float)d + (float)i; /* in weigh */
}

KEPT void scale(void *unused)
{
    int i = (int)simt_global_id();
    (void)unused;
    bodies[i] = (Body){(short)-(i % 1000), (float)i / 4, {i, -i}};
    result = weigh(&bodies[i], x[i], i * 0.1, i);
}

/* Optimised, these exist only as recipes in the debug information. */
KEPT void recipes(void *unused)
{
    int i = (int)simt_global_id();
    float twice = x[i] * 2, scaled = (float)i * 0.25f - 3;
    double negative = -(double)x[i];
    (void)unused, (void)scaled, (void)negative;
    x[i] = twice; /* store twice */
}

/* Thread n makes a NaN in the nth way. The others only pass one on, or come close. */
KEPT void spoil(void *unused)
{
    unsigned i = simt_global_id();
    (void)unused;
    result = (i == 3 ? -a : a) + a;
    result = (i == 5 ? a : -a) - a;
    result = (i == 7 ? b : c) * a;
    result = (i == 9 ? b : c) / b;
    wide = sqrt(i == 11 ? -wide : 4); /* root */
    result = fmaf(a, c, i == 13 ? -a : a);
    result = x[ODD_ONE] * c;
}

KEPT void seen(void)
{
}

KEPT void own(void *unused)
{
    int i = (int)simt_global_id();
    (void)unused;
    mine += i;
    pair[1] = (float)i + pair[0] + 0.5f;
    tag = -i;
    errno = i % 7;
    seen();
}

int main(int argc, char **argv)
{
    x[ODD_ONE] = NAN;
    x[50000] = 2.5f;
    x[40000] = -INFINITY;
    a = INFINITY, b = 0, c = 2, wide = 1;
    switch (argc > 1 ? argv[1][0] : 0) {
    case 'n':
        return simt_launch(spoil, NULL, 1, 16);
    case 'r':
        return simt_launch(recipes, NULL, THREADS / 64, 64);
    case 't':
        return simt_launch(own, NULL, 2, 32) + (int)pair[0];
    default:
        return simt_launch(scale, NULL, THREADS / 64, 64);
    }
}
