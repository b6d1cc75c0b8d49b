/* The phrases and tables from which diagnostics are made. */
#pragma once

#include "emu/machine/machine.h"

void describe_address(GString *text, const Machine *machine, GuestAddr address);

/* The same, and its symbol in brackets if it has one. */
void describe_named_address(GString *text, const Machine *machine, GuestAddr address);

/* "block 0, warp 1". */
void describe_warp(GString *text, const Machine *machine, const Warp *warp);

/* "thread 37 (block 0, warp 1, lane 5)", or "the main thread". */
void describe_thread(GString *text, const Machine *machine, const Warp *warp, unsigned lane);

/* "threads 32-35, 40", by global id: the given lanes of each of `count` neighbouring warps. */
void describe_threads(GString *text, const Warp *warps, const LaneMask *lanes, unsigned count);

/* "file:line" of a lane at `pc`. Within a library, it is the line of the user's call, followed by
 * "(in function)". */
void describe_place(GString *text, const Machine *machine, const Warp *warp, unsigned lane,
                    GuestAddr pc);

/* The instruction to name for a lane that is parked at `pc`. */
GuestAddr describe_waiting_pc(const Warp *warp, unsigned lane, GuestAddr pc);

/* These write whole lines. */
void describe_backtrace(GString *text, const Machine *machine, const Warp *warp, unsigned lane,
                        GuestAddr pc);
void describe_paths(GString *text, const Machine *machine, const Warp *warp);

typedef struct {
    const Warp *warp;
    Path path;
    GuestAddr shown_pc; /* the instruction to name: for parked lanes, the one that they wait in */
    const char *state;
} PathState;

typedef void PathVisitor(GString *text, const Machine *machine, const PathState *state);

/* Visits the runnable paths by priority, then the parked lanes by what they wait for. */
void describe_each_path(const Machine *machine, const Warp *warp, PathVisitor *visit,
                        GString *text);

/* "PC file:line: state", to the end of the line. */
PathVisitor describe_path_state;

/* A string of the guest's, with control characters escaped. */
void describe_guest_string(GString *text, const Machine *machine, GuestAddr address);

/* Where the host made a call, or NULL if it does not say. The caller frees it. */
char *describe_caller(const Machine *machine, uint64_t caller);

/* A line on where the host started the running launch, if it says. */
void describe_launch(GString *text, const Machine *machine);
