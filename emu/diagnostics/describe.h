/* The phrases and tables from which diagnostics are made. */
#pragma once

#include "emu/machine.h"

/* One digit per lane, lane 0 leftmost. */
void describe_mask(GString *text, LaneMask mask, unsigned lanes);

void describe_address(GString *text, const Machine *machine, GuestAddr address);

/* "thread 37 (block 0, warp 1, lane 5)", or "the main thread". */
void describe_thread(GString *text, const Machine *machine, const Warp *warp, unsigned lane);

/* "threads 32-35, 40", by global id: the given lanes of each of `count` neighbouring warps. */
void describe_threads(GString *text, const Warp *warps, const LaneMask *lanes, unsigned count);

/* "file:line" of a lane at `pc`. Within a library, that of the user's call, and the callee. */
void describe_place(GString *text, const Machine *machine, const Warp *warp, unsigned lane,
                    GuestAddr pc);

/* These write whole lines. */
void describe_backtrace(GString *text, const Machine *machine, const Warp *warp, unsigned lane,
                        GuestAddr pc);
void describe_paths(GString *text, const Machine *machine, const Warp *warp);

/* A string of the guest's, with control characters escaped. */
void describe_guest_string(GString *text, const Machine *machine, GuestAddr address);
