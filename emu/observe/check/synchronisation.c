/* Barriers and collectives: the order that they make, and their misuse. */
#include <inttypes.h>

#include "emu/observe/check/checker.h"

static void warn_of_exits(Checker *checker, const Block *block, GuestAddr pc)
{
    const Warp *waiting = block->warps, *short_of_lanes = block->warps;
    uint32_t size = block->kernel->block_size, width = block->kernel->warp_size;
    while (!waiting->live)
        waiting++;
    while (short_of_lanes->live ==
           lanes_below(MIN(width, size - warp_thread_id(short_of_lanes, 0))))
        short_of_lanes++;
    ThreadId first_gone = warp_global_id(short_of_lanes, lanes_first(~short_of_lanes->live));
    Action wait = action_in(block->kernel, "barrier",
                            warp_global_id(waiting, lanes_first(waiting->live)), pc);
    findings_add(
        &checker->findings,
        (FindingReport){FINDING_SKIPPED_BARRIER,
                        {wait},
                        g_strdup_printf("(%u of %u, the first thread %" PRId64 ")",
                                        size - block->live_threads, size, first_gone),
                        "rvsimt does not wait for those, but hardware may: let every thread "
                        "reach the barrier"});
}

void synchronisation_note_barrier(void *context, const Block *block)
{
    Checker *checker = context;
    if (host_is_replaying(checker->machine->host) || block == &checker->machine->main_block)
        return;
    WarpOrder *orders[MAX_RESIDENT_THREADS];
    unsigned unordered_spaces = watch_of(checker, block->warps)->unordered_spaces;
    for (unsigned i = 0; i < block->warp_count; i++) {
        Watch *watch = watch_of(checker, &block->warps[i]);
        watch->collecting = watch->barrier_pc = watch->unordered_spaces = 0;
        orders[i] = &watch->order;
    }
    order_pass_barrier(&checker->order, orders, block->warp_count, unordered_spaces);
    if (block->live_threads < block->kernel->block_size &&
        !findings_count(&checker->findings, FINDING_SKIPPED_BARRIER, block->barrier_pc, 0))
        warn_of_exits(checker, block, block->barrier_pc);
}

/* A compiler may copy one barrier, so their lines decide. */
ProbeVerdict synchronisation_check_arrival(void *context, GuestAddr pc, LaneMask lanes)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    if (checker_has_seen(checker))
        return PROBE_CONTINUE;
    const Block *block = machine->current->block;
    Watch *first = watch_of(checker, block->warps);
    Action own = checker_action(checker, "barrier", lanes_first(lanes), pc);
    synchronisation_resume(checker, watch_of(checker, machine->current), lanes);
    if (!first->barrier_pc) {
        first->barrier_pc = pc;
        first->first_at_barrier = own.thread;
    }
    if (pc != first->barrier_pc &&
        !g_str_equal(debuginfo_location(machine->debug_info, pc),
                     debuginfo_location(machine->debug_info, first->barrier_pc)) &&
        !findings_count(&checker->findings, FINDING_SPLIT_BARRIER, pc, first->barrier_pc))
        findings_add(&checker->findings,
                     (FindingReport){FINDING_SPLIT_BARRIER,
                                     {own, action_in(block->kernel, "barrier",
                                                     first->first_at_barrier, first->barrier_pc)},
                                     NULL,
                                     "let all threads of the block reach the same one"});
    return checker_verdict(checker);
}

/* ---- A Linux program's threads. The rest of their order comes from the libraries' atomics. ----
 */

void synchronisation_note_clone(void *context, unsigned lane, const Warp *childs_warp,
                                unsigned childs_lane)
{
    Checker *checker = context;
    if (!host_is_replaying(checker->machine->host))
        order_fork(&checker->order, &watch_of(checker, checker->machine->current)->order, lane,
                   &watch_of(checker, childs_warp)->order, childs_lane);
}

void synchronisation_note_exit(void *context, unsigned lane, GuestAddr word)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    ShadowPage *page = objects_page(checker, word);
    if (!page || host_is_replaying(machine->host) || machine_is_main(machine, machine->current))
        return;
    shadow_prepare(&checker->shadow, page, CELL_SHIFT);
    page->has_releases |= order_write(&checker->order, &watch_of(checker, machine->current)->order,
                                      lane, word, true, true);
}

