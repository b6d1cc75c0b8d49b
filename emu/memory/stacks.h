/* The private stacks of warps' threads.
 *
 * The guest sees each stack as linear memory with an unmapped gap below it. The host stores the
 * stacks of one warp interleaved by word: word k of every lane forms row k, so that a spill by the
 * whole warp is one vector store. */
#pragma once

#include "emu/base/types.h"

enum { STACK_GAP = 4096 };

typedef struct {
    GuestAddr base;     /* lowest address of the first stack */
    uint64_t size;      /* of each stack; a multiple of 16 */
    uint64_t stride;    /* from one lane's stack to the next's */
    unsigned warps;     /* 0 while there are no stacks */
    unsigned lanes;     /* stacks per warp */
    unsigned word_size; /* bytes that a lane has in each row */
    unsigned row_size;
    size_t warp_bytes; /* host bytes from one warp's rows to the next's */
    uint8_t *rows;
} Stacks;

/* Given size, word_size and row_size, places the warps' rows from `rows` on. */
void stacks_lay_out(Stacks *stacks, uint8_t *rows);

static inline GuestAddr stacks_bottom(const Stacks *stacks, unsigned warp, unsigned lane)
{
    return stacks->base + ((uint64_t)warp * stacks->lanes + lane) * stacks->stride;
}

static inline uint8_t *stacks_rows(const Stacks *stacks, unsigned warp)
{
    return stacks->rows + warp * stacks->warp_bytes;
}

/* Whether the address lies in a stack or in the gap between two. */
static inline bool stacks_span(const Stacks *stacks, GuestAddr address)
{
    return address - stacks->base < (uint64_t)stacks->warps * stacks->lanes * stacks->stride;
}

/* Where the byte at `address` is stored, and how many guest bytes lie in a row from there on.
 * NULL outside the stacks. */
uint8_t *stacks_locate(const Stacks *stacks, GuestAddr address, uint64_t *run);
