/* In a sprint, several host threads each run some of a launch's blocks, for about a millisecond.
 *
 * They do only what concerns one block: instructions, barriers, and threads starting and ending.
 * Anything else, such as a system call, ends the sprint and is left to the scheduler. So the rest
 * of the machine needs no locks. */
#pragma once

#include "emu/machine/warp.h"

typedef struct Sprinters Sprinters;

Sprinters *sprinters_new(Machine *machine);
void sprinters_free(Sprinters *sprinters);

/* How many instructions host threads other than the first have issued. `sprinters` may be NULL. */
uint64_t sprinters_helped(const Sprinters *sprinters);

/* Whether there are blocks for two, and nothing that needs the scheduler's care. */
bool sprint_is_possible(const Machine *machine);

/* Returns how many instructions it issued, not counting those that polled in vain. */
uint64_t sprint_run(Sprinters *sprinters);
