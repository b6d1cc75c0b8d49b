/* A run's counters, for people and as JSON. */
#pragma once

#include <jansson.h>

#include "emu/machine/machine.h"

/* Of all launches so far. */
Counters stats_total(Machine *machine);

void stats_summarize(Machine *machine, double seconds, GString *text);
json_t *stats_to_json(Machine *machine, double seconds);
