#include "target-riscv-simt/graph/digraph.h"

enum { MAX_LOOP_DEPTH = 32, MAX_DOMINATOR_PASSES = 32 };

static Adjacency adjacency_new(uint32_t count, const GArray *edges, bool reversed)
{
    const Edge *all = (const Edge *)edges->data;
    Adjacency lists = {g_new0(uint32_t, count + 2), g_new(uint32_t, edges->len + 1)};
    for (guint i = 0; i < edges->len; i++)
        lists.first[(reversed ? all[i].to : all[i].from) + 2]++;
    for (uint32_t node = 0; node < count; node++)
        lists.first[node + 2] += lists.first[node + 1];
    for (guint i = 0; i < edges->len; i++)
        lists.nodes[lists.first[(reversed ? all[i].to : all[i].from) + 1]++] =
            reversed ? all[i].from : all[i].to;
    return lists;
}

Digraph digraph_new(uint32_t count, const GArray *edges)
{
    return (Digraph){count, adjacency_new(count, edges, false), adjacency_new(count, edges, true)};
}

void digraph_clear(Digraph *graph)
{
    g_free(graph->out.first);
    g_free(graph->out.nodes);
    g_free(graph->in.first);
    g_free(graph->in.nodes);
}

/* ---- Depth-first search ---- */

/* A search goes through the nodes of one colour, and gives them another. */
typedef struct {
    uint32_t *colours, *stack, *next_edge;
    uint32_t last_colour;
} Painter;

static Painter painter_new(uint32_t count)
{
    return (Painter){g_new0(uint32_t, count + 1), g_new(uint32_t, count + 1),
                     g_new(uint32_t, count + 1), 0};
}

static void painter_clear(Painter *painter)
{
    g_free(painter->colours);
    g_free(painter->stack);
    g_free(painter->next_edge);
}

/* Writes the nodes that it reaches in postorder, and returns how many there are. */
static uint32_t paint(Painter *p, const Adjacency *lists, uint32_t root, uint32_t old, uint32_t new,
                      uint32_t *postorder)
{
    uint32_t depth = 0, count = 0;
    for (uint32_t node = root;;) {
        if (node != NO_NODE && p->colours[node] == old) {
            p->colours[node] = new;
            p->next_edge[node] = lists->first[node];
            p->stack[depth++] = node;
        }
        if (!depth)
            return count;
        uint32_t top = p->stack[depth - 1];
        node =
            p->next_edge[top] < lists->first[top + 1] ? lists->nodes[p->next_edge[top]++] : NO_NODE;
        if (node == NO_NODE)
            postorder[count++] = p->stack[--depth];
    }
}

/* ---- Ranks ---- */

static bool is_entered_from_outside(const Painter *p, const Digraph *graph, uint32_t node,
                                    uint32_t member, uint32_t finished)
{
    const Adjacency *in = &graph->in;
    for (uint32_t edge = in->first[node]; edge < in->first[node + 1]; edge++) {
        if (p->colours[in->nodes[edge]] != member && p->colours[in->nodes[edge]] != finished)
            return true;
    }
    return in->first[node] == in->first[node + 1];
}

/* Kosaraju's algorithm finds the strongly connected parts in topological order. Each is a loop, and
 * the node by which the first search entered it is its head, even if it has other entries. Without
 * that, the rest is sorted in the same way. */
static void sort_nodes(Painter *p, const Digraph *graph, uint32_t *nodes, uint32_t count,
                       unsigned depth)
{
    if (count < 2 || depth > MAX_LOOP_DEPTH)
        return;
    uint32_t member = ++p->last_colour, finished = ++p->last_colour;
    g_autofree uint32_t *postorder = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        p->colours[nodes[i]] = member;
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_entered_from_outside(p, graph, nodes[i], member, finished))
            found += paint(p, &graph->out, nodes[i], member, finished, postorder + found);
    }
    for (uint32_t i = 0; i < count; i++)
        found += paint(p, &graph->out, nodes[i], member, finished, postorder + found);

    for (uint32_t i = count, done = 0; i-- > 0;) {
        uint32_t size = paint(p, &graph->in, postorder[i], finished, 0, nodes + done);
        if (size)
            sort_nodes(p, graph, nodes + done, size - 1, depth + 1);
        done += size;
    }
}

