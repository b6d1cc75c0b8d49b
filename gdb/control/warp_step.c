/* Stepping a warp rather than a lane: whichever path is next issues one instruction. */
#include "emu/diagnostics/diagnostics.h"
#include "emu/observe/trace.h"
#include "gdb/control/inferior.h"

typedef struct {
    Inferior *inferior;
    GString *text;
    bool issued;
} WarpStep;

/* Being the last probe, this hears only of instructions that do issue. */
static ProbeVerdict meet(void *context, GuestAddr pc, LaneMask lanes)
{
    WarpStep *step = context;
    Inferior *inferior = step->inferior;
    Machine *machine = inferior->machine;
    const Warp *warp = machine->current;
    reported_pass(&inferior->reported, thread_of(machine, warp, 0), (Path){pc, lanes});
    if (warp != thread_focused_warp(inferior))
        return PROBE_CONTINUE;
    if (thread_issues_next(inferior, inferior->focus))
        thread_prepare_for_exit(inferior, inferior->focus, pc);
    g_autofree char *instruction = trace_describe_instruction(machine, pc);
    trace_describe_issue(step->text, machine, warp, (Path){pc, lanes});
    g_string_append(step->text, instruction);
    step->issued = true;
    return PROBE_CONTINUE;
}

static bool can_go_on(const Inferior *inferior, GString *text)
{
    const Machine *machine = inferior->machine;
    StopKind stop = machine->stop.kind;
    if (stop == STOP_EXITED)
        g_string_append(text, "The program has ended; continue to leave it.\n");
    else if (stop == STOP_IDLE)
        g_string_append(text, "No kernel is running; continue to the next launch.\n");
    else if (stop != STOP_NONE && stop != STOP_NOTICE)
        diagnose_stop(machine, &machine->stop, text);
    else if (!thread_focused_warp(inferior))
        g_string_append(text, "This warp has ended. Choose another, or continue.\n");
    else
        return true;
    return false;
}

/* gdb gives up on a monitor command that is silent for some seconds. */
void warp_step(Inferior *inferior, GString *text)
{
    enum { PATIENCE_MICROSECONDS = 1500000 };
    Machine *machine = inferior->machine;
    WarpStep step = {inferior, text, false};
    Probe probe = {.hit = meet, .context = &step, .classes = PROBE_ANY};
    int64_t deadline = g_get_monotonic_time() + PATIENCE_MICROSECONDS;
    inferior->reverse.has_place = inferior->forward.favouring = false;
    edits_conclude(inferior, false);
    probes_add(&machine->probes, &probe);
    while (!step.issued && can_go_on(inferior, text)) {
        if (g_get_monotonic_time() > deadline) {
            g_string_append(text, "This warp still waits for others. Step again, or continue.\n");
            break;
        }
        forward_favour_focus(inferior);
        history_run(inferior->history, &(uint64_t){1});
    }
    probes_remove(&machine->probes, &probe);
    inferior_review_reported(inferior);
    inferior->last.thread = inferior->focus;
    inferior_waive(inferior, true);
}
