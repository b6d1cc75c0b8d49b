/* Runs a machine that no debugger steers, and tells the caller why it has stopped. */
#include <inttypes.h>

#include "emu/diagnostics/diagnostics.h"
#include "tools/lib/run.h"

/* Instructions between looks at interrupts, outputs and the clock. Compiled code gets through the
 * shortest slice in microseconds, so slices grow while they are quick. */
enum { SLICE = 1 << 16, MAX_SLICE_DOUBLINGS = 3, QUICK_MICROSECONDS = 200 };

rvsimt_state run_state(const Run *run)
{
    const Machine *machine = run->machine;
    if (run->end_state != RVSIMT_RUNNING)
        return run->end_state;
    switch (machine->stop.kind) {
    case STOP_EXITED:
        return RVSIMT_EXITED;
    case STOP_FAULT:
        return RVSIMT_FAULTED;
    case STOP_DEADLOCK:
    case STOP_LIVELOCK:
        return RVSIMT_STUCK;
    default:
        return run->session->program.path || machine_in_launch(machine) ? RVSIMT_RUNNING
                                                                        : RVSIMT_IDLE;
    }
}

void run_end(Run *run, rvsimt_state state, int status, const char *reason)
{
    run->end_state = state;
    run->end_status = status;
    g_string_assign(run->reason, reason);
}

/* Ends the run if the caller has interrupted it, or --max-insns is spent. */
static void heed_limits(Run *run)
{
    int fatal = run->session->interrupts->fatal;
    if (fatal) {
        run_end(run, RVSIMT_INTERRUPTED, STATUS_SIGNAL_BASE + fatal,
                fatal == SIGINT ? "interrupted\n" : "terminated\n");
    } else if (!run->allowed) {
        run_end(run, RVSIMT_STUCK, STATUS_STUCK, "");
        g_string_printf(run->reason, "stopped by --max-insns after %" PRIu64 " warp instructions\n",
                        run->options->max_instructions);
    } else {
        return;
    }
    diagnose_whereabouts(run->machine, run->reason);
}

static void say_notice(Run *run, const Stop *stop)
{
    g_autoptr(GString) text = g_string_new(NULL);
    diagnose_stop(run->machine, stop, text);
    run_say(run, text->str);
}

static void review_slice(Run *run, uint64_t issued)
{
    run->allowed -= issued;
    run->unpolled += issued;
    if (run->machine->stop.kind == STOP_NOTICE)
        say_notice(run, &run->machine->stop);
    if (run_state(run) == RVSIMT_RUNNING)
        heed_limits(run);
}

/* Touched pages are counted between slices, so under --memory they stay short. */
static void adjust_slices(Run *run, int64_t microseconds)
{
    if (microseconds < QUICK_MICROSECONDS && !run->options->memory_mib)
        run->slice_doublings = MIN(run->slice_doublings + 1, MAX_SLICE_DOUBLINGS);
    else if (microseconds > (int64_t)8 * QUICK_MICROSECONDS)
        run->slice_doublings = 0;
}

/* Returns how many instructions were issued. */
static uint64_t run_slice(Run *run, uint64_t budget)
{
    uint64_t longest = (uint64_t)SLICE << run->slice_doublings;
    uint64_t slice = MIN(MIN(budget, run->allowed), longest), left = slice;
    int64_t start = slice < longest ? 0 : g_get_monotonic_time();
    machine_run(run->machine, &left);
    if (start && !left)
        adjust_slices(run, g_get_monotonic_time() - start);
    review_slice(run, slice - left);
    return slice - left;
}

bool run_advance(Run *run, uint64_t budget, GError **error)
{
    if (run->session->interrupts->fatal && run_state(run) == RVSIMT_RUNNING)
        heed_limits(run);
    while (budget && run_state(run) == RVSIMT_RUNNING) {
        budget -= run_slice(run, budget);
        /* Polling takes a system call, which is too much for each short launch or small budget. */
        bool goes_on = budget && run_state(run) == RVSIMT_RUNNING;
        bool is_due = run->unpolled >= SLICE && run_state(run) <= RVSIMT_IDLE;
        if ((goes_on || is_due) && !run_poll(run, false, error)) {
            run_end(run, RVSIMT_INTERRUPTED, STATUS_REFUSED, "");
            return false;
        }
    }
    /* What the caller prints next must follow what the guest has printed. */
    if (run_state(run) != RVSIMT_RUNNING)
        messages_hide_progress(&run->session->messages);
    if (run_state(run) == RVSIMT_RUNNING || !run->session->program.path)
        host_flush(run->machine->host);
    return true;
}

bool run_after_step(Run *run, bool issued, GError **error)
{
    review_slice(run, issued);
    bool is_due = run->unpolled >= MIN(SLICE, run->machine->environment.longest_slice);
    if (is_due && run_state(run) <= RVSIMT_IDLE && !run_poll(run, false, error)) {
        run_end(run, RVSIMT_INTERRUPTED, STATUS_REFUSED, "");
        return false;
    }
    return run_advance(run, 0, error); /* which only shows the guest's output */
}

static void describe_fault(const Machine *machine, rvsimt_stop *result)
{
    Path culprits;
    const Warp *warp = diagnose_culprits(machine, &machine->stop, &culprits);
    result->warp = machine_is_main(machine, warp) ? RVSIMT_MAIN_THREAD : warp_number(warp);
    result->lanes = culprits.lanes;
    result->pc = machine->stop.pc;
    result->address = machine->stop.fault.address;
}

rvsimt_stop run_describe_stop(Run *run)
{
    const Machine *machine = run->machine;
    rvsimt_stop result = {.state = run_state(run), .message = ""};
    if (run->end_state != RVSIMT_RUNNING) {
        result.exit_status = run->end_status;
        result.message = run->reason->str;
    } else if (result.state == RVSIMT_EXITED) {
        result.exit_status = machine->stop.status;
    } else if (result.state == RVSIMT_FAULTED || result.state == RVSIMT_STUCK) {
        diagnose_stop(machine, &machine->stop, g_string_truncate(run->reason, 0));
        result.exit_status = diagnose_status(machine, &machine->stop);
        result.message = run->reason->str;
        if (result.state == RVSIMT_FAULTED)
            describe_fault(machine, &result);
    }
    return result;
}
