/* To analyse all of glibc would take longer than many programs run, and warps diverge in little of
 * it. So a large program is cut into parts, between functions, and each waits for its first use. */
#include "target-riscv-simt/graph/flow_graph.h"

#include <pthread.h>
#include <stdatomic.h>

#include "target-riscv-simt/graph/sweep.h"

enum {
    MAX_UNCUT_BYTES = 128 << 10,
    PART_BYTES = 2 << 10, /* on average, if functions are smaller */
    RECENT_BLOCKS = 1024,
};

typedef struct {
    GuestAddr start; /* it ends where the next begins */
    uint32_t first_rank;
    GArray *blocks; /* NULL until they are needed */
} Part;

typedef struct {
    const Program *program;
    GArray *code;  /* of CodeSegment */
    GArray *parts; /* by address, from 0; empty until the first search in this program */
} ProgramGraph;

struct FlowGraph {
    GArray *programs;     /* of ProgramGraph */
    pthread_mutex_t lock; /* over all that is built on first use */
    const FlowBlock *_Atomic recent[RECENT_BLOCKS];
};

#define PART(graph, index) (&g_array_index((graph)->parts, Part, index))

/* ---- One program ---- */

/* A block has two bytes at least, so ranks that count from there never meet the next part's. */
static void cut_segment(ProgramGraph *graph, const CodeSegment *segment, uint64_t bytes_before)
{
    g_autoptr(GArray) starts = sweep_function_starts(segment, graph->program->xlen, PART_BYTES);
    for (guint i = 0; i < starts->len; i++) {
        GuestAddr start = g_array_index(starts, GuestAddr, i);
        Part part = {start, (uint32_t)((bytes_before + start - segment->address) / 2), NULL};
        if (start > PART(graph, graph->parts->len - 1)->start)
            g_array_append_val(graph->parts, part);
    }
}

static void cut_program(ProgramGraph *graph)
{
    graph->code = program_instructions(graph->program);
    g_array_set_size(graph->parts, 1);
    uint64_t bytes = 0;
    for (guint i = 0; i < graph->code->len; i++) {
        const CodeSegment *segment = &g_array_index(graph->code, CodeSegment, i);
        if (segment->size > MAX_UNCUT_BYTES)
            cut_segment(graph, segment, bytes);
        bytes += segment->size;
    }
}

static void program_graph_clear(void *element)
{
    ProgramGraph *graph = element;
    for (guint i = 0; i < graph->parts->len; i++)
        g_clear_pointer(&PART(graph, i)->blocks, g_array_unref);
    g_array_unref(graph->parts);
    g_clear_pointer(&graph->code, g_array_unref);
}

static GArray *code_between(const ProgramGraph *graph, GuestAddr start, GuestAddr end)
{
    GArray *code = g_array_new(FALSE, FALSE, sizeof(CodeSegment));
    for (guint i = 0; i < graph->code->len; i++) {
        const CodeSegment *whole = &g_array_index(graph->code, CodeSegment, i);
        GuestAddr from = MAX(start, whole->address), to = MIN(end, whole->address + whole->size);
        if (from < to)
            g_array_append_vals(
                code, &(CodeSegment){from, to - from, whole->bytes + (from - whole->address)}, 1);
    }
    return code;
}

static const GArray *blocks_around(ProgramGraph *graph, GuestAddr pc)
{
    if (!graph->parts->len)
        cut_program(graph);
    guint index = 0, next = graph->parts->len;
    while (next - index > 1) {
        guint middle = index + (next - index) / 2;
        *(PART(graph, middle)->start <= pc ? &index : &next) = middle;
    }
    Part *part = PART(graph, index);
    if (!part->blocks) {
        GuestAddr end = next < graph->parts->len ? part[1].start : UINT64_MAX;
        g_autoptr(GArray) code = code_between(graph, part->start, end);
        part->blocks = flow_blocks_new(graph->program, code, part->first_rank);
    }
    return part->blocks;
}

/* ---- All programs ---- */

FlowGraph *flow_graph_new(void)
{
    FlowGraph *graph = g_new0(FlowGraph, 1);
    graph->programs = g_array_new(FALSE, FALSE, sizeof(ProgramGraph));
    g_array_set_clear_func(graph->programs, program_graph_clear);
    pthread_mutex_init(&graph->lock, NULL);
    return graph;
}

void flow_graph_free(FlowGraph *graph)
{
    g_array_unref(graph->programs);
    pthread_mutex_destroy(&graph->lock);
    g_free(graph);
}

void flow_graph_add(FlowGraph *graph, const Program *program)
{
    ProgramGraph added = {program, NULL, g_array_new(FALSE, TRUE, sizeof(Part))};
    g_array_append_val(graph->programs, added);
}

void flow_graph_remove(FlowGraph *graph, const Program *program)
{
    for (guint i = graph->programs->len; i-- > 0;) {
        if (g_array_index(graph->programs, ProgramGraph, i).program == program)
            g_array_remove_index(graph->programs, i);
    }
    for (unsigned i = 0; i < RECENT_BLOCKS; i++)
        atomic_store_explicit(&graph->recent[i], NULL, memory_order_relaxed);
}

static const FlowBlock *search(FlowGraph *graph, GuestAddr pc)
{
    for (guint i = 0; i < graph->programs->len; i++) {
        ProgramGraph *own = &g_array_index(graph->programs, ProgramGraph, i);
        if (!program_holds_code(own->program, pc))
            continue;
        pthread_mutex_lock(&graph->lock);
        const GArray *blocks = blocks_around(own, pc);
        pthread_mutex_unlock(&graph->lock);
        return flow_blocks_find(blocks, pc);
    }
    return NULL;
}

const FlowBlock *flow_graph_find(FlowGraph *graph, GuestAddr pc)
{
    const FlowBlock *_Atomic *recent = &graph->recent[pc / 2 % RECENT_BLOCKS];
    const FlowBlock *block = atomic_load_explicit(recent, memory_order_acquire);
    if (block && pc >= block->start && pc < block->end)
        return block;
    block = search(graph, pc);
    atomic_store_explicit(recent, block, memory_order_release);
    return block;
}
