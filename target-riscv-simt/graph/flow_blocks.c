#include "target-riscv-simt/graph/flow_blocks.h"

#include "target-riscv-simt/graph/digraph.h"
#include "target-riscv-simt/graph/sweep.h"

enum { MAX_TABLE_ENTRIES = 1024, MAX_TABLE_REACH = 1 << 16, MAX_RETURN_PASSES = 32 };

typedef struct {
    const Program *program;
    const GArray *code;
    GArray *blocks, *transfers;
    GHashTable *tables;             /* by address: an array of GuestAddr */
    const ControlTransfer **ending; /* for each block; NULL if it falls through */
    bool *returns;                  /* for each block: whether some way from it leads to a return */
} Builder;

#define BLOCK(blocks, index) (&g_array_index(blocks, FlowBlock, index))

static uint32_t find_index(const GArray *blocks, GuestAddr pc)
{
    uint32_t low = 0, high = blocks->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (BLOCK(blocks, middle)->end <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low < blocks->len && BLOCK(blocks, low)->start <= pc ? low : NO_NODE;
}

const FlowBlock *flow_blocks_find(const GArray *blocks, GuestAddr pc)
{
    uint32_t index = find_index(blocks, pc);
    return index == NO_NODE ? NULL : BLOCK(blocks, index);
}

/* ---- Jump tables ---- */

/* A table ends at its bound, where the next begins, or at a word that leads far from its jump. */
static void read_table(const Builder *b, const ControlTransfer *jump, GArray *targets)
{
    for (GuestAddr at = jump->target; targets->len <= MIN(jump->bound, MAX_TABLE_ENTRIES);
         at += sizeof(int32_t)) {
        int32_t word;
        if (!program_read(b->program, at, &word, sizeof word) ||
            (at != jump->target && g_hash_table_contains(b->tables, GSIZE_TO_POINTER(at))))
            return;
        GuestAddr target =
            jump->relative ? jump->target + (GuestAddr)(int64_t)word : (uint32_t)word;
        if (target % 2 || target - (jump->pc - MAX_TABLE_REACH) > (GuestAddr)2 * MAX_TABLE_REACH ||
            !program_holds_instruction(b->program, target))
            return;
        g_array_append_val(targets, target);
    }
}

static GArray *table_of(const Builder *b, const ControlTransfer *jump)
{
    return g_hash_table_lookup(b->tables, GSIZE_TO_POINTER(jump->target));
}

static void read_tables(Builder *b)
{
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < b->transfers->len; i++) {
            const ControlTransfer *jump = &g_array_index(b->transfers, ControlTransfer, i);
            if (jump->kind == TRANSFER_TABLE && pass == 0)
                g_hash_table_insert(b->tables, GSIZE_TO_POINTER(jump->target),
                                    g_array_new(FALSE, FALSE, sizeof(GuestAddr)));
            else if (jump->kind == TRANSFER_TABLE && !table_of(b, jump)->len)
                read_table(b, jump, table_of(b, jump));
        }
    }
}

/* ---- Blocks ---- */

static int compare_addresses(const void *a, const void *b)
{
    GuestAddr x = *(const GuestAddr *)a, y = *(const GuestAddr *)b;
    return (x > y) - (x < y);
}

static GArray *find_leaders(const Builder *b)
{
    GArray *leaders = g_array_new(FALSE, FALSE, sizeof(GuestAddr));
    for (guint i = 0; i < b->transfers->len; i++) {
        const ControlTransfer *transfer = &g_array_index(b->transfers, ControlTransfer, i);
        g_array_append_val(leaders, transfer->next);
        if (transfer->kind == TRANSFER_TABLE)
            g_array_append_vals(leaders, table_of(b, transfer)->data, table_of(b, transfer)->len);
        else if (transfer->kind <= TRANSFER_CALL)
            g_array_append_val(leaders, transfer->target);
    }
    g_array_sort(leaders, compare_addresses);
    return leaders;
}

static void cut_blocks(Builder *b)
{
    g_autoptr(GArray) leaders = find_leaders(b);
    for (guint i = 0, next = 0; i < b->code->len; i++) {
        const CodeSegment *segment = &g_array_index(b->code, CodeSegment, i);
        GuestAddr end = segment->address + segment->size;
        for (FlowBlock block = {.end = segment->address}; block.end < end;) {
            block.start = block.end;
            while (next < leaders->len && g_array_index(leaders, GuestAddr, next) <= block.start)
                next++;
            block.end =
                next < leaders->len ? MIN(g_array_index(leaders, GuestAddr, next), end) : end;
            g_array_append_val(b->blocks, block);
        }
    }
    b->ending = g_new0(const ControlTransfer *, b->blocks->len + 1);
    for (guint i = 0; i < b->transfers->len; i++) {
        const ControlTransfer *transfer = &g_array_index(b->transfers, ControlTransfer, i);
        uint32_t index = find_index(b->blocks, transfer->pc);
        if (index != NO_NODE) /* a file's segments may overlap */
            b->ending[index] = transfer;
    }
}

