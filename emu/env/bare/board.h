/* What the files of the bare-metal environment share. */
#pragma once

#include "emu/machine/machine.h"

typedef struct {
    bool semihosted; /* the program has made a semihosting call, or has the code for one */
    /* If the main thread is at an endless jump when it has issued this many instructions, it has
     * come straight from the last check. */
    uint64_t end_checked_until;
    Probe end_probe;
} Board;

static inline Board *board_of(const Machine *machine)
{
    return machine->environment.state;
}

/* hang.c. See EnvironmentOps.explain_hang. It names the devices that the program seems to expect,
 * and leaves the machine as it was. */
void board_explain_hang(const Machine *machine, const Warp *warp, GString *text);
