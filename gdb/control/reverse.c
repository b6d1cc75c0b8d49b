/* Running backwards. The whole machine goes back in time, to an instruction that a search finds. */
#include "gdb/control/inferior.h"

static void seek(Inferior *inferior, uint64_t time)
{
    if (history_now(inferior->history) != time)
        history_seek(inferior->history, time);
}

static bool is_stepped_instruction(void *context, Path path, const ProbedAccess *access)
{
    Inferior *inferior = context;
    Reverse *reverse = &inferior->reverse;
    Lane lane = thread_find(inferior->machine, reverse->stepping);
    if (lane.warp != inferior->machine->current || !(path.lanes & lane_bit(lane.lane)))
        return false;
    hits_find(inferior, path, access, &reverse->found);
    reverse->found.breaks = 0;
    reverse->found.watches &= reverse->steps_over ? 0 : lane_bit(lane.lane);
    return true;
}

static bool stepped_thread_exists(void *context)
{
    const Inferior *inferior = context;
    return thread_find(inferior->machine, inferior->reverse.stepping).warp != NULL;
}

static bool meets_point(void *context, Path path, const ProbedAccess *access)
{
    Inferior *inferior = context;
    Hit *found = &inferior->reverse.found;
    hits_find(inferior, path, access, found);
    return found->breaks || found->watches;
}

/* gdb steps over a watched access by itself. Going backwards, the watchpoint must therefore be
 * reported just after the access. */
static bool offer_lane(Inferior *inferior)
{
    Reverse *reverse = &inferior->reverse;
    Hit *hit = &reverse->hit;
    if (!points_break_at(&inferior->points, hit->pc))
        hit->breaks &= points_break_at(&inferior->points, NAN_ADDRESS) ? hit->nans : 0;
    if (reverse->waived)
        hit->breaks = 0;
    if (!hit->breaks && !hit->watches)
        return false;
    seek(inferior, reverse->place + (hit->watches != 0));
    inferior_report(inferior, hits_take(inferior, hit, true));
    return true;
}

static void report_found(Inferior *inferior)
{
    Reverse *reverse = &inferior->reverse;
    if (reverse->stepping && !reverse->found.watches) {
        inferior_report_signal(inferior, reverse->stepping, GDB_SIGNAL_TRAP);
        return;
    }
    reverse->hit = reverse->found;
    reverse->place = history_now(inferior->history);
    reverse->has_place = true;
    reverse->waived = false;
    offer_lane(inferior);
}

/* gdb steps back over a breakpoint before it continues, but before a kernel's first instruction the
 * thread does not exist. So it is shown where a caller would be. */
static bool step_over_start(Inferior *inferior)
{
    GdbThread thread = inferior->reverse.stepping;
    Lane lane = thread_find(inferior->machine, thread);
    if (!inferior->reverse.steps_over || !lane.warp)
        return false;
    const Kernel *kernel = lane.warp->block->kernel;
    if (!kernel->return_address && inferior->seen)
        return false;
    ReportedStop *entry = reported_open(&inferior->reported, thread, thread_pc(inferior, thread));
    entry->preview = preview_new(inferior->machine, thread, lane.warp, lane.lane);
    entry->preview->pc = (kernel->return_address ?: kernel->entry) - 2;
    entry->preview->exact = false;
    inferior_report_signal(inferior, thread, GDB_SIGNAL_TRAP);
    return true;
}

static void report_beginning(Inferior *inferior)
{
    GdbThread thread = inferior->reverse.stepping;
    seek(inferior, thread ? inferior->reverse.origin : history_extent(inferior->history).first);
    if (step_over_start(inferior))
        return;
    inferior->reverse.has_place = false;
    inferior_report(
        inferior,
        (GdbStop){.kind = GDB_STOP_HISTORY_BEGIN,
                  .thread = thread_exists(inferior, thread) ? thread : thread_running(inferior)});
}

void reverse_advance(Inferior *inferior)
{
    SearchStatus status = search_advance(inferior->reverse.search);
    if (status == SEARCH_RUNNING)
        return;
    g_clear_pointer(&inferior->reverse.search, search_free);
    (status == SEARCH_FOUND ? report_found : report_beginning)(inferior);
}

void reverse_abandon(Inferior *inferior)
{
    uint64_t reach = search_reach(inferior->reverse.search);
    g_clear_pointer(&inferior->reverse.search, search_free);
    inferior->reverse.has_place = false;
    seek(inferior, reach);
}

static void begin_search(Inferior *inferior)
{
    Reverse *reverse = &inferior->reverse;
    SearchGoal goal = {
        .addresses = reverse->addresses, .matches = meets_point, .context = inferior};
    g_hash_table_remove_all(reverse->addresses);
    goal.classes = points_cover(&inferior->points, reverse->addresses);
    if (reverse->stepping) {
        goal.classes = PROBE_ANY;
        goal.matches = is_stepped_instruction;
        goal.may_match_earlier = stepped_thread_exists;
    }
    reverse->origin = history_now(inferior->history);
    /* A faulting instruction counts as issued, though its lanes still stand at it. */
    if (inferior->machine->stop.kind == STOP_FAULT)
        seek(inferior, reverse->origin - 1);
    reverse->search = search_new(inferior->history, inferior->machine, &goal);
}

/* Stepping one thread back over a point may pass other threads' hits. If gdb then continues, the
 * search starts where the step did. */
static void note_step_over(Inferior *inferior, GuestAddr pc)
{
    Reverse *reverse = &inferior->reverse;
    if (reverse->has_place)
        return;
    reverse->hit = (Hit){.pc = pc};
    reverse->place = history_now(inferior->history);
    reverse->has_place = true;
}

bool reverse_resume(Inferior *inferior, const GdbResume *request)
{
    Reverse *reverse = &inferior->reverse;
    GdbThread thread = request->alone ? request->thread : inferior->focus;
    if (inferior->edits.calls) {
        gdbstub_print(inferior->stub,
                      "A function that gdb called has no history. Leave it first.\n");
        inferior_report(inferior,
                        (GdbStop){.kind = GDB_STOP_HISTORY_BEGIN, .thread = inferior->last.thread});
        return true;
    }
    GuestAddr pc = thread_pc(inferior, thread);
    bool lone_step = request->alone && request->step;
    bool after_watch = inferior->last.kind == GDB_STOP_WATCHPOINT;
    reverse->steps_over =
        points_drop_lifted(&inferior->points, lone_step ? &pc : NULL, lone_step && after_watch);
    reverse->stepping = request->step ? thread : 0;
    inferior->state = BACKWARD;
    inferior->stop_reported = inferior->forward.favouring = false;
    edits_conclude(inferior, true);
    reported_reset(&inferior->reported);

    if (reverse->steps_over) {
        note_step_over(inferior, pc);
    } else if (!request->step && reverse->has_place) {
        if (offer_lane(inferior))
            return true;
        if (points_break_at(&inferior->points, reverse->hit.pc))
            seek(inferior, reverse->place);
    }
    reverse->has_place &= reverse->steps_over;
    begin_search(inferior);
    return true;
}
