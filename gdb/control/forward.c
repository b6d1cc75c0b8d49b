/* Running forwards: continuing, stepping one lane's warp, and deciding what gdb hears of. */
#include "emu/diagnostics/describe.h"
#include "gdb/control/inferior.h"

enum { SINGLE_STEPS_PER_SLICE = 256 };

/* ---- Probes ---- */

static ProbeVerdict pause_machine(Inferior *inferior)
{
    machine_pause(inferior->machine);
    return PROBE_STOP;
}

static LaneMask requested_lane(const Forward *forward)
{
    uint64_t lane = forward->request.thread - forward->hit.first;
    return lane < MAX_LANES ? lane_bit(lane) : 0;
}

/* gdb must not hear of a thread that it has not resumed. A step can end early instead, so that gdb
 * resumes the others. But if the user has locked the scheduler, the other lanes' hits are
 * dropped. */
static void drop_unreportable(Forward *forward)
{
    bool can_end = forward->request.step && (forward->steps_over || !forward->to_retire);
    LaneMask heard = forward->request.alone && !can_end ? requested_lane(forward) : ~(LaneMask)0;
    forward->hit.breaks &= heard;
    forward->hit.watches &= heard;
}

static ProbeVerdict on_points(Inferior *inferior, Path path, const ProbedAccess *access)
{
    Forward *forward = &inferior->forward;
    Hit *hit = &forward->hit;
    if (*inferior->machine->config.interrupted && !forward->single) /* probes make a slice long */
        return pause_machine(inferior);
    hits_find(inferior, path, access, hit);
    reported_strike(&inferior->reported, hit);
    drop_unreportable(forward);
    if (forward->awaiting && (path.lanes & requested_lane(forward))) {
        hit->breaks = hit->watches = 0;
        return pause_machine(inferior);
    }
    if (hit->breaks || hit->watches || forward->holding)
        return pause_machine(inferior);
    reported_pass(&inferior->reported, hit->first, path);
    return PROBE_CONTINUE;
}

static ProbeVerdict on_instruction(void *inferior, GuestAddr pc, LaneMask lanes)
{
    return on_points(inferior, (Path){pc, lanes}, NULL);
}

static ProbeVerdict on_access(void *inferior, const ProbedAccess *access)
{
    return on_points(inferior, (Path){access->pc, access->lanes}, access);
}

/* A branch is issued by itself, to see whether it splits. */
static ProbeVerdict on_branch(void *context, GuestAddr pc G_GNUC_UNUSED, LaneMask lanes)
{
    Inferior *inferior = context;
    inferior->forward.at_branch = !inferior->forward.single && lanes_count(lanes) > 1;
    return inferior->forward.at_branch ? pause_machine(inferior) : PROBE_CONTINUE;
}

void forward_init(Inferior *inferior)
{
    inferior->forward.point_probe = (Probe){.hit = on_instruction,
                                            .access = on_access,
                                            .context = inferior,
                                            .addresses = g_hash_table_new(NULL, NULL),
                                            .for_debugger = true};
    inferior->forward.branch_probe = (Probe){
        .hit = on_branch, .context = inferior, .classes = PROBE_BRANCHES, .for_debugger = true};
}

static bool catches_divergence(const Inferior *inferior)
{
    return points_break_at(&inferior->points, DIVERGENCE_ADDRESS) != NULL;
}

static void set_probes(Inferior *inferior)
{
    Probe *probe = &inferior->forward.point_probe;
    g_hash_table_remove_all(probe->addresses);
    probe->classes = points_cover(&inferior->points, probe->addresses);
    reported_cover(&inferior->reported, probe->addresses);
    catches_arm(inferior);
    probes_add(&inferior->machine->probes, probe);
    if (catches_divergence(inferior))
        probes_add(&inferior->machine->probes, &inferior->forward.branch_probe);
}

void forward_halt(Inferior *inferior)
{
    Forward *forward = &inferior->forward;
    probes_remove(&inferior->machine->probes, &forward->point_probe);
    probes_remove(&inferior->machine->probes, &forward->branch_probe);
    catches_disarm(inferior);
    forward->holding = forward->awaiting = forward->at_branch = false;
}

