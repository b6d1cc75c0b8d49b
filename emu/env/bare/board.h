/* What a bare-metal program expects around its processor: traps, HTIF, and an end to the run. */
#pragma once

#include "emu/machine/warp.h"

void board_init(Machine *machine);

/* Returns whether it has dealt with an event, as by HTIF or by a trap. */
bool board_takes(Machine *machine, Warp *warp, const Event *event);

/* Appends whole lines on why the program may hang, such as devices that it expects; or nothing. It
 * looks at the loop of that warp, and leaves the machine as it was. */
void board_explain_hang(const Machine *machine, const Warp *warp, GString *text);
