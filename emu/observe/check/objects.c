/* Accesses outside their objects, and loads of what nothing has written. allocations.c has the
 * heap. */
#include <inttypes.h>

#include "emu/observe/check/checker.h"

static bool is_shared(const Memory *memory, GuestAddr address)
{
    return address - memory_shared_start(memory) < MEMORY_SHARED_SPAN;
}

static bool is_on_a_stack(const Memory *memory, GuestAddr address)
{
    return address >= memory_program_end(memory) && !is_shared(memory, address);
}

static bool is_static(const Machine *machine, GuestAddr address)
{
    for (guint i = 0; i < machine->programs->len; i++) {
        if (program_spans(machine->programs->pdata[i], address))
            return true;
    }
    return false;
}

/* ---- Marks ---- */

/* The stack frames that were made before their page had any marks. */
static void mark_frames(Checker *checker, const Watch *watch, unsigned lane, GuestAddr start)
{
    GuestAddr from = MAX(start, watch->stacks[lane].bottom),
              to = MIN(start + GUEST_PAGE_SIZE, watch->stacks[lane].top);
    if (from < to)
        shadow_mark(&checker->shadow, from, to - from, MARK_UNSET, true);
}

ShadowPage *objects_page(Checker *checker, GuestAddr address)
{
    const Memory *memory = checker->machine->memory;
    const Stacks *stacks = &memory->stacks;
    ShadowPage *page = shadow_page(&checker->shadow, address);
    if (page || !memory_allows(memory, address, 1, 0))
        return page;
    page = shadow_add_page(&checker->shadow, address / GUEST_PAGE_SIZE);
    GuestAddr start = page->number * GUEST_PAGE_SIZE;
    const Region *region = memory_region_at(memory, start);
    page->is_constant = is_static(checker->machine, address) && region &&
                        region->end >= start + GUEST_PAGE_SIZE && !(region->granted & ACCESS_WRITE);
    uint64_t thread = stacks_span(stacks, address) ? (address - stacks->base) / stacks->stride : 0;
    if (is_shared(memory, address))
        shadow_mark(&checker->shadow, start, GUEST_PAGE_SIZE, MARK_UNSET, true);
    else if (!is_on_a_stack(memory, address))
        allocations_mark_page(checker, start);
    else if (!stacks_span(stacks, address))
        mark_frames(checker, &checker->main, 0, start);
    else if (thread / stacks->lanes < checker->watches->len)
        mark_frames(checker, checker->watches->pdata[thread / stacks->lanes],
                    thread % stacks->lanes, start);
    return page;
}

void objects_mark(Checker *checker, GuestAddr start, uint64_t size, Mark kind, bool on)
{
    for (GuestAddr at = start; at < start + size; at = (at | (GUEST_PAGE_SIZE - 1)) + 1)
        objects_page(checker, at);
    shadow_mark(&checker->shadow, start, size, kind, on);
}

/* A system call may fill a frame that its thread has yet to touch. */
void objects_note_host_write(void *context, GuestAddr start, uint64_t size)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    const Warp *warp = machine->current;
    if (host_is_replaying(machine->host))
        return;
    if (warp && warp->live && is_on_a_stack(machine->memory, start))
        watch_follow_stacks(checker, watch_of(checker, warp), warp->live);
    objects_mark(checker, start, size, MARK_UNSET, false);
}

/* ---- Findings ---- */

void objects_report(const Visit *v, unsigned lane, FindingKind kind, const char *remedy)
{
    Checker *checker = v->checker;
    if (!findings_count(&checker->findings, kind, v->access->pc, 0))
        findings_add(&checker->findings,
                     (FindingReport){kind,
                                     {visit_action(v, lane)},
                                     names_of_place(checker, v->access->addresses[lane]),
                                     g_intern_string(remedy)});
}

void objects_blame_bounds(const Visit *v, unsigned lane, GuestAddr address)
{
    const Machine *machine = v->checker->machine;
    const ShadowPage *page = shadow_page(&v->checker->shadow, address);
    bool is_in_gap = page && shadow_marks(page, MARK_POISON, address, 1);
    if (is_shared(machine->memory, address)) {
        g_autofree char *remedy =
            g_strconcat("check the index, or ", machine->config.dialect->for_more_shared, NULL);
        objects_report(v, lane, FINDING_SHARED_OVERFLOW,
                       is_in_gap ? "it lies just outside a shared array: check the index" : remedy);
    } else if (!is_on_a_stack(machine->memory, address)) {
        allocations_blame(v->checker, visit_action(v, lane), allocations_near(v->checker, address),
                          address);
    } else if (is_in_gap) {
        objects_report(v, lane, FINDING_STACK_OVERFLOW,
                       "it lies just outside a local array: check the index");
    }
}