/* ---- Running the machine ---- */

/* Gives the focused warp a long turn. A replay must keep the recorded order, so that waits until
 * the machine is in the present. */
void forward_favour_focus(Inferior *inferior)
{
    Machine *machine = inferior->machine;
    if (inferior->forward.favouring || history_in_past(inferior->history) || inferior->edits.calls)
        return;
    inferior->forward.favouring = true;
    const Warp *warp = thread_focused_warp(inferior);
    if (warp && !machine_is_main(machine, warp))
        machine_favour(machine, warp, LONG_TURN);
    else
        machine_end_favour(machine);
}

/* Returns how many instructions were issued. */
static uint64_t run(Inferior *inferior, uint64_t most)
{
    Forward *forward = &inferior->forward;
    uint64_t now = history_now(inferior->history);
    if (now < inferior->max_instructions)
        most = MIN(most, inferior->max_instructions - now);
    uint64_t left = most;
    forward->single = most == 1;
    forward->at_branch = false;
    forward->hit.breaks = forward->hit.watches = 0;
    history_run_until_interrupt(inferior->history, &left);
    return most - left;
}

/* ---- Reports ---- */

static void report_step(Inferior *inferior)
{
    GdbThread thread = inferior->forward.request.thread;
    const Point *point = points_break_at(&inferior->points, thread_pc(inferior, thread));
    GdbStop stop = {.code = GDB_SIGNAL_TRAP, .thread = thread};
    if (point && !point->lifted) {
        stop.kind = GDB_STOP_BREAKPOINT;
        stop.point = point->where.kind;
    }
    inferior_report(inferior, stop);
}

/* Really running the thread alone would split its path, and change the trace. */
static void report_preview(Inferior *inferior)
{
    Machine *machine = inferior->machine;
    GdbThread thread = inferior->forward.request.thread;
    Lane lane = thread_find(machine, thread);
    ReportedStop *entry = reported_open(&inferior->reported, thread, lane_pc(inferior, lane));
    if (!entry->preview) {
        entry->preview = preview_new(machine, thread, lane.warp, lane.lane);
        g_array_set_size(entry->pcs, 1);
    }
    preview_step(entry->preview, machine, machine_engine(machine, lane.warp),
                 inferior->reported.stores);
    g_array_append_val(entry->pcs, entry->preview->pc);
    report_step(inferior);
}

/* Something has come up that gdb cannot be told of until it resumes the other threads. */
static void end_lone_step(Inferior *inferior)
{
    if (inferior->forward.to_retire)
        report_preview(inferior);
    else
        report_step(inferior);
}

/* gdb would hang if it were told that the thread it follows is gone. */
static void report_exit_of_thread(Inferior *inferior)
{
    gdbstub_print(inferior->stub, "This thread has exited. Choose another, or continue.\n");
    inferior_report_signal(inferior, inferior->forward.request.thread, GDB_SIGNAL_NONE);
}

static void report_hit(Inferior *inferior)
{
    Forward *forward = &inferior->forward;
    Hit *hit = &forward->hit;
    if (forward->request.alone) {
        hit->breaks &= requested_lane(forward);
        hit->watches &= requested_lane(forward);
    }
    if (hit->breaks || hit->watches)
        inferior_report(inferior, hits_take(inferior, hit, false));
    else
        end_lone_step(inferior);
}

static void report_split(Inferior *inferior, const Warp *warp, Path path)
{
    const Machine *machine = inferior->machine;
    const GdbResume *request = &inferior->forward.request;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Divergence in block %u, warp %u, at %s:\n", warp->block->id, warp->id,
                    debuginfo_location(machine->debug_info, path.pc));
    describe_paths(text, machine, warp);
    gdbstub_print(inferior->stub, text->str);
    GdbThread chosen = thread_choose(inferior, thread_of(machine, warp, 0), path.lanes);
    inferior_report_signal(inferior, request->alone ? request->thread : chosen, GDB_SIGNAL_NONE);
}

static void report_limit(Inferior *inferior)
{
    const GdbResume *request = &inferior->forward.request;
    inferior->max_instructions = UINT64_MAX;
    gdbstub_print(inferior->stub, "Stopped by --max-insns.\n");
    inferior_report_signal(inferior, request->alone ? request->thread : thread_running(inferior),
                           GDB_SIGNAL_XCPU);
}

