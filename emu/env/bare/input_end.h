/* The end of standard input under semihosting, for which READC has no answer of its own. */
#pragma once

#include "emu/machine/warp.h"

/* If the semihosting call is the main thread's READC, makes it. A program that would take the end
 * of its input for a byte is made to see EOF instead, or else stopped. */
bool input_end_takes_call(Machine *machine, Warp *warp, const Event *event);
