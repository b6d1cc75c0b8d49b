/* One run: a machine, the instruments that the options ask for, and how it has ended. A session
 * has one run, unless gdb starts the program again. */
#pragma once

#include "tools/lib/instruments.h"
#include "tools/lib/session.h"
#include "tools/lib/step.h"

struct Run {
    Session *session;
    const Options *options;
    Machine *machine;
    Instrument *instruments;
    size_t instrument_count;
    Stepper *stepper; /* NULL until the first step */

    uint64_t allowed;  /* instructions that --max-insns has left */
    uint64_t unpolled; /* instructions since run_poll */
    unsigned slice_doublings;
    int64_t start_time, next_tick;
    double seconds; /* that the run took, once it concludes */

    /* RVSIMT_RUNNING, unless something other than the guest has ended the run. See run_end. */
    rvsimt_state end_state;
    int end_status;
    GString *reason; /* why it has stopped */
};

#define FOR_EACH_INSTRUMENT(instrument, run)                                                       \
    for (Instrument * (instrument) = (run)->instruments;                                           \
         (instrument) < (run)->instruments + (run)->instrument_count; (instrument)++)

/* ---- run.c ---- */

Run *run_new(Session *session, Starter *start, void *context, GError **error);
void run_free(Run *run);

/* Gives a message, after all output that came before it. `run` is a Run. */
void run_say(void *run, const char *text);

/* Keeps what the user sees current: at once, or only now and then. Fails if an output cannot be
 * written, or the guest is over its memory cap. */
bool run_poll(Run *run, bool at_once, GError **error);

/* Writes out all that is due at the end, and returns the command's exit status. */
int run_conclude(Run *run, GError **error);

/* ---- advance.c ---- */

/* Runs the machine until it stops, or has issued `budget` instructions. Fails as run_poll does,
 * which ends the run. */
bool run_advance(Run *run, uint64_t budget, GError **error);

/* Does for a machine_step what run_advance does between slices, and fails likewise. */
bool run_after_step(Run *run, bool issued, GError **error);

rvsimt_state run_state(const Run *run);

/* Ends the run for good, whatever the machine's own state. `reason` may be empty. */
void run_end(Run *run, rvsimt_state state, int status, const char *reason);

/* Its message lasts until this is called again. */
rvsimt_stop run_describe_stop(Run *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
