/* The order among whole warps that meet. */
#pragma once

#include "emu/machine/warp.h"

/* See Observer.warps_met. */
void meetings_note(void *checker, Warp *const *warps, unsigned count);