static void report_news(Inferior *inferior)
{
    Forward *forward = &inferior->forward;
    const GdbResume *request = &forward->request;
    bool gone =
        (request->step || request->alone) && !thread_find(inferior->machine, request->thread).warp;
    StopKind kind = inferior->machine->stop.kind;
    if (kind != STOP_NONE && !(kind == STOP_IDLE && gone)) {
        if (forward->steps_over && !stops_concern(inferior, request->thread))
            end_lone_step(inferior);
        else
            stops_report(inferior);
    } else if (gone) {
        (forward->steps_over ? report_step : report_exit_of_thread)(inferior);
    } else if (forward->hit.breaks || forward->hit.watches || forward->holding) {
        report_hit(inferior);
    } else if (history_now(inferior->history) >= inferior->max_instructions) {
        report_limit(inferior);
    }
}

/* ---- Advancing ---- */

static void issue_one(Inferior *inferior)
{
    Machine *machine = inferior->machine;
    Forward *forward = &inferior->forward;
    const Warp *warp = machine->current;
    Path path = machine->target->active_path(warp->cpu);
    uint64_t splits = machine_count_splits(machine);
    bool is_stepped =
        forward->request.step && thread_issues_next(inferior, forward->request.thread);
    if (is_stepped)
        thread_prepare_for_exit(inferior, forward->request.thread, path.pc);
    bool issued = run(inferior, 1) && machine->stop.kind != STOP_FAULT;
    if (issued && is_stepped && forward->to_retire)
        forward->to_retire--;
    if (issued && is_stepped)
        inferior_follow_resolver(inferior, path.pc);
    if (issued && catches_divergence(inferior) && machine_count_splits(machine) > splits)
        report_split(inferior, warp, path);
    else
        report_news(inferior);
}

static void await_turn(Inferior *inferior)
{
    Forward *forward = &inferior->forward;
    Lane lane = thread_find(inferior->machine, forward->request.thread);
    probes_extend(&inferior->machine->probes, &forward->point_probe, lane_pc(inferior, lane));
    if (inferior->machine->environment.moves_parked_lanes)
        probes_widen(&inferior->machine->probes, &forward->point_probe, PROBE_ANY);
    forward->awaiting = true;
    run(inferior, SLICE);
    forward->awaiting = false;
    report_news(inferior);
}

/* A step ends when the lane has retired its instructions and is about to issue again. */
static bool step_is_done(const Inferior *inferior)
{
    const Forward *forward = &inferior->forward;
    GuestAddr pc = inferior->machine->target->active_path(inferior->machine->current->cpu).pc;
    return !forward->to_retire && !forward->resolver_sp &&
           !(pc >= forward->request.range_start && pc < forward->request.range_end);
}

/* Returns whether it took so little time that more may follow in this slice. */
static bool advance(Inferior *inferior)
{
    Forward *forward = &inferior->forward;
    if (!forward->steps_over || forward->request.thread == inferior->focus)
        forward_favour_focus(inferior);
    bool in_turn = forward->request.step && thread_issues_next(inferior, forward->request.thread);
    if (in_turn && step_is_done(inferior)) {
        report_step(inferior);
    } else if (in_turn || forward->at_branch) {
        issue_one(inferior);
        return !*inferior->machine->config.interrupted;
    } else if (forward->request.step) {
        await_turn(inferior);
    } else {
        run(inferior, SLICE);
        report_news(inferior);
    }
    return forward->at_branch;
}

/* gdb reads the new list, and resumes by itself. */
static bool report_libraries(Inferior *inferior)
{
    const Machine *machine = inferior->machine;
    const GdbResume *request = &inferior->forward.request;
    if (!inferior_update_libraries(inferior))
        return false;
    GdbThread thread = machine->main.live ? thread_of(machine, &machine->main, 0)
                       : request->alone   ? request->thread
                                          : thread_running(inferior);
    inferior_report(inferior, (GdbStop){.kind = GDB_STOP_LIBRARIES, .thread = thread});
    return true;
}

