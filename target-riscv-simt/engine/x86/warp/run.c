/* Orders a fused run's nodes, and gives them the host's vector registers. */
#include "target-riscv-simt/engine/x86/warp/run.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "target-riscv-simt/engine/x86/runtime.h"

enum { VECTOR_REGISTERS = 16, NOWHERE = -1, LONGEST_UNROLLED = 16 };

G_STATIC_ASSERT(sizeof(Node) == 32); /* no padding, so memcmp compares nodes */

static bool is_leaf(const Node *node)
{
    return node->kind <= NODE_BROADCAST;
}

static bool is_root(const Node *node)
{
    return node->kind >= NODE_STORE;
}

NodeId run_add(Run *run, Node node)
{
    /* A node comes after its inputs, so its twin would too. */
    NodeId newest_input = MAX(MAX(node.in[0], node.in[1]), node.in[2]);
    bool is_pure = node.kind < NODE_LOAD || node.kind > NODE_GROUP_LOAD;
    for (unsigned id = run->count; id > newest_input && is_pure; id--) {
        if (memcmp(&run->nodes[id], &node, sizeof node) == 0)
            return id;
    }
    g_assert(run->count + 1 < MAX_NODES);
    run->nodes[++run->count] = node;
    return run->count;
}

/* ---- The order ---- */

typedef struct {
    unsigned count;
    uint32_t steps[MAX_NODES];    /* a rank in the upper half, and a NodeId in the lower */
    uint16_t last_use[MAX_NODES]; /* by node: an index into `steps` */
} Order;

