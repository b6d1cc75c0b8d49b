/* All that decides how a machine goes on, apart from the contents of its memory, as an image of
 * bytes. What varies in size comes last, so that a small change touches little of the image. */
#pragma once

#include "emu/machine/machine.h"

/* Enough for the registers of as many warps as can have stacks. */
#define STATE_MAX_SIZE ((size_t)4 << 30)

/* No less than state_save would need now. */
size_t state_size_bound(const Machine *machine);

/* Returns the image's size. */
size_t state_save(Machine *machine, uint8_t *image);

/* For the machine that was saved. Its warps and their Cpus may move. */
void state_load(Machine *machine, uint8_t *image);
