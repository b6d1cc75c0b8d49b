/* Steps, parks and wakes lanes for the mechanisms that run on structured instructions. */
#include "target-riscv-simt/reconverge/structured.h"

static void place(StructuredState *state, GuestAddr pc, LaneMask lanes)
{
    FOR_EACH_LANE (lane, lanes)
        state->pcs[lane] = pc;
}

/* Of lanes that could run, by context and then by PC. */
static unsigned list_paths(const StructuredState *state, LaneMask lanes, Path *paths)
{
    unsigned count = 0;
    for (unsigned i = 0; i < state->count; i++) {
        for (LaneMask left = state->contexts[i].lanes & lanes; left;
             left &= ~paths[count++].lanes) {
            paths[count] = (Path){UINT64_MAX, 0};
            FOR_EACH_LANE (lane, left)
                paths[count].pc = MIN(paths[count].pc, state->pcs[lane]);
            FOR_EACH_LANE (lane, left)
                paths[count].lanes |= (LaneMask)(state->pcs[lane] == paths[count].pc) << lane;
        }
    }
    return count;
}

static bool can_run(const StructuredState *state, unsigned context)
{
    return context < state->count && (state->contexts[context].lanes & ~state->parked);
}

static void elect(Cpu *cpu, StructuredState *state)
{
    const Nesting *nesting = cpu->mechanism->nesting;
    for (unsigned i = 0; !can_run(state, state->running) && i < state->count; i++)
        state->running = i;
    cpu->schedule = (Schedule){.limit = UINT64_MAX};
    if (!can_run(state, state->running))
        return;
    NestingContext *context = &state->contexts[state->running];
    LaneMask on = nesting->settle(context->state);
    Path waiting[MAX_LANES];
    cpu->schedule.active = (Path){state->pcs[lanes_first(on)], on};
    cpu->schedule.paths = 1 + list_paths(state, ~state->parked & ~on, waiting);
    cpu->schedule.depth = nesting->depth(context->state);
}

static void drop(const Cpu *cpu, StructuredState *state, unsigned index, LaneMask lanes)
{
    NestingContext *context = &state->contexts[index];
    context->lanes &= ~lanes;
    cpu->mechanism->nesting->drop(context->state, lanes);
    if (context->lanes)
        return;
    *context = state->contexts[--state->count];
    state->running = state->running == state->count ? index : state->running;
}

/* Gives some of a context's lanes a context of their own. */
static void set_apart(const Cpu *cpu, StructuredState *state, unsigned index, LaneMask lanes)
{
    LaneMask others = state->contexts[index].lanes & ~lanes;
    if (!others || others == state->contexts[index].lanes)
        return;
    state->contexts[state->count++] = state->contexts[index];
    drop(cpu, state, state->count - 1, others);
    drop(cpu, state, index, lanes);
}

void structured_start(Cpu *cpu)
{
    StructuredState *state = cpu_mechanism_state(cpu);
    state->parked = state->running = 0;
    state->count = 1;
    state->contexts->lanes = cpu->live;
    cpu->mechanism->nesting->start(state->contexts->state, cpu->live);
}

void structured_step(Cpu *cpu, const Path *next, unsigned count, int calls G_GNUC_UNUSED)
{
    StructuredState *state = cpu_mechanism_state(cpu);
    LaneMask gone = cpu->schedule.active.lanes;
    if (count) {
        place(state, next->pc, next->lanes);
        gone &= ~next->lanes;
    }
    state->parked |= gone & cpu->live;
    set_apart(cpu, state, state->running, gone & cpu->live);
    if (gone & ~cpu->live)
        drop(cpu, state, state->running, gone & ~cpu->live);
    elect(cpu, state);
}

void structured_wake(Cpu *cpu, Path woken)
{
    StructuredState *state = cpu_mechanism_state(cpu);
    place(state, cpu->schedule.active.pc, cpu->schedule.active.lanes);
    place(state, woken.pc, woken.lanes);
    state->parked &= ~woken.lanes;
    for (unsigned i = state->count; i-- > 0;)
        set_apart(cpu, state, i, woken.lanes);
    elect(cpu, state);
}

static bool execute(Cpu *cpu, const Structure *structure)
{
    StructuredState *state = cpu_mechanism_state(cpu);
    const Nesting *nesting = cpu->mechanism->nesting;
    void *own = state->contexts[state->running].state;
    if (!nesting->execute(own, structure))
        return false;
    bool all_jump = structure->opcode == OP_simt_else || structure->opcode == OP_simt_done;
    place(state, structure->next, structure->on);
    place(state, structure->target, all_jump ? structure->on : structure->zero);
    if (structure->opcode == OP_simt_fi)
        place(state, structure->next, nesting->settle(own));
    elect(cpu, state);
    return true;
}

bool structured_execute(Cpu *cpu, Counters *counters, const Structure *structure)
{
    unsigned splits = structure->zero && structure->zero != structure->on;
    unsigned unmerged = cpu->schedule.paths + splits;
    if (counters->branch_costs)
        blame_charge(cpu, counters->branch_costs, splits);
    if (!execute(cpu, structure))
        return false;
    counters->splits += splits;
    counters->merges += unmerged - MIN(unmerged, cpu->schedule.paths);
    flow_note_peaks(cpu, counters);
    if (counters->branch_costs)
        blame_settle(cpu, counters->branch_costs);
    return true;
}

void structured_list_waiting(const Cpu *cpu, Path *paths)
{
    const StructuredState *state = cpu_mechanism_state(cpu);
    list_paths(state, ~state->parked & ~cpu->schedule.active.lanes, paths);
}

void structured_describe(const Cpu *cpu, GString *text)
{
    const StructuredState *state = cpu_mechanism_state(cpu);
    if (cpu->schedule.active.lanes)
        cpu->mechanism->nesting->describe(state->contexts[state->running].state, cpu, text);
}
