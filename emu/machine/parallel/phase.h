/* In a parallel phase, several host threads each run some of a launch's blocks, for about a
 * millisecond.
 *
 * They do only what concerns one block: instructions, barriers, and threads starting and ending.
 * Anything else, such as a system call, ends the parallel phase and is left to the scheduler. So
 * the rest of the machine needs no locks. */
#pragma once

#include "emu/machine/warp.h"

typedef struct PhaseRunner PhaseRunner;

PhaseRunner *phase_runner_new(Machine *machine);
void phase_runner_free(PhaseRunner *runner);

/* How many instructions host threads other than the first have issued. `runner` may be NULL. */
uint64_t phase_runner_helped(const PhaseRunner *runner);

/* Whether there are blocks for two, and nothing that needs the scheduler's care. */
bool phase_is_possible(const Machine *machine);

/* Returns how many instructions it issued, not counting those that polled in vain. */
uint64_t phase_run(PhaseRunner *runner);

/* By how much lengths in instructions are multiplied. A lone thread's take less time than a warp's.
 */
uint64_t phase_scale(const Machine *machine);