/* Unoptimised code copies variables that may never be used, and the one byte of an empty class. */
static bool stays_in_frame(const Visit *v)
{
    const ValueFlow *flow = &v->step->flow;
    return flow->copier && (v->access->size == 1 ||
                            (flow->first == v->checker->machine->target->debug->frame_pointer &&
                             code_step(v->checker, flow->copier)->flow.first == flow->first));
}

bool objects_blame_unset(const Visit *v, unsigned lane)
{
    const Memory *memory = v->checker->machine->memory;
    GuestAddr address = v->access->addresses[lane];
    if (v->site->is_in_library || v->site->idiom.only_carries ||
        (is_on_a_stack(memory, address) && stays_in_frame(v)))
        return false;
    if (is_shared(memory, address))
        objects_report(v, lane, FINDING_UNINITIALIZED_SHARED,
                       "no thread of this block has written it: shared memory starts with junk, so "
                       "write it first, then pass a barrier");
    else if (is_on_a_stack(memory, address))
        objects_report(v, lane, FINDING_UNINITIALIZED_STACK,
                       "nothing has written it: give the variable a value first");
    else if (is_static(v->checker->machine, address))
        objects_report(v, lane, FINDING_UNINITIALIZED_GLOBAL,
                       "it is a copy of what nothing had written: give that a value first");
    else
        objects_report(v, lane, FINDING_UNINITIALIZED_HEAP,
                       "nothing has written it since it was allocated: fill it or clear it first");
    return true;
}

/* ---- Static variables, where a pointer's origin is unknown ---- */

/* Constants, unlike variables, may have no symbol. */
static bool is_static_data(const Machine *machine, GuestAddr address)
{
    return is_static(machine, address) && memory_allows(machine->memory, address, 1, ACCESS_WRITE);
}

/* Nothing lies between two of these. But threads that go along one by their ids have overrun it if
 * they go on into the next, and so has an access that lands in the padding after it. */
static void leave_variable(const Visit *v, unsigned lane, GuestAddr address, GuestAddr origin)
{
    enum { PADDING = 64 };
    Checker *checker = v->checker;
    Site *site = v->site;
    GuestAddr start = address, end = address;
    bool is_in_another = debuginfo_extent(checker->machine->debug_info, address, &start, &end);
    bool continues = site->variable_end - site->variable_start > v->access->size &&
                     site->launch == checker->launches && !v->is_main && origin == site->origin;
    if (site->variable_end <= site->variable_start ||
        !(continues || (!is_in_another && address - site->variable_end < PADDING &&
                        is_static_data(checker->machine, address)))) {
        site->variable_start = start;
        site->variable_end = end;
        return;
    }
    if (findings_count(&checker->findings, FINDING_GLOBAL_OVERFLOW, v->access->pc, 0))
        return;
    findings_add(
        &checker->findings,
        (FindingReport){
            FINDING_GLOBAL_OVERFLOW,
            {visit_action(v, lane)},
            g_strdup_printf("%s, at byte %" PRId64 " of %" PRIu64,
                            debuginfo_symbol(checker->machine->debug_info, site->variable_start)
                                ?: "?",
                            (int64_t)(address - site->variable_start),
                            site->variable_end - site->variable_start),
            "check the index, and that the threads beyond the end leave it alone"});
}

void objects_check_statics(const Visit *v, LaneMask lanes)
{
    const Machine *machine = v->checker->machine;
    const ProbedAccess *access = v->access;
    Site *site = v->site;
    GuestAddr first = access->addresses[lanes_first(lanes)];
    bool is_in_last = first - site->variable_start < site->variable_end - site->variable_start;
    const ShadowPage *page = shadow_page(&v->checker->shadow, first);
    /* A constant table that has no symbol would be looked up in vain for every lane. */
    if (site->is_in_library ||
        (page && page->is_constant && site->variable_end &&
         site->variable_end == site->variable_start) ||
        (!is_in_last && !is_static(machine, first) && !site->variable_end))
        return;
    /* In these shapes, the lanes between lie within a variable if the outer two do. */
    if (access->shape == ADDRESSES_UNIFORM ||
        (access->shape == ADDRESSES_CONTIGUOUS && is_in_last &&
         access->addresses[lanes_last(lanes)] < site->variable_end))
        lanes = lane_bit(lanes_last(lanes));
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr address = access->addresses[lane],
                  origin = address - (uint64_t)(v->watch->order.first_thread + lane) * access->size;
        if (address - site->variable_start >= site->variable_end - site->variable_start)
            leave_variable(v, lane, address, origin);
        site->origin = origin;
        site->launch = v->checker->launches;
    }
}
