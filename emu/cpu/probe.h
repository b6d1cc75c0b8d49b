/* Probes are how tracing and the like watch a run. The engine plants a call before each instruction
 * that some probe covers when it decodes it, so code that nobody watches pays nothing. */
#pragma once

#include <glib.h>

#include "emu/cpu/probed_access.h"

typedef enum {
    PROBE_CONTINUE,
    PROBE_STOP,
    /* For an access that may rest: continue, and there is no need to tell of its next
       PROBE_REST_LENGTH runs. */
    PROBE_REST,
} ProbeVerdict;

enum { PROBE_REST_LENGTH = 60 };

/* Bits of a set of instruction classes. An atomic operation both loads and stores. */
enum {
    PROBE_ANY = 1,
    PROBE_LOADS = 2,
    PROBE_STORES = 4,
    PROBE_BRANCHES = 8,
    PROBE_FENCES = 16,
    PROBE_SYSTEM = 32, /* those that concern the whole machine, as system calls do */
    /* Between two of these, the same lanes issue neighbouring instructions. Which instructions they
     * are may change during a run. */
    PROBE_RUNS = 64,
    PROBE_POINTER_CALLS = 128,
    PROBE_ENDLESS_JUMPS = 256, /* to themselves */
    PROBE_COLLECTIVES = 512,
    PROBE_IN_MAIN = 1024, /* no class to ask for: the main thread is about to issue it */
};

typedef struct {
    /* Called before `lanes` of the current warp issue the instruction at `pc`. After PROBE_STOP the
     * instruction has not run, later probes have not heard of it, and all are asked again. */
    ProbeVerdict (*hit)(void *context, GuestAddr pc, LaneMask lanes);
    /* If set, this is called instead for loads, stores and fences. */
    ProbeVerdict (*access)(void *context, const ProbedAccess *access);
    void *context;
    /* It covers the instructions at these addresses, if any, and those of these classes. */
    GHashTable *addresses;
    unsigned classes;
    /* It is asked before the others, and also in calls that the debugger makes. */
    bool for_debugger;
    bool warps_only;
} Probe;

typedef struct {
    GSList *probes;   /* of Probe, which their owners keep */
    uint64_t version; /* changes whenever the covered addresses do */
    bool debugger_only;
} ProbeSet;

/* Probes are asked in the order in which they were added: add those that may stop first. */
void probes_add(ProbeSet *set, Probe *probe);
void probes_remove(ProbeSet *set, Probe *probe);
void probes_clear(ProbeSet *set);
void probes_extend(ProbeSet *set, Probe *probe, GuestAddr pc);

/* How many cover the instruction at `pc`, which has these classes. */
unsigned probes_cover(const ProbeSet *set, GuestAddr pc, unsigned classes);
/* Whether some probe that covers it wants a ProbedAccess. Without one, `access` may be NULL. */
bool probes_want_access(const ProbeSet *set, GuestAddr pc, unsigned classes);
ProbeVerdict probes_fire(const ProbeSet *set, GuestAddr pc, unsigned classes, LaneMask lanes,
                         const ProbedAccess *access);
