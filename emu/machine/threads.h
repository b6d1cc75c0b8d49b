/* What threads ask of the machine: barriers, system calls and their own end. */
#pragma once

#include "emu/machine/warp.h"

/* Of a call that raises one. */
uint64_t syscall_signal(const Syscall *call);

void threads_handle_event(Machine *machine, Warp *warp, const Event *event);

/* These touch only the warp's own block. The second is as Target.proceed. */
void threads_arrive_at_barrier(const Target *target, Engine *engine, Warp *warp,
                               const Event *event);
void threads_proceed(const Target *target, Engine *engine, Warp *warp, const Event *event,
                     LaneMask parked, LaneMask ended);
