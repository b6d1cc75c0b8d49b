/* What threads ask of the machine: barriers, system calls and their own end. */
#pragma once

#include "emu/warp.h"

void threads_handle_event(Machine *machine, Warp *warp, const Event *event);
