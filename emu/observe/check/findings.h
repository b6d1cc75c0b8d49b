/* What the checker has found: one finding per kind and pair of source lines, with a count. */
#pragma once

#include <jansson.h>

#include "emu/machine/machine.h"

typedef enum {
    FINDING_RACE,
    FINDING_POSSIBLE_RACE,
    FINDING_MISSING_FENCE,
    FINDING_STREAM_RACE,
    FINDING_HEAP_OVERFLOW,
    FINDING_GLOBAL_OVERFLOW,
    FINDING_SHARED_OVERFLOW,
    FINDING_STACK_OVERFLOW,
    FINDING_POSSIBLE_OVERFLOW,
    FINDING_BAD_INDEX,
    FINDING_FORBIDDEN_ACCESS,
    FINDING_USE_AFTER_FREE,
    FINDING_DOUBLE_FREE,
    FINDING_BAD_FREE,
    FINDING_BAD_COPY,
    FINDING_LEAK,
    FINDING_MISALIGNED,
    FINDING_UNINITIALIZED_HEAP,
    FINDING_UNINITIALIZED_GLOBAL,
    FINDING_UNINITIALIZED_SHARED,
    FINDING_UNINITIALIZED_STACK,
    FINDING_COLLECTIVE_MEMBERS,
    FINDING_ABSENT_SOURCE,
    FINDING_SKIPPED_BARRIER,
    FINDING_SPLIT_BARRIER,
    FINDING_REFUSED_LAUNCH,
    FINDING_KINDS,
} FindingKind;

/* Something that a thread did. */
typedef struct {
    const char *what; /* "write"; NULL if there is none */
    ThreadId thread;
    GuestAddr pc;
    uint32_t grid[3], block[3]; /* of its launch */
} Action;

Action action_in(const Kernel *kernel, const char *what, ThreadId thread, GuestAddr pc);

typedef struct {
    FindingKind kind;
    Action actions[2];  /* the current one first */
    char *object;       /* the variable or allocation, or NULL */
    const char *remedy; /* it must last for good */
} FindingReport;

enum { MAX_SHOWN_FRAMES = 12 };

/* Gives an array of Frame. */
typedef GArray *Backtracer(void *context, const Warp *warp, unsigned lane, GuestAddr pc);

typedef struct {
    Machine *machine;
    Backtracer *backtrace;
    void *context;
    GHashTable *by_pcs, *by_lines;
    GPtrArray *all;
    GStrv suppressions; /* pairs of patterns: for the kind, and for a place or name */
} Findings;

bool findings_init(Findings *findings, Machine *machine, Backtracer *backtrace, void *context,
                   const char *suppressions, GError **error);
void findings_clear(Findings *findings);

/* If there is a finding for these PCs already, counts it once more and returns true. */
bool findings_count(Findings *findings, FindingKind kind, GuestAddr pc, GuestAddr other_pc);

/* Takes the report's object. Under a debugger, a finding that is new stops the machine. */
void findings_add(Findings *findings, FindingReport report);

/* One that the host has made itself. `kind` is as in a suppression. */
void findings_add_hosts(Findings *findings, const char *kind, uint64_t caller, const char *text,
                        bool is_error);

bool findings_hold_errors(const Findings *findings);
/* `ending` follows the count. */
void findings_report(const Findings *findings, const char *ending,
                     void (*say)(void *, const char *), void *context);
json_t *findings_to_json(const Findings *findings);
