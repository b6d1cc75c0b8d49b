/* Finds the end of a program's start-up code. */
#pragma once

#include "emu/machine/warp.h"

/* Whether the main thread, which stands at the jump to itself at `pc`, has come there by returning
 * from `main`. Any other such jump is a hang, as in an error handler. */
bool startup_has_ended(const Machine *machine, GuestAddr pc);
