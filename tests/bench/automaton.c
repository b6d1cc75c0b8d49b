/* Each thread interprets its own random program through a jump table, with recursion: nearly the
 * worst divergence that there is. */
#include "spmd.h"

enum { THREADS = 1 << 14, STEPS = 256 };

static u32 results[THREADS];

static u32 interpret(u32 program, u32 value, u32 steps)
{
    while (steps--) {
        program = program * 1664525 + 1013904223;
        switch (program >> 29) {
        case 0:
            value += program;
            break;
        case 1:
            value ^= value >> 7;
            break;
        case 2:
            value *= 33;
            break;
        case 3:
            value -= steps;
            break;
        case 4:
            value = ~value;
            break;
        case 5:
            value += interpret(value, program, steps / 16);
            break;
        default:
            value = value << 3 | value >> 29;
        }
    }
    return value;
}

static void run(unsigned tid)
{
    results[tid] = interpret(mix32(tid), tid, STEPS);
}

unsigned workload(void)
{
    spmd(run, THREADS);
    return checksum(results, sizeof results);
}
