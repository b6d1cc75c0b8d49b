/* One run of a program: its machine, the observers that the options ask for, and their outputs. */
#pragma once

#include "emu/observe/check/check.h"
#include "emu/observe/profile.h"
#include "emu/observe/timing.h"
#include "emu/observe/trace.h"
#include "tools/lib/messages.h"
#include "tools/lib/options.h"
#include "tools/lib/output.h"

typedef struct {
    const Options *options;
    Machine *machine;
    Output trace_output, stats_output, report_output;
    Trace *trace;
    Timing *timing;
    Profile *profile;
    Checker *checker;
    Messages messages;
    bool is_mute; /* see may_say */
    int64_t start_time, next_tick;
} Run;

/* `argv` must outlast the run. */
Run *run_new(const Options *options, char *const *argv, GError **error);
void run_free(Run *run);

/* Keeps what the user sees current: at once, or only now and then. Fails if an output cannot be
 * written. */
bool run_poll_outputs(Run *run, bool at_once);

/* These return rvsimt's exit status. */

/* Runs the machine until the program ends or is stopped, and concludes. */
int run_to_end(Run *run, GError **error);

/* Writes out all that is due at the end, `text` too unless it is empty. */
int run_conclude(Run *run, int status, const char *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
