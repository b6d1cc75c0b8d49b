/* HTIF, by which programs for Spike reach the host: commands in `tohost`, answers in `fromhost`. */
#pragma once

#include "emu/machine/warp.h"

/* Makes stores to `tohost` fault, which is how rvsimt hears of them. */
void htif_init(Machine *machine);

/* If the fault is such a store, makes it and carries out the command. */
bool htif_takes_store(Machine *machine, Warp *warp, const Event *event);

/* Carries out a command of which only a part was stored. Returns whether there was one. */
bool htif_handle_pending(Machine *machine);

/* htif_calls.c: makes the system call that a block describes. */
typedef struct {
    uint64_t number, args[7];
} HtifCall;

int64_t htif_call(Machine *machine, const HtifCall *call);