void forward_advance(Inferior *inferior)
{
    if (host_side_has_turn(inferior))
        return;
    inferior->host.was_given_turn = false;
    for (unsigned i = 0; i < SINGLE_STEPS_PER_SLICE && inferior->state == FORWARD; i++) {
        if (report_libraries(inferior) || !advance(inferior))
            return;
    }
}

/* ---- Resuming ---- */

/* With an OS ABI that steps in software, gdb steps over a breakpoint by continuing one thread to a
 * breakpoint at the next instruction. */
static bool is_software_step(const Inferior *inferior, GuestAddr pc)
{
    const Machine *machine = inferior->machine;
    Instruction instruction;
    return machine_decode(machine, pc, &instruction) &&
           (instruction.jumps || points_break_at(&inferior->points, pc + instruction.length));
}

static void interpret(Inferior *inferior, const GdbResume *request)
{
    Forward *forward = &inferior->forward;
    GuestAddr pc = thread_pc(inferior, request->thread);
    bool lone_step = request->alone && (request->step || is_software_step(inferior, pc));
    bool after_watch =
        inferior->last.kind == GDB_STOP_WATCHPOINT && inferior->last.thread == request->thread;
    forward->request = *request;
    forward->resolver_sp = 0;
    forward->steps_over =
        points_drop_lifted(&inferior->points, lone_step ? &pc : NULL, lone_step && after_watch);
    forward->request.step |= forward->steps_over;
    forward->holding = forward->steps_over && !after_watch && request->thread != inferior->focus &&
                       !request->from_lldb;
    if (!forward->steps_over && (request->step || request->alone)) {
        forward->favouring &= inferior->focus == request->thread;
        inferior->focus = request->thread;
    }
}

static void begin_step(Inferior *inferior, Lane lane)
{
    Forward *forward = &inferior->forward;
    GdbThread thread = forward->request.thread;
    ReportedStop *entry = reported_open(&inferior->reported, thread, lane_pc(inferior, lane));
    entry->told = true;
    if (forward->steps_over) {
        forward->passed = inferior->debug->path_of(lane.warp->cpu, lane.lane);
        forward->passed.lanes &= ~lane_bit(lane.lane);
        forward->passed_first = thread - lane.lane;
    }
    forward->to_retire = entry->preview ? entry->pcs->len : 1;
    if (forward->steps_over &&
        (entry->preview || (forward->holding && !thread_issues_next(inferior, thread))))
        report_preview(inferior);
}

/* lldb steps each thread that it has seen at a breakpoint over it, also when the first such step
 * has taken the others along. */
static bool is_stepped_over_already(Inferior *inferior, const GdbResume *request)
{
    Forward *forward = &inferior->forward;
    const Point *point = points_break_at(&inferior->points, forward->passed.pc);
    uint64_t lane = request->thread - forward->passed_first;
    if (!request->from_lldb || !request->step || !point || !point->lifted || lane >= MAX_LANES ||
        !(forward->passed.lanes & lane_bit(lane)) ||
        thread_pc(inferior, request->thread) == forward->passed.pc)
        return false;
    forward->passed.lanes &= ~lane_bit(lane);
    return true;
}

bool forward_resume(Inferior *inferior, const GdbResume *request)
{
    Forward *forward = &inferior->forward;
    bool names_thread = request->step || request->alone;
    if (names_thread && !thread_exists(inferior, request->thread))
        return false;
    inferior->state = FORWARD;
    inferior->reverse.has_place = false;
    if (is_stepped_over_already(inferior, request)) {
        inferior_report_signal(inferior, request->thread, GDB_SIGNAL_TRAP);
        return true;
    }
    interpret(inferior, request);
    edits_conclude(inferior, !request->alone);
    if (!stops_overcome(inferior, request->signal))
        return true;

    Lane lane = thread_find(inferior->machine, request->thread);
    if (names_thread && !lane.warp) {
        report_exit_of_thread(inferior);
        return true;
    }
    if (forward->request.step)
        begin_step(inferior, lane);
    else if (request->alone)
        thread_keep_ghost(inferior, request->thread, thread_pc(inferior, request->thread));
    if (inferior->state == FORWARD)
        set_probes(inferior);
    return true;
}
