/* Moves an array of structures of doubles: every access is strided. */
#include "spmd.h"

enum { COUNT = 8192, STEPS = 512 };

static struct {
    double x, y, dx, dy;
} particles[COUNT];

static void init(unsigned tid)
{
    particles[tid].x = unit_float(tid);
    particles[tid].y = unit_float(~tid);
}

static void move(unsigned tid)
{
    double x = particles[tid].x, y = particles[tid].y, pull = 0.01 / (0.1 + x * x + y * y);
    particles[tid].x = x + (particles[tid].dx -= x * pull);
    particles[tid].y = y + (particles[tid].dy -= y * pull);
}

unsigned workload(void)
{
    spmd(init, COUNT);
    for (u32 step = 0; step < STEPS; step++)
        spmd(move, COUNT);
    return checksum(particles, sizeof particles);
}
