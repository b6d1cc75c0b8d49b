/* Probes are how tracing and the like watch a run. The engine plants a call before each instruction
 * that some probe covers when it decodes it, so code that nobody watches pays nothing. */
#pragma once

#include <glib.h>

#include "emu/types.h"

typedef enum { PROBE_CONTINUE, PROBE_STOP } ProbeVerdict;

/* Bits of a set of instruction classes. An atomic operation both loads and stores. */
enum { PROBE_ANY = 1, PROBE_LOADS = 2, PROBE_STORES = 4, PROBE_BRANCHES = 8 };

typedef struct {
    /* Called before `lanes` of the current warp issue the instruction at `pc`. After PROBE_STOP the
     * instruction has not run, later probes have not heard of it, and all are asked again. */
    ProbeVerdict (*hit)(void *context, GuestAddr pc, LaneMask lanes);
    void *context;
    /* It covers the instructions at these addresses, if any, and those of these classes. */
    GHashTable *addresses;
    unsigned classes;
    bool
        for_debugger; /* it is asked before the others, and also in calls that the debugger makes */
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

/* `classes` are those of the instruction at `pc`. */
bool probes_cover(const ProbeSet *set, GuestAddr pc, unsigned classes);
ProbeVerdict probes_fire(const ProbeSet *set, GuestAddr pc, unsigned classes, LaneMask lanes);
