/* --stats: the counters of a run so far, for people or as JSON. */
#pragma once

#include "emu/machine.h"

/* Written as a diagnostic is. */
void stats_summarize(Machine *machine, double seconds, GString *text);

/* One object and a newline. */
void stats_to_json(Machine *machine, double seconds, GString *text);
