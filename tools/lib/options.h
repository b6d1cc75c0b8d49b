/* The options, which the command and the library share. */
#pragma once

#include "emu/machine/machine.h"

/* Exit statuses, besides those of diagnostics.h. */
enum { STATUS_FINDINGS = 66, STATUS_REFUSED = 125 };

typedef struct Option Option;

/* Stores `text`, which is NULL if none was given, in the option's field. */
typedef bool OptionParser(const Option *option, const char *text, void *field, GError **error);

/* The parser, --help and the shell's completion all work from these rows. */
struct Option {
    const char *name;
    const char *argument; /* as --help shows it: " N" is required and "[=N]" optional */
    const char *help;
    OptionParser *parse;
    size_t offset;        /* of its field in Options */
    uint64_t least, most; /* of a number */
    size_t output;        /* the offset of the path, if it names a file to write; else 0 */
    const char *values;   /* the words to offer for its value, with spaces between; or NULL */
    bool takes_mechanism; /* so its help and its values come from the target's list */
    bool is_about_warps;  /* it observes them or chooses how they run, so it implies lockstep */
    char letter;
};

/* It ends with a row that has no name. */
extern const Option option_table[];

typedef struct {
    bool summary;
    const char *path;
} StatsOptions;

typedef enum { LOCKSTEP_AUTO, LOCKSTEP_ALWAYS, LOCKSTEP_NOT_GIVEN } Lockstep;

typedef enum { MACHINE_LINUX, MACHINE_BARE, MACHINE_VORTEX, MACHINE_NOT_GIVEN } MachineChoice;

/* What was not given is 0 or NULL, unless it has a fixed default. */
typedef struct {
    unsigned lanes, warps, cores;
    const char *mechanism;
    bool shared_sp, no_yield;
    uint64_t quantum;
    Lockstep lockstep;
    bool implies_lockstep; /* some option is about warps */

    unsigned jobs;
    const char *simd;
    JitMode jit;
    uint64_t max_instructions; /* UINT64_MAX without a limit */

    StatsOptions stats;
    const char *trace_path, *report_path;
    const char *commit_log_path, *signature_path;
    bool timing;

    bool opencl; /* only the commands act on it */
    bool check;
    const char *suppress_path;

    const char *gdb_where;
    unsigned history_mib;

    unsigned threads, memory_mib;
    const char *sandbox, *sysroot;
    MachineChoice machine;
    Isa isa; /* its xlen is 0 if it was not given */
    ImageOptions image;

    bool help, version;
    const Option *values_of;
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

/* Whether they ask for something to be printed, and for no run. */
static inline bool options_ask_for_text(const Options *options)
{
    return options->help || options->version || options->values_of;
}
