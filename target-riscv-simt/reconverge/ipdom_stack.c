/* ipdom-stack (NVIDIA Tesla, as GPGPU-Sim models it): a stack of (PC, mask, rejoin PC). A branch
 * that diverges turns the top entry into one that waits at the branch's immediate post-dominator,
 * and pushes an entry per side. An entry is popped when it gets there. */
#include <inttypes.h>

#include "emu/base/text.h"
#include "target-riscv-simt/graph/flow_graph.h"
#include "target-riscv-simt/reconverge/mechanisms.h"

/* A PC with its depth of calls, since recursion passes one PC at several depths. */
typedef struct {
    GuestAddr pc; /* NO_JOIN: wherever the function at that depth returns to */
    int64_t depth;
} Place;

typedef struct {
    Place at, rejoin;
    LaneMask lanes;
} StackEntry;

/* The masks nest or are disjoint, and no two are equal, so there are fewer than two per lane. */
typedef struct {
    unsigned count;
    StackEntry entries[2 * MAX_LANES + 1];
} IpdomStack;

static const Place never = {NO_JOIN, INT64_MIN};

static bool same_place(Place a, Place b)
{
    return a.pc == b.pc && a.depth == b.depth;
}

/* Removes lanes from every entry. An entry that is left with the same lanes as the one above it has
 * nothing to wait for, so the two become one. */
static void remove_lanes(IpdomStack *state, LaneMask lanes)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < state->count; i++) {
        StackEntry entry = state->entries[i];
        entry.lanes &= ~lanes;
        if (kept && state->entries[kept - 1].lanes == entry.lanes)
            state->entries[kept - 1].at = entry.at;
        else if (entry.lanes)
            state->entries[kept++] = entry;
    }
    state->count = kept;
}

/* Adds an entry at the bottom of the stack, where it does not disturb the nesting of the others. */
static void add_root(Cpu *cpu, IpdomStack *state, Place at, LaneMask lanes)
{
    StackEntry *bottom = state->entries;
    bool stands_alone = state->count == 1 || (state->count && !(bottom->lanes & bottom[1].lanes));
    if (stands_alone && bottom->at.pc == at.pc &&
        stack_use_allows_merge(cpu, bottom->lanes, lanes)) {
        bottom->lanes |= lanes;
        return;
    }
    memmove(bottom + 1, bottom, state->count++ * sizeof(StackEntry));
    *bottom = (StackEntry){at, never, lanes};
}

/* Returns the lanes of a popped entry to the entry that waits for them. If they have arrived
 * somewhere other than the graph predicted, they get an entry of their own. */
static void hand_to_parent(Cpu *cpu, IpdomStack *state, StackEntry arrived)
{
    StackEntry *parent = &state->entries[state->count - 1];
    while (!(parent->lanes & arrived.lanes))
        parent--;
    if (parent->at.pc == NO_JOIN)
        parent->at = arrived.at;
    if (parent->at.pc != arrived.at.pc) {
        remove_lanes(state, arrived.lanes);
        add_root(cpu, state, arrived.at, arrived.lanes);
    }
}

static bool has_arrived(const StackEntry *entry)
{
    return same_place(entry->at, entry->rejoin) || entry->at.depth < entry->rejoin.depth;
}

static unsigned list_paths(const IpdomStack *state, Path *paths)
{
    unsigned count = 0;
    LaneMask listed = 0;
    for (const StackEntry *entry = state->entries + state->count; entry-- > state->entries;) {
        if (entry->lanes & ~listed)
            paths[count++] = (Path){entry->at.pc, entry->lanes & ~listed};
        listed |= entry->lanes;
    }
    return count;
}

