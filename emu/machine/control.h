/* How a debugger, or a program that embeds the machine, steers it. All of this is for the time
 * between slices. */
#pragma once

#include "emu/machine/machine.h"

/* ---- Finding warps ---- */

/* The warp of the running launch that has this warp_number. Starts blocks, if there is room, until
 * its own has started. NULL if it has ended or cannot start yet. */
Warp *machine_find_warp(Machine *machine, uint64_t number);

/* The warp that has an address in one of its lanes' stacks, or NULL. */
const Warp *machine_warp_with_stack_at(const Machine *machine, GuestAddr address);

LaneActivity machine_lane_activity(const Machine *machine, const Warp *warp, unsigned lane);

/* How often the paths of the running launch have split. */
uint64_t machine_count_splits(const Machine *machine);

/* The running launch, or else the last, with the tallies of all. */
static inline const Launch *machine_view_launch(const Machine *machine)
{
    return &machine->launch;
}

/* Its resident blocks, by id. */
static inline Block *const *machine_view_blocks(const Machine *machine, unsigned *count)
{
    *count = machine->residency.count;
    return machine->residency.blocks;
}

/* ---- Who runs next ---- */

/* Issues at most one instruction: of this warp, or with NULL of the one whose turn it is. The main
 * thread can only step between launches. `observer` must have `issued`. It watches only this step,
 * so later runs keep their speed and their host threads. */
const Stop *machine_step(Machine *machine, Warp *warp, Observer *observer);

/* Call this after any change to which lanes can run. In a debugged machine, it makes the warp that
 * issues next the current one. */
void machine_settle(Machine *machine);

/* Prefers a resident warp for so many instructions, or until it polls in vain. If it ends, the
 * slice ends too. */
void machine_favour(Machine *machine, const Warp *warp, uint64_t instructions);
void machine_end_favour(Machine *machine);

/* ---- Stops ---- */

/* Forgets the stop if it is only a notice. */
void machine_dismiss_notice(Machine *machine);

/* Withdraws a fault, deadlock or livelock, so that the machine tries again. */
void machine_retry(Machine *machine);

/* Withdraws a fault by having the program's own handler deal with it. Fails if there is none. */
bool machine_pass_fault(Machine *machine);

/* The debugger has gone, and the machine is to run on by itself. */
void machine_detach(Machine *machine);

/* ---- Functions that a debugger calls ---- */

/* What a call must leave as it was, beyond the registers of its warp. */
typedef struct {
    Stop stop;
    Counters counters;
} SuspendedRun;

SuspendedRun machine_suspend(Machine *machine);
void machine_resume(Machine *machine, const SuspendedRun *run, const Warp *caller);

/* Runs only this warp from now on. NULL gives the others their turns again. */
void machine_run_only(Machine *machine, const Warp *warp);

bool machine_in_call(const Machine *machine);

/* Whether the function, which the main thread is in, has launched a kernel that is running. */
bool machine_call_has_launched(const Machine *machine);

/* ---- For a history ---- */

/* All that the functions above can change without an instruction being issued. */
typedef struct {
    Scheduler scheduler;
    Warp *current;
    Stop stop;
} Controls;

void machine_save_controls(const Machine *machine, Controls *controls);
void machine_load_controls(Machine *machine, const Controls *controls);

/* It may answer yes when only padding differs. */
bool machine_controls_differ(const Machine *machine, const Controls *controls);