static int compare_steps(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void find_order(const Run *run, HostRegister unwanted, Order *order)
{
    bool needed[MAX_NODES] = {0};
    for (unsigned id = run->count; id > 0; id--) {
        const Node *node = &run->nodes[id];
        needed[id] |= is_root(node) && !(node->kind == NODE_COLLECT && node->extra == unwanted);
        for (const NodeId *input = node->in; needed[id] && *input; input++)
            needed[*input] = true;
    }
    uint16_t ranks[MAX_NODES];
    order->count = 0;
    for (unsigned id = 1; id <= run->count; id++) {
        const Node *node = &run->nodes[id];
        ranks[id] = id <= run->last_in_order && !is_leaf(node) ? id : 0;
        for (const NodeId *input = node->in; *input; input++)
            ranks[id] = MAX(ranks[id], ranks[*input]);
        if (needed[id] && !is_leaf(node))
            order->steps[order->count++] = (uint32_t)ranks[id] << 16 | id;
    }
    qsort(order->steps, order->count, sizeof *order->steps, compare_steps);
    memset(order->last_use, 0, (run->count + 1) * sizeof *order->last_use);
    for (unsigned step = 0; step < order->count; step++) {
        for (const NodeId *input = run->nodes[(NodeId)order->steps[step]].in; *input; input++)
            order->last_use[*input] = step;
    }
}

/* ---- Registers ---- */

typedef struct {
    const Run *run;
    const Order *order;
    Assembler *as;
    Operand spills;
    bool loops;
    unsigned group, step, spill_count; /* in a loop, `group` is the number of groups */
    NodeId holders[VECTOR_REGISTERS];
    unsigned locked; /* the registers that this step uses */
    struct {
        int16_t reg, spill;
        bool is_overwritten; /* of a leaf: it cannot be read again */
    } where[MAX_NODES];
} Lowering;

static const Node *node_of(const Lowering *l, NodeId id)
{
    return &l->run->nodes[id];
}

static Operand operand_at(Lowering *l, Place place)
{
    if (place.is_indirect)
        x86_move(l->as, 8, RAX, in_memory(place.base, place.pointer));
    if (l->loops && place.step) {
        place.index = GROUP_START;
        place.shift = __builtin_ctz(place.step / GROUP_LANES);
    }
    return indexed(place.is_indirect ? RAX : place.base, place.index, place.shift,
                   place.offset + (int32_t)l->group * place.step);
}

static Operand spill_of(const Lowering *l, NodeId id)
{
    return in_memory(l->spills.base, l->spills.offset + l->where[id].spill * VECTOR_BYTES);
}

static bool is_in_memory(const Lowering *l, NodeId id)
{
    return l->where[id].spill != NOWHERE ||
           (is_leaf(node_of(l, id)) && !l->where[id].is_overwritten);
}

static void release(Lowering *l, NodeId id)
{
    if (l->where[id].reg != NOWHERE)
        l->holders[l->where[id].reg] = 0;
    l->where[id].reg = NOWHERE;
}

/* Free registers come first, then values that need no spill, then those that live longest. */
static unsigned eviction_merit(const Lowering *l, unsigned reg)
{
    NodeId id = l->holders[reg];
    if (l->locked >> reg & 1)
        return 0;
    return id ? 1 + is_in_memory(l, id) * MAX_NODES + l->order->last_use[id] : 3 * MAX_NODES;
}

static unsigned take_register(Lowering *l, NodeId id)
{
    unsigned best = 0;
    for (unsigned reg = 1; reg < VECTOR_REGISTERS && (l->holders[best] || l->locked >> best & 1);
         reg++)
        best = eviction_merit(l, reg) > eviction_merit(l, best) ? reg : best;
    NodeId evicted = l->holders[best];
    if (evicted && !is_in_memory(l, evicted)) {
        l->where[evicted].spill = (int16_t)l->spill_count++;
        x86_vex(l->as, VMOVDQU_STORE, 4, best, 0, spill_of(l, evicted));
    }
    release(l, evicted);
    l->holders[best] = id;
    l->where[id].reg = (int16_t)best;
    l->locked |= 1u << best;
    return best;
}

static void copy_into(Lowering *l, unsigned reg, NodeId id, int from)
{
    const Node *node = node_of(l, id);
    if (from != NOWHERE)
        x86_vex(l->as, VMOVDQU, 4, reg, 0, in_register(from));
    else if (l->where[id].spill != NOWHERE)
        x86_vex(l->as, VMOVDQU, 4, reg, 0, spill_of(l, id));
    else
        x86_vex(l->as, node->opcode, 4, reg, 0, operand_at(l, node->place));
}

static unsigned in_vector_register(Lowering *l, NodeId id)
{
    if (l->where[id].reg == NOWHERE)
        copy_into(l, take_register(l, id), id, NOWHERE);
    l->locked |= 1u << l->where[id].reg;
    return l->where[id].reg;
}

static Operand in_register_or_memory(Lowering *l, NodeId id)
{
    if (l->where[id].reg == NOWHERE && l->where[id].spill != NOWHERE)
        return spill_of(l, id);
    if (l->where[id].reg == NOWHERE && node_of(l, id)->kind == NODE_ROW)
        return operand_at(l, node_of(l, id)->place);
    return in_register(in_vector_register(l, id));
}

static void release_dead_inputs(Lowering *l, const Node *node)
{
    for (const NodeId *input = node->in; *input; input++) {
        if (l->order->last_use[*input] == l->step)
            release(l, *input);
    }
}

/* The result may take the register of an input that is not needed again. */
static unsigned result_register(Lowering *l, NodeId id)
{
    release_dead_inputs(l, node_of(l, id));
    for (unsigned reg = 0; reg < VECTOR_REGISTERS; reg++)
        l->locked &= ~((unsigned)!l->holders[reg] << reg);
    return take_register(l, id);
}

/* ---- Nodes ---- */

static bool overlap(Place row, Place stored)
{
    return !stored.is_indirect && row.base == stored.base && row.step == stored.step &&
           (uint32_t)(row.offset - stored.offset) < (stored.step ? VECTOR_BYTES : 1);
}

static void lower_store(Lowering *l, const Node *node)
{
    unsigned value = in_vector_register(l, node->in[0]);
    for (NodeId id = 1; id <= l->run->count; id++) {
        const Node *leaf = node_of(l, id);
        if (is_leaf(leaf) && l->order->last_use[id] > l->step &&
            overlap(leaf->place, node->place)) {
            in_vector_register(l, id);
            l->where[id].is_overwritten = true;
        }
    }
    x86_vex(l->as, node->opcode, 4, value, 0, operand_at(l, node->place));
    release_dead_inputs(l, node);
}

static void lower_collect(Lowering *l, const Node *node)
{
    x86_vex(l->as, node->opcode, 4, RAX, 0, in_register(in_vector_register(l, node->in[0])));
    unsigned first_bit = (l->loops ? 0 : l->group * GROUP_LANES) + node->immediate;
    if (first_bit)
        x86_shift(l->as, SHIFT_SHL, 8, RAX, first_bit);
    x86_alu(l->as, ALU_OR, 8, node->extra, in_register(RAX));
    release_dead_inputs(l, node);
}

static void lower_group_load(Lowering *l, NodeId id)
{
    const Node *node = node_of(l, id);
    unsigned reg = take_register(l, id);
    x86_move(l->as, node->place.step / GROUP_LANES, RAX, operand_at(l, node->place));
    x86_vex(l->as, node->opcode, 4, reg, 0, indexed(MEMORY_BASE, RAX, 0, node->place.pointer));
}

/* On a Zen 3 this is quicker than the host's gather instruction, and on some others far quicker. */
static void lower_gather(Lowering *l, NodeId id)
{
    static const unsigned inserts[] = {
        [1] = VPINSRB_128, [2] = VPINSRW_128, [4] = VPINSRD_128, [8] = VPINSRD_128 | VEX_W};
    const Node *node = node_of(l, id);
    unsigned size = node->extra, unit = MAX(size, 4), per_half = VECTOR_BYTES / 2 / unit;
    unsigned halves[] = {take_register(l, id), take_register(l, 0)};
    unsigned address_size = node->place.step / GROUP_LANES;
    Operand address = operand_at(l, node->place);
    Operand value = indexed(MEMORY_BASE, RAX, 0, node->place.pointer);
    for (unsigned lane = 0; lane < 2 * per_half; lane++, address.offset += (int32_t)address_size) {
        unsigned half = halves[lane / per_half], position = lane % per_half;
        x86_move(l->as, address_size, RAX, address);
        if (!position)
            x86_vex(l->as, VPXOR & ~VEX_256, 4, half, half, in_register(half));
        x86_vex(l->as, inserts[size], 4, half, half, value);
        x86_bytes(l->as, position * unit / size, 1);
    }
    x86_vex(l->as, VINSERTI128, 4, halves[0], halves[0], in_register(halves[1]));
    x86_bytes(l->as, 1, 1);
}

/* The instruction overwrites the addend. */
static void lower_fused(Lowering *l, NodeId id)
{
    const Node *node = node_of(l, id);
    NodeId addend = node->in[2];
    unsigned first = in_vector_register(l, node->in[0]);
    Operand second = in_register_or_memory(l, node->in[1]);
    int from = l->where[addend].reg;
    if (from != NOWHERE && l->order->last_use[addend] == l->step) {
        l->where[addend].reg = NOWHERE;
        l->where[id].reg = (int16_t)from;
        l->holders[from] = id;
    } else {
        l->locked |= from == NOWHERE ? 0 : 1u << from;
        copy_into(l, take_register(l, id), addend, from);
    }
    x86_vex(l->as, node->opcode, 4, l->where[id].reg, first, second);
    release_dead_inputs(l, node);
}

static void lower_computation(Lowering *l, NodeId id)
{
    const Node *node = node_of(l, id);
    bool is_unary = node->kind == NODE_UNARY;
    unsigned first = is_unary ? 0 : in_vector_register(l, node->in[0]);
    unsigned mask = node->kind == NODE_BLEND ? in_vector_register(l, node->in[2]) : 0;
    NodeId last_input = node->in[!is_unary];
    Operand last = last_input ? in_register_or_memory(l, last_input) : in_register(first);
    unsigned result = result_register(l, id);
    if (node->kind == NODE_SHIFT)
        x86_vex(l->as, node->opcode, 4, node->extra, result, last);
    else if (node->kind == NODE_EXTRACT)
        x86_vex(l->as, node->opcode, 4, first, 0, in_register(result));
    else
        x86_vex(l->as, node->opcode, 4, result, first, last);
    if (node->has_immediate || node->kind == NODE_BLEND)
        x86_bytes(l->as, node->immediate | mask << 4, 1);
}

static void lower(Lowering *l, NodeId id)
{
    const Node *node = node_of(l, id);
    l->locked = 0;
    if (node->kind == NODE_LOAD)
        copy_into(l, take_register(l, id), id, NOWHERE);
    else if (node->kind == NODE_GATHER)
        lower_gather(l, id);
    else if (node->kind == NODE_GROUP_LOAD)
        lower_group_load(l, id);
    else if (node->kind == NODE_STORE)
        lower_store(l, node);
    else if (node->kind == NODE_COLLECT)
        lower_collect(l, node);
    else if (node->kind == NODE_FUSED)
        lower_fused(l, id);
    else
        lower_computation(l, id);
}

static unsigned find_collectors(const Run *run, const Order *order)
{
    unsigned collectors = 0;
    for (unsigned step = 0; step < order->count; step++) {
        const Node *node = &run->nodes[(NodeId)order->steps[step]];
        collectors |= node->kind == NODE_COLLECT ? 1u << node->extra : 0;
    }
    return collectors;
}

static void rotate_all(Assembler *as, unsigned registers, ShiftOperation way, unsigned count)
{
    for (; registers; registers &= registers - 1)
        x86_shift(as, way, 8, __builtin_ctz(registers), count);
}

static void lower_group(Lowering *l)
{
    l->spill_count = 0;
    memset(l->holders, 0, sizeof l->holders);
    for (unsigned id = 0; id <= l->run->count; id++)
        l->where[id] = (typeof(l->where[id])){NOWHERE, NOWHERE, false};
    for (l->step = 0; l->step < l->order->count; l->step++)
        lower(l, (NodeId)l->order->steps[l->step]);
}

void run_emit(const Run *run, Assembler *as, unsigned groups, Operand spills, HostRegister unwanted,
              bool is_hot)
{
    Order order;
    find_order(run, unwanted, &order);
    Lowering l;
    l.run = run;
    l.order = &order;
    l.as = as;
    l.spills = spills;
    l.loops = groups > 1 && order.count > (is_hot ? LONGEST_UNROLLED : 1);
    for (l.group = 0; l.group < groups && !l.loops; l.group++)
        lower_group(&l);
    if (!l.loops)
        return;
    /* Each round collects into the lowest bits, and then moves them out of the way. */
    unsigned collectors = find_collectors(run, &order);
    x86_move_constant(as, GROUP_START, -(uint64_t)groups * GROUP_LANES);
    Label start = as->next;
    l.group = groups;
    lower_group(&l);
    rotate_all(as, collectors, SHIFT_ROR, GROUP_LANES);
    x86_alu_constant(as, ALU_ADD, 8, in_register(GROUP_START), GROUP_LANES);
    x86_jump(as, IF_NOT_EQUAL, start);
    rotate_all(as, collectors, SHIFT_ROL, groups * GROUP_LANES);
}