static void run_top(Cpu *cpu, IpdomStack *state)
{
    while (state->count && has_arrived(&state->entries[state->count - 1]))
        hand_to_parent(cpu, state, state->entries[--state->count]);
    Path paths[MAX_LANES] = {{0, 0}};
    unsigned count = list_paths(state, paths);
    cpu->schedule = (Schedule){paths[0], 0, UINT64_MAX, count, state->count};
    GuestAddr rejoin = count ? state->entries[state->count - 1].rejoin.pc : NO_JOIN;
    *(rejoin > paths->pc ? &cpu->schedule.limit : &cpu->schedule.floor) = rejoin;
}

static void diverge(Cpu *cpu, IpdomStack *state, const Path *sides, unsigned count, int calls)
{
    StackEntry *top = &state->entries[state->count - 1];
    int64_t depth = top->at.depth + calls;
    const FlowBlock *block = calls ? NULL : flow_graph_find(cpu->graph, cpu->schedule.active.pc);
    Place rejoin = {block ? block->join : NO_JOIN, depth};
    if (same_place(rejoin, top->rejoin))
        state->count--;
    else
        top->at = rejoin;
    for (unsigned i = 0; i < count; i++) {
        if (sides[i].pc != rejoin.pc)
            state->entries[state->count++] =
                (StackEntry){{sides[i].pc, depth}, rejoin, sides[i].lanes};
    }
}

static void start(Cpu *cpu)
{
    IpdomStack *state = cpu_mechanism_state(cpu);
    state->count = 0;
    if (cpu->schedule.active.lanes)
        add_root(cpu, state, (Place){cpu->schedule.active.pc, 0}, cpu->schedule.active.lanes);
    run_top(cpu, state);
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls)
{
    IpdomStack *state = cpu_mechanism_state(cpu);
    LaneMask gone = cpu->schedule.active.lanes;
    for (unsigned i = 0; i < count; i++)
        gone &= ~next[i].lanes;
    if (gone)
        remove_lanes(state, gone);
    if (count == 1) {
        Place *at = &state->entries[state->count - 1].at;
        *at = (Place){next->pc, at->depth + calls};
    } else if (count > 1) {
        diverge(cpu, state, next, count, calls);
    }
    run_top(cpu, state);
}

static void wake(Cpu *cpu, Path woken)
{
    IpdomStack *state = cpu_mechanism_state(cpu);
    if (state->count)
        state->entries[state->count - 1].at.pc = cpu->schedule.active.pc;
    add_root(cpu, state, (Place){woken.pc, 0}, woken.lanes);
    run_top(cpu, state);
}

static void list_waiting(const Cpu *cpu, Path *paths)
{
    Path all[MAX_LANES];
    memcpy(paths, all + 1, (list_paths(cpu_mechanism_state(cpu), all) - 1) * sizeof(Path));
}

static void describe_pc(GString *text, const char *title, GuestAddr pc)
{
    if (pc == NO_JOIN)
        g_string_append_printf(text, "%s the return", title);
    else
        g_string_append_printf(text, "%s 0x%08" PRIx64, title, pc);
}

static void describe(const Cpu *cpu, GString *text)
{
    const IpdomStack *state = cpu_mechanism_state(cpu);
    for (unsigned i = state->count; i-- > 0;) {
        const StackEntry *entry = &state->entries[i];
        g_string_append_printf(text, "    stack entry %u: ", i);
        text_append_mask(text, entry->lanes, cpu->kernel->warp_size);
        describe_pc(text, " at", i == state->count - 1 ? cpu->schedule.active.pc : entry->at.pc);
        if (!same_place(entry->rejoin, never))
            describe_pc(text, ", rejoins at", entry->rejoin.pc);
        g_string_append_c(text, '\n');
    }
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks)
{
    return peaks->max_depth * (2 * xlen + lanes);
}

const Mechanism ipdom_stack_mechanism = {
    .info = {"ipdom-stack", state_bits},
    .state_size = sizeof(IpdomStack),
    .start = start,
    .step = step,
    .wake = wake,
    .list_waiting = list_waiting,
    .describe = describe,
};
