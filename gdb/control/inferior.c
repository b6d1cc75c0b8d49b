#include "gdb/control/inferior.h"

Inferior *inferior_new(Machine *machine, GdbStub *stub, uint64_t history_limit, GError **error)
{
    History *history = history_new(machine, history_limit, error);
    if (!history)
        return NULL;
    Inferior *inferior = g_new(Inferior, 1);
    *inferior = (Inferior){
        .machine = machine,
        .debug = machine->target->debug,
        .history = history,
        .stub = stub,
        .seen = true,
        .max_instructions = UINT64_MAX,
        .revealed = g_hash_table_new(NULL, NULL),
        .reverse.addresses = g_hash_table_new(NULL, NULL),
    };
    points_init(&inferior->points);
    reported_init(&inferior->reported);
    edits_init(&inferior->edits);
    forward_init(inferior);
    inferior->focus = thread_running(inferior);
    inferior->last = (GdbStop){.code = GDB_SIGNAL_TRAP, .thread = inferior->focus};
    return inferior;
}

void inferior_free(Inferior *inferior)
{
    forward_halt(inferior);
    g_hash_table_unref(inferior->forward.point_probe.addresses);
    g_clear_pointer(&inferior->reverse.search, search_free);
    g_hash_table_unref(inferior->reverse.addresses);
    edits_clear(inferior);
    reported_clear(&inferior->reported);
    points_clear(&inferior->points);
    g_clear_pointer(&inferior->ghost, preview_free);
    g_hash_table_unref(inferior->revealed);
    g_clear_pointer(&inferior->libraries, g_array_unref);
    history_free(inferior->history);
    g_free(inferior);
}

static bool lane_is_at(void *context, GdbThread thread, GuestAddr pc)
{
    const Inferior *inferior = context;
    Lane lane = thread_find(inferior->machine, thread);
    return lane.warp && lane_pc(inferior, lane) == pc;
}

void inferior_review_reported(Inferior *inferior)
{
    reported_prune(&inferior->reported, lane_is_at, inferior);
}

static void note_told(Inferior *inferior, GdbStop stop)
{
    Lane lane = thread_find(inferior->machine, stop.thread);
    inferior_review_reported(inferior);
    if (!lane.warp)
        return;
    GuestAddr pc = lane_pc(inferior, lane);
    ReportedStop *entry = reported_open(&inferior->reported, stop.thread, pc);
    entry->told = true;
    entry->watch_told |= stop.kind == GDB_STOP_WATCHPOINT && inferior->state == FORWARD;
    thread_reveal(inferior, stop.thread);
}

void inferior_report(Inferior *inferior, GdbStop stop)
{
    bool ends = stop.kind == GDB_STOP_EXITED || stop.kind == GDB_STOP_TERMINATED;
    forward_halt(inferior);
    history_store_files(inferior->history);
    note_told(inferior, stop);
    if (inferior->ghost && inferior->ghost->thread != stop.thread)
        g_clear_pointer(&inferior->ghost, preview_free);
    inferior->state = ends ? ENDED : STOPPED;
    inferior->last = stop;
    inferior->host.was_given_turn = false;
    inferior->seen = inferior->edits.any = false;
    gdbstub_report(inferior->stub, stop);
}

void inferior_report_signal(Inferior *inferior, GdbThread thread, int signal)
{
    inferior_report(inferior, (GdbStop){.kind = GDB_STOP_SIGNAL, .code = signal, .thread = thread});
}

unsigned inferior_waive(Inferior *inferior, bool waive)
{
    Lane reported = thread_find(inferior->machine, inferior->last.thread);
    inferior->reverse.waived = waive;
    if (!reported.warp || thread_stand_in(inferior, inferior->last.thread))
        return 0;
    Path path = inferior->debug->path_of(reported.warp->cpu, reported.lane);
    GdbThread first = inferior->last.thread - reported.lane;
    unsigned count = 0;
    FOR_EACH_LANE (lane, hits_like(inferior, reported, path.pc, path.lanes)) {
        ReportedStop *entry = reported_open(&inferior->reported, first + lane, path.pc);
        entry->waived = waive;
        count += !entry->told;
    }
    return count;
}

void inferior_stop_seen(Inferior *inferior)
{
    Points *points = &inferior->points;
    if (inferior->seen)
        return;
    inferior->seen = true;
    inferior->focus = inferior->last.thread;
    inferior->forward.favouring = false;
    inferior->catches.enters_launch = inferior->catches.awaits_body = false;
    inferior->reverse.has_place &= inferior->reverse.place == history_now(inferior->history);
    g_clear_pointer(&points->doubt_spent, g_hash_table_unref);
    points->doubt_spent = g_hash_table_new(NULL, NULL);
    reported_hide_previews_but(&inferior->reported, inferior->focus);
    inferior_waive(inferior, true);
}

void inferior_interrupt(Inferior *inferior)
{
    const GdbResume *request = &inferior->forward.request;
    bool alone = inferior->state == FORWARD && request->alone;
    if (inferior->state == BACKWARD)
        reverse_abandon(inferior);
    inferior_report_signal(inferior, alone ? request->thread : thread_running(inferior),
                           GDB_SIGNAL_INT);
}

void inferior_release(Inferior *inferior)
{
    Machine *machine = inferior->machine;
    forward_halt(inferior);
    if (history_in_past(inferior->history))
        history_seek(inferior->history, history_extent(inferior->history).last);
    edits_abandon_calls(inferior);
    machine_detach(machine);
}
