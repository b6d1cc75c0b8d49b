/* Follows pointers' origins through the instructions that run. */
#include "emu/observe/check/checker.h"

static const Origins numbers;

/* ---- Values that must speak for themselves ---- */

typedef enum { VALUE_NUMBER, VALUE_UNKNOWN, VALUE_IN_OBJECT } ValueClass;

static ValueClass classify(Checker *checker, GuestAddr value, Origin *origin)
{
    const Machine *machine = checker->machine;
    if (!memory_allows(machine->memory, value, 1, 0))
        return VALUE_NUMBER;
    const Listing *listing = code_listing(checker, value);
    const Allocation *block = listing ? NULL : allocations_holding(checker, value);
    GuestAddr start = block ? block->start : 0, end = block ? start + block->size : 0;
    bool is_static = listing && debuginfo_extent(machine->debug_info, value, &start, &end) &&
                     symbol_uses_vouch_for(&listing->uses, start, end);
    if (!block && !is_static)
        return VALUE_UNKNOWN;
    *origin = (Origin){start, .size = end - start, .kind = ORIGIN_OBJECT};
    return VALUE_IN_OBJECT;
}

static void classify_lanes(Checker *checker, Origins *origins, LaneMask lanes,
                           const uint64_t *values)
{
    while (lanes) {
        uint64_t value = values[lanes_first(lanes)];
        Origin *origin = &checker->recent_objects[value / sizeof value % RECENT_OBJECTS];
        ValueClass class = value - origin->start < origin->size ? VALUE_IN_OBJECT
                                                                : classify(checker, value, origin);
        bool is_in_object = class == VALUE_IN_OBJECT;
        uint64_t start = is_in_object ? origin->start : value,
                 size = is_in_object ? origin->size : 1;
        LaneMask alike = lanes & -lanes;
        FOR_EACH_LANE (lane, lanes) {
            if (values[lane] - start >= size && lane != lanes_first(lanes))
                break;
            alike |= lane_bit(lane);
        }
        if (is_in_object)
            origins_add(origins, alike, origin);
        origins->unknown |= class == VALUE_UNKNOWN ? alike : 0;
        lanes &= ~alike;
    }
}

void pointers_settle(Checker *checker, Watch *watch, unsigned number, LaneMask lanes)
{
    const Machine *machine = checker->machine;
    const Memory *memory = machine->memory;
    Origins *origins = &watch->registers[number];
    uint64_t values[MAX_LANES];
    lanes &= origins->fresh;
    origins->fresh &= ~lanes;
    machine->target->debug->read_row(machine->current->cpu, number, values);
    GuestAddr lowest = g_array_index(memory->regions, Region, 0).start;
    FOR_EACH_LANE (lane, lanes)
        lanes &= ~((LaneMask)(values[lane] - lowest >= memory->size - lowest) << lane);
    classify_lanes(checker, origins, lanes, values);
}

/* ---- Registers ---- */

void pointers_begin_warp(Checker *checker, Watch *watch)
{
    for (unsigned number = 1; number < ORIGIN_REGISTERS; number++)
        origins_set(&watch->registers[number], ~(LaneMask)0, ~(LaneMask)0, 0);
    if (checker->argument.is_known) {
        Origins *first = &watch->registers[checker->machine->target->debug->first_argument];
        first->fresh = 0;
        origins_add(first, ~(LaneMask)0, &checker->argument.origin);
    }
}

void pointers_note_array(Watch *watch, unsigned number, unsigned lane, GuestAddr start,
                         uint64_t size)
{
    Origin origin = watch_relative_origin(watch, lane, (Origin){start, .size = size});
    origins_set(&watch->registers[number], lane_bit(lane), 0, 0);
    origins_add(&watch->registers[number], lane_bit(lane), &origin);
}

