/* Probes are how tracing and the like watch a run. The engine plants a call before each instruction
 * that some probe covers when it decodes it, so code that nobody watches pays nothing. */
#pragma once

#include <glib.h>

#include "emu/types.h"

typedef enum { PROBE_CONTINUE, PROBE_STOP } ProbeVerdict;

typedef struct {
    /* Called before `lanes` of the current warp issue the instruction at `pc`. After PROBE_STOP the
     * instruction has not run, later probes have not heard of it, and all are asked again. */
    ProbeVerdict (*hit)(void *context, GuestAddr pc, LaneMask lanes);
    void *context;
    GHashTable *addresses; /* the set that it covers; NULL for every instruction */
} Probe;

typedef struct {
    GSList *probes;   /* of Probe, which their owners keep */
    uint64_t version; /* changes whenever the covered addresses do */
} ProbeSet;

/* Probes are asked in the order in which they were added: add those that may stop first. */
void probes_add(ProbeSet *set, Probe *probe);
void probes_clear(ProbeSet *set);
void probes_extend(ProbeSet *set, Probe *probe, GuestAddr pc);

bool probes_cover(const ProbeSet *set, GuestAddr pc);
ProbeVerdict probes_fire(const ProbeSet *set, GuestAddr pc, LaneMask lanes);
