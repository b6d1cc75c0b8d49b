/* Holds each access to the object that its pointer was derived from. */
#include <inttypes.h>

#include "emu/base/abi.h"
#include "emu/observe/check/checker.h"

static void report_local(const Visit *v, FindingKind kind, Action action, int64_t byte,
                         uint64_t size, const char *name)
{
    Findings *findings = &v->checker->findings;
    const char *remedy =
        kind != FINDING_POSSIBLE_OVERFLOW
            ? "check the index against the array's size"
            : "it lands in another variable: check the index, unless that one is meant";
    if (!findings_count(findings, kind, action.pc, 0))
        findings_add(findings, (FindingReport){kind,
                                               {action},
                                               g_strdup_printf("%s%sbyte %" PRId64 " of %" PRIu64,
                                                               name, *name ? ", " : "", byte, size),
                                               remedy});
}

/* ---- Objects ---- */

/* Returns false if the object is gone, so that the origin means nothing. */
static bool report_object(const Visit *v, unsigned lane, const Origin *origin)
{
    Checker *checker = v->checker;
    const Machine *machine = checker->machine;
    GuestAddr start = watch_absolute_origin(v->watch, lane, *origin).start;
    int64_t byte = (int64_t)(v->access->addresses[lane] - start);
    bool is_shared = start - memory_shared_start(machine->memory) < MEMORY_SHARED_SPAN;
    FindingKind kind = is_shared ? FINDING_SHARED_OVERFLOW : FINDING_GLOBAL_OVERFLOW;
    Action action = visit_action(v, lane);
    if (!is_shared && start >= memory_program_end(machine->memory)) {
        report_local(v, FINDING_STACK_OVERFLOW, action, byte, origin->size, "");
        return true;
    }
    if (!is_shared && !code_listing(checker, start)) {
        const Allocation *block = allocations_holding(checker, start);
        if (!block || block->start != start || block->size != origin->size)
            return false;
        allocations_blame(checker, action, block, v->access->addresses[lane]);
        return true;
    }
    if (findings_count(&checker->findings, kind, action.pc, 0))
        return true;
    GString *name = g_string_new(NULL);
    if (!is_shared && debuginfo_variable(machine->debug_info, start, name))
        g_string_truncate(name, strcspn(name->str, "[."));
    else if (!names_of_shared(checker, start, byte, name))
        g_string_append(name, "an array");
    g_string_append_printf(name, ", %sbyte %" PRId64 " of %" PRIu64, is_shared ? "" : "at ", byte,
                           origin->size);
    findings_add(
        &checker->findings,
        (FindingReport){kind,
                        {action},
                        g_string_free(name, FALSE),
                        "check the index, and that the threads beyond the end leave it alone"});
    return true;
}

static inline bool lies_within(const Visit *v, uint64_t offset, uint64_t size)
{
    unsigned bytes = v->access->size;
    return (offset < size && bytes <= size - offset) ||
           (visit_may_overhang(v) && offset + bytes - 1 < size + bytes - 1);
}

static LaneMask check_object(const Visit *v, LaneMask lanes, const Origin *origin)
{
    const ProbedAccess *access = v->access;
    LaneMask strays = 0;
    if (!origin->is_on_own_stack &&
        (access->shape == ADDRESSES_UNIFORM || access->shape == ADDRESSES_CONTIGUOUS) &&
        lies_within(v, access->addresses[lanes_first(lanes)] - origin->start, origin->size) &&
        lies_within(v, access->addresses[lanes_last(lanes)] - origin->start, origin->size))
        return 0;
    uint64_t furthest = 0;
    FOR_EACH_LANE (lane, origin->is_on_own_stack ? 0 : lanes)
        furthest = MAX(furthest, access->addresses[lane] - origin->start);
    if (!origin->is_on_own_stack && furthest < origin->size &&
        lies_within(v, furthest, origin->size))
        return 0;
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr start =
            origin->start + (origin->is_on_own_stack ? v->watch->stacks[lane].top : 0);
        if (!lies_within(v, access->addresses[lane] - start, origin->size) &&
            report_object(v, lane, origin))
            strays |= lane_bit(lane);
    }
    return strays;
}

