/* Follows pointers' origins through memory. Most pointers lie inside their objects, where their
 * values lead back to those, so only the others are written down. */
#include "emu/base/abi.h"
#include "emu/observe/check/checker.h"

static KeptPointer **slot_of(ShadowPage *page, GuestAddr address)
{
    return page && page->pointers ? &page->pointers[address % GUEST_PAGE_SIZE / sizeof(uint32_t)]
                                  : NULL;
}

/* NULL if there is none, or something else has been stored since. */
static const KeptPointer *kept_at(Checker *checker, ShadowPage *page, GuestAddr address)
{
    const Machine *machine = checker->machine;
    KeptPointer **slot = slot_of(page, address);
    uint64_t value = 0;
    return slot && *slot && !(*slot)->is_overwritten &&
                   memory_peek(machine->memory, address, &value, machine->isa.xlen / 8) &&
                   value == (*slot)->value
               ? *slot
               : NULL;
}

static void keep(Checker *checker, GuestAddr address, KeptPointer pointer)
{
    ShadowPage *page = objects_page(checker, address);
    if (!page)
        return;
    page->pointers = page->pointers ?: g_new0(KeptPointer *, POINTERS_PER_PAGE);
    KeptPointer **slot = slot_of(page, address);
    *slot = *slot ?: g_new(KeptPointer, 1);
    **slot = pointer;
    checker->keeps_pointers[address >= memory_program_end(checker->machine->memory)] = true;
}

/* The lanes whose addresses lie on pages with such pointers. */
static LaneMask lanes_near_pointers(Checker *checker, const ProbedAccess *access, LaneMask lanes)
{
    GuestAddr end = memory_program_end(checker->machine->memory), last = 0;
    LaneMask found = 0;
    bool has_pointers = false;
    if (!checker->keeps_pointers[access->addresses[lanes_first(lanes)] >= end] &&
        access->shape != ADDRESSES_SCATTERED)
        return 0;
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr address = access->addresses[lane];
        if (address / GUEST_PAGE_SIZE != last && checker->keeps_pointers[address >= end]) {
            has_pointers = slot_of(shadow_page(&checker->shadow, address), address);
            last = address / GUEST_PAGE_SIZE;
        }
        found |= (LaneMask)has_pointers << lane;
    }
    return found;
}

static void store(Checker *checker, Watch *watch, const ValueFlow *flow, const ProbedAccess *access,
                  LaneMask lanes)
{
    const Machine *machine = checker->machine;
    const Origins *data = &watch->registers[flow->second];
    GuestAddr end = memory_program_end(machine->memory);
    uint64_t values[MAX_LANES];
    FOR_EACH_LANE (lane, lanes_near_pointers(checker, access, lanes)) {
        GuestAddr address = access->addresses[lane];
        KeptPointer **slot = slot_of(shadow_page(&checker->shadow, address), address);
        if (slot && *slot)
            (*slot)->is_overwritten = true;
    }
    if (!((data->known | data->unknown) & lanes) || checker->fixed_registers >> flow->second & 1)
        return;
    machine->target->debug->read_row(machine->current->cpu, flow->second, values);
    /* What only the compiler's own arithmetic makes, it stores only in spills. */
    FOR_EACH_LANE (lane, data->unknown & lanes) {
        if (access->addresses[lane] >= end && values[lane] - end >= machine->memory->size - end)
            keep(checker, access->addresses[lane], (KeptPointer){.value = values[lane]});
    }
    FOR_EACH_SHARE (share, data) {
        const Origin *origin = &share->origin;
        bool is_told_by_value =
            origin->kind == ORIGIN_OBJECT && !origin->is_on_own_stack && origin->start < end;
        if (origin->kind == ORIGIN_OFFSET && flow->first != machine->target->debug->sp)
            continue;
        FOR_EACH_LANE (lane, share->lanes & lanes) {
            if (!is_told_by_value || values[lane] - origin->start >= origin->size)
                keep(checker, access->addresses[lane],
                     (KeptPointer){values[lane], true,
                                   .origin = watch_absolute_origin(watch, lane, *origin)});
        }
    }
}

/* A pointer to the start of a local variable is one to that variable, once another thread has it.
 */
static Origin lent(Origin origin)
{
    for (guint i = 0;
         origin.kind == ORIGIN_FRAME && !origin.is_on_own_stack && i < origin.frame->len; i++) {
        if (g_array_index(origin.frame, LocalVariable, i).start == origin.constants)
            origin.stage = CONSTANTS_FINAL;
    }
    return origin;
}

static void load(Checker *checker, Watch *watch, const ValueFlow *flow, const ProbedAccess *access,
                 LaneMask lanes)
{
    Origins *to = &watch->registers[flow->result];
    origins_set(to, lanes, lanes, 0);
    bool is_uniform = access->shape == ADDRESSES_UNIFORM;
    const KeptPointer *kept = NULL;
    FOR_EACH_LANE (lane, lanes_near_pointers(checker, access, lanes)) {
        GuestAddr address = access->addresses[lane];
        if (!is_uniform || !kept)
            kept = kept_at(checker, shadow_page(&checker->shadow, address), address);
        if (!kept && is_uniform)
            return;
        if (!kept)
            continue;
        Origin origin = lent(watch_relative_origin(watch, lane, kept->origin));
        to->fresh &= ~lane_bit(lane);
        to->unknown |= (LaneMask)!kept->is_known << lane;
        origins_add(to, (LaneMask)kept->is_known << lane, &origin);
    }
}

void kept_pointers_follow(Checker *checker, Watch *watch, const Step *step,
                          const ProbedAccess *access)
{
    const ValueFlow *flow = &step->flow;
    if (flow->kind == FLOW_LOAD)
        load(checker, watch, flow, access, access->lanes);
    else if (flow->kind == FLOW_STORE)
        store(checker, watch, flow, access, access->lanes);
    else if (flow->result)
        origins_set(&watch->registers[flow->result], access->lanes,
                    flow->kind == FLOW_OPAQUE ? access->lanes : 0, 0);
}

void kept_pointers_begin_launch(Checker *checker)
{
    const Machine *machine = checker->machine;
    Syscall call;
    checker->argument = (KeptPointer){0};
    if (!checker->follows_origins || !machine->program)
        return;
    machine->target->read_syscall(machine->main.cpu, 0, &call);
    GuestAddr place = call.args[0] + offsetof(struct rvsimt_launch, argument);
    const KeptPointer *kept = kept_at(checker, shadow_page(&checker->shadow, place), place);
    if (kept && kept->is_known)
        checker->argument = (KeptPointer){kept->value, true, .origin = lent(kept->origin)};
}
