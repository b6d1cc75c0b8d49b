/* The basic blocks of some code, with what a compiler would have told the hardware.
 *
 * A call is an edge to the instruction after it if the callee can return, or lies in other code; a
 * tail call is a jump. */
#pragma once

#include "emu/cpu/target.h"
#include "emu/loader/program.h"

typedef struct {
    GuestAddr start, end;
    GuestAddr join; /* its immediate post-dominator; NO_JOIN if that is the function's return */
    /* A topological order, in which a loop's head follows its body and precedes its exits. */
    uint32_t rank;
    bool has_previous, has_next; /* the array's neighbouring elements adjoin it in memory */
} FlowBlock;

/* Returns an array of FlowBlock, by address. `code` holds CodeSegment. */
GArray *flow_blocks_new(const Program *program, const GArray *code, uint32_t first_rank);

/* The block that holds `pc`, or NULL. */
const FlowBlock *flow_blocks_find(const GArray *blocks, GuestAddr pc);