/* ---- Frames. Nothing says which variable an access is meant for. But were its index 0, it would
 * land at a nominal place in that, unless gcc has folded a constant as in a[i - 1]. ---- */

static const LocalVariable *variable_at(const GArray *frame, int64_t place)
{
    const LocalVariable *all = (LocalVariable *)frame->data;
    for (guint i = 0; i < frame->len && all[i].start <= place; i++) {
        if (place < all[i].end)
            return &all[i];
    }
    return NULL;
}

/* What an access that lands in `hit` seems to have missed, or NULL. */
static const LocalVariable *missed_variable(const Origin *origin, int64_t nominal,
                                            const LocalVariable *hit)
{
    const LocalVariable *meant = variable_at(origin->frame, nominal);
    bool is_final = origin->stage == CONSTANTS_FINAL;
    if (!meant || meant == hit || !(meant->is_aggregate || is_final))
        return NULL;
    if (!hit)
        return meant;
    bool may_count_from_end = hit->end == nominal, may_be_folded = hit->start == origin->constants;
    return meant->start == nominal && origin->stage != CONSTANTS_STEPPING && !may_count_from_end &&
                   !may_be_folded
               ? meant
               : NULL;
}

static int64_t distance_to(const LocalVariable *variable, int64_t nominal)
{
    return variable ? ABS(variable->start - nominal) : INT64_MAX;
}

static void report_frame(const Visit *v, FindingKind kind, Action action, int64_t place,
                         const LocalVariable *meant)
{
    report_local(v, kind, action, place - meant->start, (uint64_t)(meant->end - meant->start),
                 meant->name);
}

/* A frame that is not among the thread's own is taken to be in scope. */
static bool is_in_scope(const Visit *v, unsigned lane, const GArray *frame,
                        const LocalVariable *variable)
{
    GuestAddr pc = v->access->pc;
    g_autoptr(GArray) frames = calls_backtrace(v->checker, v->checker->machine->current, lane, pc);
    for (guint i = 0; i < frames->len; i++) {
        GuestAddr site = g_array_index(frames, Frame, i).pc;
        site -= site != pc;
        const Listing *listing = code_listing(v->checker, site);
        if (listing && locals_frame(listing->locals, site) == frame)
            return locals_in_scope(listing->locals, site, variable);
    }
    return true;
}

/* Searching the scopes is slow, so it is done once for each sighting. */
static bool is_excused(const Visit *v, unsigned lane, const GArray *frame,
                       const LocalVariable *meant)
{
    Sighting *seen = &v->step->sighting;
    if (!seen->has_missed)
        seen->is_excused = !is_in_scope(v, lane, frame, meant);
    seen->has_missed = true;
    return seen->is_excused;
}

/* One instruction with one nominal place means one variable. If it reaches two, the one that starts
 * nearer to that place is taken for it. Returns whether this access is the wrong one. */
static bool check_place(const Visit *v, unsigned lane, const Origin *origin, int64_t nominal,
                        int64_t place)
{
    Sighting *seen = &v->step->sighting;
    bool is_repeated = seen->frame == origin->frame && seen->nominal == nominal;
    if (is_repeated && (seen->is_excused || (seen->variable && place >= seen->variable->start &&
                                             place < seen->variable->end)))
        return false;
    const LocalVariable *hit = variable_at(origin->frame, place),
                        *meant = missed_variable(origin, nominal, hit);
    if (!is_repeated)
        *seen = (Sighting){origin->frame, .nominal = nominal};
    bool is_sure = !hit || !hit->is_aggregate || origin->stage == CONSTANTS_FINAL;
    if (distance_to(seen->variable, nominal) < distance_to(hit, nominal)) {
        meant = seen->variable;
        is_sure = true;
    }
    if (meant && is_excused(v, lane, origin->frame, meant))
        return false;
    if (meant)
        report_frame(v, is_sure ? FINDING_STACK_OVERFLOW : FINDING_POSSIBLE_OVERFLOW,
                     visit_action(v, lane), place, meant);
    if (meant && is_sure)
        return true;
    if (hit && seen->action.what)
        report_frame(v, FINDING_STACK_OVERFLOW, seen->action, seen->place, hit);
    if (hit || !seen->action.what) {
        seen->variable = hit;
        seen->place = place;
        seen->action = visit_action(v, lane);
    }
    return false;
}

