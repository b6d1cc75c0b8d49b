/* Guest addresses and sets of lanes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero-extended on a 32-bit guest. */
typedef uint64_t GuestAddr;

/* Bit i is lane i. */
typedef uint64_t LaneMask;

enum { MAX_LANES = 64 };

static inline LaneMask lane_bit(unsigned lane)
{
    return (LaneMask)1 << lane;
}

/* Lanes 0 to count - 1, for a count of 1 to 64. */
static inline LaneMask lanes_below(unsigned count)
{
    return ~(LaneMask)0 >> (MAX_LANES - count);
}

static inline unsigned lanes_count(LaneMask lanes)
{
#if defined(__x86_64__) && !defined(__POPCNT__)
    /* Counting would be a call, and most masks have no gap. */
    if (lanes && !(lanes & (lanes + 1)))
        return MAX_LANES - (unsigned)__builtin_clzll(lanes);
#endif
    return (unsigned)__builtin_popcountll(lanes);
}

/* The lowest and the highest lane of a mask that is not empty. */
static inline unsigned lanes_first(LaneMask lanes)
{
    return (unsigned)__builtin_ctzll(lanes);
}

static inline unsigned lanes_last(LaneMask lanes)
{
    return MAX_LANES - 1 - (unsigned)__builtin_clzll(lanes);
}

/* The lowest lane of a mask, and those that follow it without a gap. */
static inline LaneMask lanes_first_run(LaneMask lanes)
{
    return lanes & ~(lanes + (lanes & -lanes));
}

/* Declares `lane` and runs the body for each lane of `lanes`, in ascending order. */
#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (LaneMask lane##_left = (lanes), lane = 0;                                                 \
         lane##_left && ((lane) = lanes_first(lane##_left), true); lane##_left &= lane##_left - 1)
