/* Tells the user what stopped a run and where its threads stand. A message's first line follows the
 * command's name; further lines are indented. All end in a newline. */
#pragma once

#include "emu/machine/machine.h"

/* For any stop but NONE and EXITED. */
void diagnose_stop(const Machine *machine, const Stop *stop, GString *text);

/* The warp and the lanes that are to blame for it. */
const Warp *diagnose_culprits(const Machine *machine, const Stop *stop, Path *culprits);

/* The exit status that stands for such a stop. */
int diagnose_status(const Machine *machine, const Stop *stop);

/* Every path of every resident warp, or the main thread's backtrace between launches. */
void diagnose_whereabouts(const Machine *machine, GString *text);

enum { STATUS_STUCK = 124, STATUS_SIGNAL_BASE = 128 };