static void enter_frame(Checker *checker, Watch *watch, const Step *step, LaneMask lanes)
{
    const Machine *machine = checker->machine;
    Origins *sp = &watch->registers[machine->target->debug->sp];
    uint64_t values[MAX_LANES];
    machine->target->debug->read_row(machine->current->cpu, machine->target->debug->sp, values);
    origins_set(sp, lanes, 0, 0);
    FOR_EACH_LANE (lane, lanes) {
        Origin origin = {values[lane] + (uint64_t)step->frame_offset,
                         .constants = -step->frame_offset, step->frame, .kind = ORIGIN_FRAME};
        origin = watch_relative_origin(watch, lane, origin);
        origins_add(sp, lane_bit(lane), &origin);
    }
}

/* What is added to sp, gp or tp is not followed, so they are known only as they are read. */
static inline const Origins *operand(Checker *checker, Watch *watch, const Step *step,
                                     unsigned number, LaneMask lanes)
{
    Origins *origins = &watch->registers[number];
    if (!(checker->fixed_registers >> number & 1))
        return origins;
    if (number == checker->machine->target->debug->sp && step->knows_frame_offset)
        enter_frame(checker, watch, step, lanes);
    else
        origins_set(origins, lanes, 0, lanes);
    return origins;
}

static inline const Origins *settled_operand(Checker *checker, Watch *watch, const Step *step,
                                             unsigned number, LaneMask lanes)
{
    const Origins *origins = operand(checker, watch, step, number, lanes);
    if (origins->fresh & lanes)
        pointers_settle(checker, watch, number, lanes);
    return origins;
}

static void set_origin(Origins *result, LaneMask lanes, Origin origin)
{
    origins_set(result, lanes, 0, 0);
    origins_add(result, lanes, &origin);
}

static Origins *begin_result(Checker *checker)
{
    origins_set(&checker->result, ~(LaneMask)0, 0, 0);
    return &checker->result;
}

static bool gathers_constants(const Step *step)
{
    return step->frame || step->shared;
}

static void follow_offset(Checker *checker, Watch *watch, const Step *step, LaneMask lanes)
{
    const ValueFlow *flow = &step->flow;
    Origins *to = &watch->registers[flow->result];
    if (!flow->constant && flow->first) {
        origins_copy(to, operand(checker, watch, step, flow->first, lanes), lanes);
        return;
    }
    const Origins *from = settled_operand(checker, watch, step, flow->first, lanes);
    if (!gathers_constants(step) &&
        (!(from->known & lanes) ||
         (from->count == 1 && from->shares->origin.kind == ORIGIN_OBJECT))) {
        origins_copy(to, from, lanes);
        return;
    }
    Origins *result = begin_result(checker);
    origins_offset(result, from, lanes, flow->constant, step->pc);
    if (gathers_constants(step)) /* gcc may add a variable's place to the index before it adds sp */
        origins_add(result, lanes & ~(from->known | from->unknown),
                    &(Origin){.constants = flow->constant,
                              .last_step = (uint32_t)step->pc,
                              .kind = ORIGIN_OFFSET,
                              .varies = flow->first != 0});
    origins_copy(to, result, lanes);
}

static void follow_sum(Checker *checker, Watch *watch, const Step *step, LaneMask lanes)
{
    const ValueFlow *flow = &step->flow;
    const Origins *a = settled_operand(checker, watch, step, flow->first, lanes),
                  *b = flow->kind == FLOW_INDEXING
                           ? &numbers
                           : settled_operand(checker, watch, step, flow->second, lanes);
    if (!((a->known | b->known) & lanes)) {
        origins_set(&watch->registers[flow->result], lanes, 0, a->unknown | b->unknown);
        return;
    }
    Origins *result = begin_result(checker);
    origins_combine(result, a, b, lanes, flow->kind == FLOW_DIFFERENCE);
    origins_copy(&watch->registers[flow->result], result, lanes);
}

static LaneMask pointing_lanes(const Origins *origins)
{
    LaneMask lanes = 0;
    FOR_EACH_SHARE (share, origins)
        lanes |= share->origin.kind == ORIGIN_OFFSET ? 0 : share->lanes;
    return lanes;
}

