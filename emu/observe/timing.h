/* An estimate of the cycles that Simty's pipeline would take for the instructions that warps issue.
 * docs/timing.md describes the model. */
#pragma once

#include <jansson.h>

#include "emu/machine/machine.h"

typedef struct Timing Timing;

Timing *timing_new(Machine *machine);
void timing_free(Timing *timing);

void timing_summarize(Timing *timing, GString *text);
void timing_add_json(Timing *timing, json_t *statistics);
