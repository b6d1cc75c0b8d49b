/* Probes are how tracing and the like watch a run. The engine plants a call before each instruction
 * that some probe covers when it decodes it, so code that nobody watches pays nothing. */
#pragma once

#include <glib.h>

#include "emu/cpu/probed_access.h"

typedef enum {
    PROBE_CONTINUE,
    PROBE_STOP,
} ProbeVerdict;

/* Bits of a set of instruction classes. An atomic operation both loads and stores. */
enum {
    PROBE_ANY = 1,
    PROBE_LOADS = 2,
    PROBE_STORES = 4,
    PROBE_BRANCHES = 8,
    PROBE_FENCES = 16,
    PROBE_SYSTEM = 32, /* those that concern the whole machine, as system calls do */
    /* The first instruction of each straight run of code: from one of these to the next, the same
     * lanes issue consecutive instructions. Where runs begin may change as code is decoded
     * again. */
    PROBE_RUNS = 64,
    PROBE_POINTER_CALLS = 128,
    PROBE_ENDLESS_JUMPS = 256, /* jumps to their own address */
    PROBE_COLLECTIVES = 512,
    PROBE_BARRIERS = 1024,
    PROBE_HINTS = 2048,       /* those that a compiler leaves for the checker */
    PROBE_NAN_SOURCES = 4096, /* float arithmetic that can make a NaN of numbers */
    PROBE_IN_MAIN = 8192,     /* not for Probe.classes: it marks code that the main thread runs */
};

typedef struct {
    /* Called before `lanes` of the current warp issue the instruction at `pc`. After PROBE_STOP the
     * instruction has not run and later probes have not been called. When the warp resumes, all the
     * probes are called again. */
    ProbeVerdict (*hit)(void *context, GuestAddr pc, LaneMask lanes);
    /* If set, this is called instead for loads, stores and fences. */
    ProbeVerdict (*access)(void *context, const ProbedAccess *access);
    void *context;
    /* It covers the instructions at these addresses, if any, and those of these classes. */
    GHashTable *addresses;
    unsigned classes;
    /* If set, it also covers the instructions that this accepts as they are decoded, other than
     * loads and stores. `hit` may be called for some that it has not accepted. */
    bool (*selects)(void *context, GuestAddr pc);
    /* It is asked before the others, and also in calls that the debugger makes. */
    bool for_debugger;
    bool warps_only;
} Probe;

/* Most instructions concern one probe at most, and this remembers which, by their classes. */
typedef struct {
    unsigned classes;
    uint64_t version;
    const Probe *sole; /* NULL if all have to be asked */
} ProbeShortcut;

typedef struct {
    GSList *probes;   /* of Probe, which their owners keep */
    uint64_t version; /* changes whenever the covered addresses do */
    bool debugger_only;
    ProbeShortcut *shortcuts; /* NULL until there is a probe */
} ProbeSet;

/* Probes are asked in the order in which they were added: add those that may stop first. */
void probes_add(ProbeSet *set, Probe *probe);
void probes_remove(ProbeSet *set, Probe *probe);
void probes_clear(ProbeSet *set);
void probes_extend(ProbeSet *set, Probe *probe, GuestAddr pc);
void probes_widen(ProbeSet *set, Probe *probe, unsigned classes);

/* How many cover the instruction at `pc`, which has these classes. */
unsigned probes_cover(const ProbeSet *set, GuestAddr pc, unsigned classes);
/* Whether some probe that covers it wants a ProbedAccess. Without one, `access` may be NULL. */
bool probes_want_access(const ProbeSet *set, GuestAddr pc, unsigned classes);
ProbeVerdict probes_fire(const ProbeSet *set, GuestAddr pc, unsigned classes, LaneMask lanes,
                         const ProbedAccess *access);
