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
    order_pass_barrier(&checker->order, checker->machine, block);
    if (block->live_threads < block->kernel->block_size &&
        !findings_count(&checker->findings, FINDING_SKIPPED_BARRIER, block->barrier_pc, 0))
        warn_of_exits(checker, block, block->barrier_pc);
}

static void report_members(Checker *checker, const WarpOrder *warp, GuestAddr pc, unsigned lane,
                           unsigned other)
{
    FindingReport report = {FINDING_COLLECTIVE_MEMBERS,
                            {checker_action(checker, "call", lane, pc)},
                            NULL,
                            "the members must include the caller"};
    if (other != lane) {
        report.actions[1] =
            checker_action(checker, "call", other, warp->lanes[other].collective_pc);
        report.remedy = "all members must name the same members";
    }
    if (findings_count(&checker->findings, report.kind, pc, report.actions[1].pc))
        return;
    report.object = other == lane
                        ? g_strdup_printf("(0x%" PRIx64 ")", warp->lanes[lane].members)
                        : g_strdup_printf("(0x%" PRIx64 " and 0x%" PRIx64 ")",
                                          warp->lanes[lane].members, warp->lanes[other].members);
    findings_add(&checker->findings, report);
}

/* A lane may name a member that is still busy with another collective. Differing masks are wrong
 * only if that member arrives together with the lane, or waits for it in turn. */
static void check_members(Checker *checker, const WarpOrder *warp, Path path, unsigned lane)
{
    const Machine *machine = checker->machine;
    LaneMask members = warp->lanes[lane].members, live = machine->current->live;
    LaneMask waiting = warp->collecting & ~machine->target->runnable_lanes(machine->current->cpu);
    if (!(members & lane_bit(lane)))
        report_members(checker, warp, path.pc, lane, lane);
    FOR_EACH_LANE (other, members & (path.lanes | waiting)) {
        LaneMask theirs = warp->lanes[other].members;
        if (((theirs ^ members) & live) &&
            ((path.lanes & lane_bit(other)) || (theirs & lane_bit(lane)))) {
            report_members(checker, warp, path.pc, lane, other);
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
    WarpOrder *warp = order_of(&checker->order, machine, machine->current);
    LaneMask members[MAX_LANES], previous = 0;
    machine->target->collective_members(machine->warp_engine, machine->current->cpu, members);
    order_resume(&checker->order, warp, lanes, machine->current->live);
    FOR_EACH_LANE (lane, lanes) {
        order_collect(warp, lane, members[lane]);
        warp->lanes[lane].collective_pc = pc;
    }
    FOR_EACH_LANE (lane, lanes) {
        if (members[lane] != previous || !(previous & lane_bit(lane)))
            check_members(checker, warp, (Path){pc, lanes}, lane);
        previous = members[lane];
    }
    return checker_verdict(checker);
}