uint32_t *digraph_rank(const Digraph *graph)
{
    Painter painter = painter_new(graph->count);
    g_autofree uint32_t *nodes = g_new(uint32_t, graph->count + 1);
    uint32_t *ranks = g_new(uint32_t, graph->count + 1);
    for (uint32_t node = 0; node < graph->count; node++)
        nodes[node] = node;
    sort_nodes(&painter, graph, nodes, graph->count, 0);
    for (uint32_t rank = 0; rank < graph->count; rank++)
        ranks[nodes[rank]] = rank;
    painter_clear(&painter);
    return ranks;
}

/* ---- Post-dominators, by the iteration of Cooper, Harvey and Kennedy ---- */

/* One node more than the graph has stands for the way out. */
typedef struct {
    const Digraph *graph;
    Painter painter; /* a node's colour is the round in which it was found to lead out */
    uint32_t *postorder, *numbers, *parents;
    bool *leads_out;
    uint32_t found;
} Dominance;

static void add_exit(Dominance *d, uint32_t node, uint32_t round)
{
    d->leads_out[node] = true;
    d->found += paint(&d->painter, &d->graph->in, node, 0, round, d->postorder + d->found);
}

static void find_ways_out(Dominance *d, const bool *exits)
{
    enum { EXITS = 1, DEAD_ENDS, ENDLESS_LOOPS };
    const Digraph *graph = d->graph;
    for (uint32_t round = EXITS; round <= ENDLESS_LOOPS; round++) {
        for (uint32_t node = graph->count; node-- > 0;) {
            bool is_dead_end = graph->out.first[node] == graph->out.first[node + 1];
            if (round == EXITS
                    ? exits[node]
                    : !d->painter.colours[node] && (is_dead_end || round == ENDLESS_LOOPS))
                add_exit(d, node, round);
        }
    }
    d->postorder[graph->count] = graph->count;
    for (uint32_t i = 0; i <= graph->count; i++)
        d->numbers[d->postorder[i]] = i;
}

static uint32_t common_parent(const Dominance *d, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (d->numbers[a] < d->numbers[b])
            a = d->parents[a];
        else
            b = d->parents[b];
    }
    return a;
}

static bool refine(Dominance *d, uint32_t node)
{
    const Adjacency *out = &d->graph->out;
    uint32_t parent = d->leads_out[node] ? d->graph->count : NO_NODE;
    for (uint32_t edge = out->first[node]; edge < out->first[node + 1]; edge++) {
        uint32_t next = out->nodes[edge];
        if (d->parents[next] != NO_NODE && d->painter.colours[next] == d->painter.colours[node])
            parent = parent == NO_NODE ? next : common_parent(d, parent, next);
    }
    bool changed = d->parents[node] != parent;
    d->parents[node] = parent;
    return changed;
}

uint32_t *digraph_post_dominators(const Digraph *graph, const bool *exits)
{
    uint32_t count = graph->count;
    g_autofree uint32_t *postorder = g_new(uint32_t, count + 1),
                        *numbers = g_new(uint32_t, count + 1);
    g_autofree bool *leads_out = g_new0(bool, count + 1);
    Dominance d = {
        graph, painter_new(count), postorder, numbers, g_new(uint32_t, count + 1), leads_out, 0};
    memset(d.parents, 0xff, (count + 1) * sizeof(uint32_t));
    find_ways_out(&d, exits);
    bool changed = true;
    for (unsigned pass = 0; changed && pass < MAX_DOMINATOR_PASSES; pass++) {
        changed = false;
        for (uint32_t i = count; i-- > 0;)
            changed |= refine(&d, postorder[i]);
    }
    for (uint32_t node = 0; node < count; node++)
        d.parents[node] = d.parents[node] == count ? NO_NODE : d.parents[node];
    painter_clear(&d.painter);
    return d.parents;
}
