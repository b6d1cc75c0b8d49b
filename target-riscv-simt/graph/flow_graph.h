/* The control-flow graph of a whole program, recovered from its binary, with what a compiler would
 * have told the hardware. It may miss code or edges; those who use it must stay correct.
 *
 * A call is an edge to the instruction after it if the callee can return; a tail call, a jump. */
#pragma once

#include "emu/program.h"
#include "emu/target.h"

typedef struct {
    GuestAddr start, end;
    /* A topological order, in which a loop's head follows its body and precedes its exits. */
    uint32_t rank;
    GuestAddr join; /* its immediate post-dominator; NO_JOIN if that is the function's return */
} FlowBlock;

typedef struct FlowGraph FlowGraph;

FlowGraph *flow_graph_new(const Program *program);
void flow_graph_free(FlowGraph *graph);

/* The block that holds `pc`, or NULL. */
const FlowBlock *flow_graph_find(const FlowGraph *graph, GuestAddr pc);
