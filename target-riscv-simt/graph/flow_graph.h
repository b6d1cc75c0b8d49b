/* The control-flow graph of a whole program, recovered from its binary as it is needed. It may miss
 * code or edges; those who use it must stay correct. Host threads may share it. */
#pragma once

#include "target-riscv-simt/graph/flow_blocks.h"

typedef struct FlowGraph FlowGraph;

FlowGraph *flow_graph_new(const Program *program);
void flow_graph_free(FlowGraph *graph);

/* The block that holds `pc`, or NULL. */
const FlowBlock *flow_graph_find(FlowGraph *graph, GuestAddr pc);