static void follow_mixture(Checker *checker, Watch *watch, const Step *step, LaneMask lanes)
{
    const ValueFlow *flow = &step->flow;
    const Origins *a = operand(checker, watch, step, flow->first, lanes),
                  *b = operand(checker, watch, step, flow->second, lanes);
    LaneMask unknown = a->unknown | b->unknown, objects = 0;
    for (const Origins *each = a; each; each = each == b ? NULL : b) {
        FOR_EACH_SHARE (share, each)
            objects |= share->origin.kind == ORIGIN_OBJECT ? share->lanes : 0;
    }
    if (flow->kind == FLOW_OR && !(lanes & ~objects)) {
        follow_sum(checker, watch, step, lanes);
        return;
    }
    unknown |= pointing_lanes(a) | pointing_lanes(b);
    origins_set(&watch->registers[flow->result], lanes, (a->fresh | b->fresh) & ~unknown, unknown);
}

static void follow_choice(Checker *checker, Watch *watch, const Step *step, LaneMask lanes)
{
    const Machine *machine = checker->machine;
    const ValueFlow *flow = &step->flow;
    Origins *to = &watch->registers[flow->result];
    uint64_t conditions[MAX_LANES];
    LaneMask zeros = 0;
    origins_copy(to, operand(checker, watch, step, flow->first, lanes), lanes);
    if (!((to->known | to->unknown) & lanes))
        return;
    machine->target->debug->read_row(machine->current->cpu, flow->second, conditions);
    FOR_EACH_LANE (lane, lanes)
        zeros |= (LaneMask)(!conditions[lane] == (flow->kind == FLOW_IF_SET)) << lane;
    origins_set(to, zeros, 0, 0);
}

static void follow(Checker *checker, Watch *watch, const Step *step, LaneMask lanes)
{
    const ValueFlow *flow = &step->flow;
    Origins *to = &watch->registers[flow->result];
    if (step->symbol.size)
        set_origin(to, lanes, (Origin){step->symbol.start, .size = step->symbol.size});
    else if (flow->kind == FLOW_OFFSET)
        follow_offset(checker, watch, step, lanes);
    else if (flow->kind == FLOW_SUM || flow->kind == FLOW_INDEXING || flow->kind == FLOW_DIFFERENCE)
        follow_sum(checker, watch, step, lanes);
    else if (flow->kind == FLOW_OR || flow->kind == FLOW_MIXTURE)
        follow_mixture(checker, watch, step, lanes);
    else if (flow->kind == FLOW_IF_SET || flow->kind == FLOW_IF_CLEAR)
        follow_choice(checker, watch, step, lanes);
    else if (flow->kind == FLOW_UPPER && gathers_constants(step) && !step->may_be_address)
        set_origin(to, lanes, (Origin){.constants = flow->constant, .kind = ORIGIN_OFFSET});
    else if (flow->kind == FLOW_SHARED && step->shared)
        set_origin(to, lanes,
                   (Origin){residency_shared_address(checker->machine,
                                                     checker->machine->current->block->slot),
                            .frame = step->shared, .kind = ORIGIN_MEMBERS});
    else if (flow->kind == FLOW_SHARED)
        origins_set(to, lanes, 0, lanes);
    else
        origins_set(to, lanes, flow->kind == FLOW_OPAQUE ? lanes : 0,
                    flow->kind == FLOW_UPPER && step->may_be_address ? lanes : 0);
}

void pointers_follow(Checker *checker, Watch *watch, const Step *step, LaneMask lanes)
{
    /* The allocator goes from one block to another, and makes new ones. */
    bool is_copy = step->flow.kind == FLOW_OFFSET && !step->flow.constant;
    LaneMask allocating = is_copy || step->symbol.size ? 0 : lanes & watch->paused;
    if (lanes != allocating)
        follow(checker, watch, step, lanes & ~allocating);
    if (allocating)
        origins_set(&watch->registers[step->flow.result], allocating, allocating, 0);
}