/* ---- Edges ---- */

static void add_edge(const Builder *b, GArray *edges, uint32_t from, GuestAddr to)
{
    Edge edge = {from, find_index(b->blocks, to)};
    if (edge.to != NO_NODE)
        g_array_append_val(edges, edge);
}

static bool callee_returns(const Builder *b, const ControlTransfer *call)
{
    uint32_t callee = find_index(b->blocks, call->target);
    return callee == NO_NODE || b->returns[callee];
}

static void add_edges_of(const Builder *b, uint32_t index, GArray *edges)
{
    const ControlTransfer *ending = b->ending[index];
    if (!ending || ending->kind == TRANSFER_BRANCH ||
        (ending->kind == TRANSFER_CALL && callee_returns(b, ending)))
        add_edge(b, edges, index, BLOCK(b->blocks, index)->end);
    if (ending && ending->kind <= TRANSFER_JUMP)
        add_edge(b, edges, index, ending->target);
    const GArray *table = ending && ending->kind == TRANSFER_TABLE ? table_of(b, ending) : NULL;
    for (guint i = 0; table && i < table->len; i++)
        add_edge(b, edges, index, g_array_index(table, GuestAddr, i));
}

/* Or a jump to unknown code, which is taken for a tail call. */
static bool is_return(const Builder *b, uint32_t index)
{
    const ControlTransfer *ending = b->ending[index];
    if (ending && ending->kind == TRANSFER_JUMP)
        return find_index(b->blocks, ending->target) == NO_NODE;
    return ending && (ending->kind == TRANSFER_RETURN ||
                      (ending->kind == TRANSFER_TABLE && !table_of(b, ending)->len));
}

/* What follows a call to a function such as abort is some other code, and no successor. */
static void find_returning(Builder *b)
{
    uint32_t count = b->blocks->len;
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    b->returns = g_new0(bool, count + 1);
    bool changed = true;
    for (unsigned pass = 0; changed && pass < MAX_RETURN_PASSES; pass++) {
        changed = false;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t index = pass % 2 ? i : count - 1 - i;
            if (b->returns[index])
                continue;
            add_edges_of(b, index, g_array_set_size(edges, 0));
            b->returns[index] = is_return(b, index);
            for (guint edge = 0; edge < edges->len; edge++)
                b->returns[index] |= b->returns[g_array_index(edges, Edge, edge).to];
            changed |= b->returns[index];
        }
    }
    if (changed)
        memset(b->returns, true, count);
}

static void analyse(const Builder *b, uint32_t first_rank)
{
    uint32_t count = b->blocks->len;
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_autofree bool *exits = g_new(bool, count + 1);
    for (uint32_t index = 0; index < count; index++) {
        add_edges_of(b, index, edges);
        exits[index] =
            is_return(b, index) || (b->ending[index] && b->ending[index]->kind == TRANSFER_EXIT);
    }
    Digraph digraph = digraph_new(count, edges);
    g_autofree uint32_t *ranks = digraph_rank(&digraph);
    g_autofree uint32_t *joins = digraph_post_dominators(&digraph, exits);
    for (uint32_t index = 0; index < count; index++) {
        FlowBlock *block = BLOCK(b->blocks, index);
        block->rank = first_rank + ranks[index];
        block->has_previous = index > 0 && block[-1].end == block->start;
        block->has_next = index + 1 < count && block[1].start == block->end;
        block->join = joins[index] == NO_NODE ? NO_JOIN : BLOCK(b->blocks, joins[index])->start;
    }
    digraph_clear(&digraph);
}

GArray *flow_blocks_new(const Program *program, const GArray *code, uint32_t first_rank)
{
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(FlowBlock));
    g_autoptr(GArray) transfers = sweep_code(code, program->xlen);
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Builder builder = {program, code, blocks, transfers, tables, NULL, NULL};
    read_tables(&builder);
    cut_blocks(&builder);
    find_returning(&builder);
    analyse(&builder, first_rank);
    g_free((void *)builder.ending);
    g_free(builder.returns);
    return blocks;
}
