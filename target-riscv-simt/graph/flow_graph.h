/* The control-flow graph of a machine's programs, recovered from their binaries as it is needed. It
 * may miss code or edges; those who use it must stay correct. Host threads may search it at once.
 */
#pragma once

#include "target-riscv-simt/graph/flow_blocks.h"

typedef struct FlowGraph FlowGraph;

FlowGraph *flow_graph_new(void);
void flow_graph_free(FlowGraph *graph);

/* The graph borrows a program until it is removed. No search may be going on. */
void flow_graph_add(FlowGraph *graph, const Program *program);
void flow_graph_remove(FlowGraph *graph, const Program *program);

/* The block that holds `pc`, or NULL. */
const FlowBlock *flow_graph_find(FlowGraph *graph, GuestAddr pc);
