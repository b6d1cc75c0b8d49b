/* The options, which the command and the library share. */
#pragma once

#include "emu/machine/machine.h"

/* Exit statuses, besides those of diagnostics.h. */
enum { STATUS_FINDINGS = 66, STATUS_REFUSED = 125 };

typedef struct {
    bool summary;
    const char *path;
} StatsOptions;

/* What was not given is 0 or NULL, unless it has a fixed default. */
typedef struct {
    unsigned lanes, warps;
    const char *mechanism;
    bool shared_sp, no_yield;
    uint64_t quantum;

    unsigned jobs;
    const char *simd;
    uint64_t max_instructions; /* UINT64_MAX without a limit */

    StatsOptions stats;
    const char *trace_path, *report_path;
    bool timing;

    bool check;
    const char *suppress_path;

    const char *gdb_where;
    unsigned history_mib;

    unsigned threads, memory_mib;
    const char *sandbox;
    ImageOptions image;

    bool help, version;
    char *const *rest; /* the words that follow the options */
} Options;

/* Reads the options at the start of `words`, which ends with NULL. They point into the words. */
bool options_parse(Options *options, char *const *words, GError **error);

/* Fails if the options leave a program no place for the arguments in `argv`. */
bool options_check_arguments(const Options *options, char *const *argv, GError **error);

/* The file that an option such as "--trace" names for output, or NULL if it was not given. */
const char *options_output_path(const Options *options, const char *option);

/* All such files. The array borrows the names. */
GPtrArray *options_output_paths(const Options *options);

/* Whether this option, spelled as one word, takes the next word as its value. */
bool options_takes_value(const char *word);

/* The text of --help. */
char *options_help(void);