/* gcc may fold a member's place into the index, so only an instruction that reaches two places
 * tells. Even that may be one that clears them all, or that serves two branches. */
static void check_member(const Visit *v, unsigned lane, const Origin *origin, int64_t nominal,
                         int64_t place)
{
    Sighting *seen = &v->step->sighting;
    bool is_repeated = seen->frame == origin->frame && seen->nominal == nominal;
    const LocalVariable *before = is_repeated ? seen->variable : NULL;
    if (before && place >= before->start && place < before->end)
        return;
    const LocalVariable *hit = variable_at(origin->frame, place);
    Sighting now = {origin->frame, hit, nominal, place, .action = visit_action(v, lane)};
    if (!is_repeated || hit == before) {
        *seen = now;
        return;
    }
    /* A first access to the last bytes of a member is taken for one just before the next. */
    bool was_right =
        before && (!hit || place < seen->place || before->end - seen->place > v->access->size);
    const Sighting *wrong = was_right ? &now : seen;
    const LocalVariable *meant = was_right ? before : hit,
                        *last =
                            &g_array_index(origin->frame, LocalVariable, origin->frame->len - 1);
    bool is_sure =
        wrong->place < 0 || (meant == last && last->is_aggregate && wrong->place >= last->end);
    report_frame(v, is_sure ? FINDING_SHARED_OVERFLOW : FINDING_POSSIBLE_OVERFLOW, wrong->action,
                 wrong->place, meant);
    if (!was_right)
        *seen = now;
}

static LaneMask check_frame(const Visit *v, LaneMask lanes, const Origin *origin)
{
    bool is_final = origin->stage == CONSTANTS_FINAL;
    int64_t nominal =
        (int64_t)((uint64_t)origin->constants + (is_final ? 0 : (uint64_t)v->step->flow.constant));
    LaneMask strays = 0;
    if ((!origin->varies && !is_final) || nominal != (int32_t)nominal)
        return 0;
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr frame = watch_absolute_origin(v->watch, lane, *origin).start;
        int64_t place = (int64_t)(v->access->addresses[lane] - frame);
        if (origin->kind == ORIGIN_MEMBERS && !v->site->is_in_library)
            check_member(v, lane, origin, nominal, place);
        else if (origin->kind == ORIGIN_FRAME && check_place(v, lane, origin, nominal, place))
            strays |= lane_bit(lane);
    }
    return strays;
}

LaneMask bounds_check(const Visit *v, LaneMask lanes, LaneMask *unjudged)
{
    const ValueFlow *flow = &v->step->flow;
    const Origins *base = &v->watch->registers[flow->first];
    LaneMask strays = 0;
    *unjudged = 0;
    if (v->checker->fixed_registers >> flow->first & 1)
        return 0;
    /* A member of a list's node cannot jump a gap, and each lane's node would need looking up. */
    if (base->fresh & lanes &&
        (v->access->shape != ADDRESSES_SCATTERED || flow->constant >= RVSIMT_CHECK_GAP))
        pointers_settle(v->checker, v->watch, flow->first, lanes);
    *unjudged = lanes & base->unknown;
    FOR_EACH_SHARE (share, base) {
        if (share->lanes & lanes && share->origin.kind == ORIGIN_OBJECT)
            strays |= check_object(v, share->lanes & lanes, &share->origin);
        else if (share->lanes & lanes && share->origin.kind != ORIGIN_OFFSET)
            strays |= check_frame(v, share->lanes & lanes, &share->origin);
    }
    return strays;
}
