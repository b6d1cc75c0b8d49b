/* An instrument is something that an option attaches to a run: an observer, a file that it writes,
 * a summary at the end. To add one, give its option a row in options.c, and give it a row in
 * instruments.c. The run opens and guards its file, and puts that in place at the end. */
#pragma once

#include <jansson.h>

#include "tools/lib/options.h"
#include "tools/lib/output.h"

typedef struct Run Run;
typedef struct Instrument Instrument;

/* Any function may be NULL. */
typedef struct {
    /* The option that names its file, such as "--trace", or NULL. */
    const char *file_option;
    /* Without this, it is wanted if its file is named. */
    bool (*is_wanted)(const Options *options);
    /* It writes as the run goes, so its file is flushed before each message. */
    bool streams;
    /* It needs instructions in one order, so the machine gets one host thread. */
    bool needs_order;

    /* Sets instrument->state, once run->machine exists. */
    bool (*attach)(Run *run, Instrument *instrument, GError **error);
    /* Tells what it has found, ahead of why the run has stopped. Returns whether that is an error
     * of the program's. */
    bool (*judge)(Run *run, Instrument *instrument);
    /* Writes or says its results. */
    void (*conclude)(Run *run, Instrument *instrument);
    /* Adds its members to the file of --stats. */
    void (*add_json)(Instrument *instrument, json_t *statistics);
    /* The machine has been freed by now. */
    void (*free)(Instrument *instrument);
} InstrumentKind;

struct Instrument {
    const InstrumentKind *kind;
    Output output; /* its `file` is NULL if there is none */
    void *state;
};

/* In the order in which they attach and conclude. */
extern const InstrumentKind instrument_kinds[];
extern const size_t instrument_kind_count;
