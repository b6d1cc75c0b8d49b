/* What the checker has found: one finding per kind and pair of source lines, with a count. */
#pragma once

#include <jansson.h>

#include "emu/machine/machine.h"

typedef enum {
    FINDING_RACE,
    FINDING_HEAP_OVERFLOW,
    FINDING_USE_AFTER_FREE,
    FINDING_DOUBLE_FREE,
    FINDING_SHARED_OVERFLOW,
    FINDING_UNINITIALIZED_SHARED,
    FINDING_COLLECTIVE_MEMBERS,
    FINDING_SKIPPED_BARRIER, /* only a warning */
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

typedef struct {
    Machine *machine;
    GHashTable *by_pcs, *by_lines;
    GPtrArray *all;
    GStrv suppressions; /* pairs of patterns: for the kind, and for a place or name */
} Findings;

bool findings_init(Findings *findings, Machine *machine, const char *suppressions, GError **error);
void findings_clear(Findings *findings);

/* If there is a finding for these PCs already, counts it once more and returns true. */
bool findings_count(Findings *findings, FindingKind kind, GuestAddr pc, GuestAddr other_pc);

/* Takes the report's object. Under a debugger, a finding that is new stops the machine. */
void findings_add(Findings *findings, FindingReport report);

bool findings_hold_errors(const Findings *findings);
void findings_report(const Findings *findings, void (*say)(void *, const char *), void *context);
json_t *findings_to_json(const Findings *findings);
