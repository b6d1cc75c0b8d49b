/* Directed graphs on the nodes 0 to count - 1, and what is computed on them. Nothing here recurses
 * as deep as a graph is long, since the guest chooses that. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_NODE UINT32_MAX

typedef struct {
    uint32_t from, to;
} Edge;

/* Node n's neighbours are nodes[first[n]] up to nodes[first[n + 1]]. */
typedef struct {
    uint32_t *first, *nodes;
} Adjacency;

typedef struct {
    uint32_t count;
    Adjacency out, in;
} Digraph;

Digraph digraph_new(uint32_t count, const GArray *edges);
void digraph_clear(Digraph *graph);

/* A rank for each node: see FlowBlock. */
uint32_t *digraph_rank(const Digraph *graph);

/* Each node's immediate post-dominator, or NO_NODE. Ways that cannot lead to one of the `exits`, as
 * that of a failed assertion, count only for nodes that have no other. */
uint32_t *digraph_post_dominators(const Digraph *graph, const bool *exits);