/* ---- Collectives ---- */

static void check_sources(Checker *checker, const Watch *watch, LaneMask group)
{
    FOR_EACH_LANE (lane, group) {
        unsigned source = watch->collectives[lane].source;
        GuestAddr pc = watch->collectives[lane].pc;
        if (source >= watch->order.thread_count || group & lane_bit(source) ||
            findings_count(&checker->findings, FINDING_ABSENT_SOURCE, pc, 0))
            continue;
        findings_add(&checker->findings,
                     (FindingReport){
                         FINDING_ABSENT_SOURCE,
                         {checker_action(checker, "shuffle", lane, pc)},
                         g_strdup_printf("(lane %u)", source),
                         "that lane has exited, or is no member: keep it, or read from another"});
    }
}

void synchronisation_resume(Checker *checker, Watch *watch, LaneMask lanes)
{
    LaneMask live = checker->machine->current->live;
    while (watch->collecting & lanes) {
        unsigned first = lanes_first(watch->collecting & lanes);
        LaneMask members = watch->collectives[first].members, group = lane_bit(first);
        FOR_EACH_LANE (lane, watch->collecting & members)
            group |= (LaneMask) !((watch->collectives[lane].members ^ members) & live) << lane;
        watch->collecting &= ~group;
        check_sources(checker, watch, group);
        order_meet(&checker->order, &watch->order, group);
    }
}

static void report_members(Checker *checker, const Watch *watch, GuestAddr pc, unsigned lane,
                           unsigned other)
{
    FindingReport report = {FINDING_COLLECTIVE_MEMBERS,
                            {checker_action(checker, "call", lane, pc)},
                            NULL,
                            "the members must include the caller"};
    if (other != lane) {
        report.actions[1] = checker_action(checker, "call", other, watch->collectives[other].pc);
        report.remedy = "all members must name the same members";
    }
    if (findings_count(&checker->findings, report.kind, pc, report.actions[1].pc))
        return;
    report.object =
        other == lane
            ? g_strdup_printf("(0x%" PRIx64 ")", watch->collectives[lane].members)
            : g_strdup_printf("(0x%" PRIx64 " and 0x%" PRIx64 ")", watch->collectives[lane].members,
                              watch->collectives[other].members);
    findings_add(&checker->findings, report);
}

/* A lane may name a member that is still busy with another collective. Differing masks are wrong
 * only if that member arrives together with the lane, or waits for it in turn. */
static void check_members(Checker *checker, const Watch *watch, Path path, unsigned lane)
{
    const Machine *machine = checker->machine;
    LaneMask members = watch->collectives[lane].members, live = machine->current->live;
    LaneMask waiting = watch->collecting & ~machine->target->runnable_lanes(machine->current->cpu);
    if (!(members & lane_bit(lane)))
        report_members(checker, watch, path.pc, lane, lane);
    FOR_EACH_LANE (other, members & (path.lanes | waiting)) {
        LaneMask theirs = watch->collectives[other].members;
        if (((theirs ^ members) & live) &&
            ((path.lanes & lane_bit(other)) || (theirs & lane_bit(lane)))) {
            report_members(checker, watch, path.pc, lane, other);
            return;
        }
    }
}

ProbeVerdict synchronisation_check_collective(void *context, GuestAddr pc, LaneMask lanes)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    if (checker_has_seen(checker))
        return PROBE_CONTINUE;
    Watch *watch = watch_of(checker, machine->current);
    LaneMask members[MAX_LANES], previous = 0;
    unsigned sources[MAX_LANES];
    machine->target->collective_members(machine->warp_engine, machine->current->cpu, members,
                                        sources);
    synchronisation_resume(checker, watch, lanes);
    watch->collecting |= lanes;
    FOR_EACH_LANE (lane, lanes) {
        watch->collectives[lane].pc = pc;
        watch->collectives[lane].members = members[lane];
        watch->collectives[lane].source = sources[lane];
    }
    FOR_EACH_LANE (lane, lanes) {
        if (members[lane] != previous || !(previous & lane_bit(lane)))
            check_members(checker, watch, (Path){pc, lanes}, lane);
        previous = members[lane];
    }
    return checker_verdict(checker);
}
