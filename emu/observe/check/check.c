#include <inttypes.h>

#include "emu/error.h"
#include "emu/observe/check/checker.h"

Deed checker_deed(const Checker *checker, const char *what, unsigned lane, GuestAddr pc)
{
    const Warp *warp = checker->machine->current;
    return (Deed){what, machine_thread_id(checker->machine, warp, lane),
                  warp->block->kernel->block_size, pc};
}

char *checker_name_object(const Checker *checker, GuestAddr address)
{
    const Machine *machine = checker->machine;
    const Allocation *block = allocations_near(checker, address);
    GString *name = g_string_new(NULL);
    GuestAddr shared = residency_shared_address(machine, machine->current->block->slot);
    if (address - memory_shared_start(machine->memory) < MEMORY_SHARED_SPAN)
        g_string_printf(name, "shared memory, byte %" PRId64 " of %u", (int64_t)(address - shared),
                        machine->residency.shared_size);
    else if (block)
        g_string_printf(name, "byte %" PRId64 " of the %" PRIu64 " allocated at %s",
                        (int64_t)(address - block->start), block->size,
                        debuginfo_location(machine->debug_info, block->allocated.pc));
    else if (!debuginfo_variable(machine->debug_info, address, name))
        g_string_printf(
            name, "0x%" PRIx64 "%s", address,
            address >= memory_program_end(machine->memory) ? ", on the main thread's stack" : "");
    return g_string_free(name, FALSE);
}

/* ---- Barriers and collectives ---- */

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
    Deed wait = {"barrier", warp_global_id(waiting, lanes_first(waiting->live)), size, pc};
    findings_add(&checker->findings,
                 (Evidence){FINDING_SKIPPED_BARRIER,
                            {wait},
                            g_strdup_printf("(%u of %u, the first thread %" PRId64 ")",
                                            size - block->live_threads, size, first_gone),
                            "rvsimt does not wait for those, but hardware may: let every thread "
                            "reach the barrier"});
}

static void note_barrier(void *context, const Block *block)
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
    Evidence evidence = {FINDING_COLLECTIVE_MEMBERS,
                         {checker_deed(checker, "call", lane, pc)},
                         NULL,
                         "the members must include the caller"};
    if (other != lane) {
        evidence.deeds[1] = checker_deed(checker, "call", other, warp->lanes[other].collective_pc);
        evidence.remedy = "all members must name the same members";
    }
    if (findings_count(&checker->findings, evidence.kind, pc, evidence.deeds[1].pc))
        return;
    evidence.object = other == lane
                          ? g_strdup_printf("(0x%" PRIx64 ")", warp->lanes[lane].members)
                          : g_strdup_printf("(0x%" PRIx64 " and 0x%" PRIx64 ")",
                                            warp->lanes[lane].members, warp->lanes[other].members);
    findings_add(&checker->findings, evidence);
}

/* A lane may well name one that has yet to finish a collective with others. It is wrong only if
 * that one comes along with it, or waits for it in turn. */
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

static ProbeVerdict meet_collective(void *context, GuestAddr pc, LaneMask lanes)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    if (host_is_replaying(machine->host))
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

/* ---- The object ---- */

static int compare_addresses(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) -
           (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

Checker *checker_new(Machine *machine, const char *suppressions, GError **error)
{
    if (machine->process) {
        error_set(error,
                  "--check is for kernels, and %s is a Linux program; build it with rvsimt-cc",
                  machine->program->path);
        return NULL;
    }
    Checker *checker = g_new0(Checker, 1);
    checker->machine = machine;
    checker->allocations = g_tree_new_full(compare_addresses, NULL, NULL, g_free);
    shadow_init(&checker->shadow);
    order_init(&checker->order);
    if (!findings_init(&checker->findings, machine, suppressions, error)) {
        checker_free(checker);
        return NULL;
    }
    checker->access_probe = (Probe){.access = accesses_check,
                                    .context = checker,
                                    .classes = PROBE_LOADS | PROBE_STORES | PROBE_FENCES};
    checker->collective_probe = (Probe){.hit = meet_collective,
                                        .context = checker,
                                        .classes = PROBE_COLLECTIVES,
                                        .warps_only = true};
    probes_add(&machine->probes, &checker->access_probe);
    probes_add(&machine->probes, &checker->collective_probe);
    machine->checking = (CheckHooks){note_barrier, allocations_note, checker};
    residency_open_shared_span(machine);
    return checker;
}

void checker_free(Checker *checker)
{
    findings_clear(&checker->findings);
    order_clear(&checker->order);
    shadow_clear(&checker->shadow);
    g_tree_unref(checker->allocations);
    g_free(checker);
}

bool checker_found_errors(const Checker *checker)
{
    return findings_hold_errors(&checker->findings);
}

void checker_report(const Checker *checker, void (*say)(void *context, const char *text),
                    void *context)
{
    findings_report(&checker->findings, say, context);
}

void checker_add_json(const Checker *checker, json_t *statistics)
{
    json_object_set_new(statistics, "findings", findings_to_json(&checker->findings));
}
