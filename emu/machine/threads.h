/* What happens to threads at the events that end a warp's run: barriers, parking, and their end. */
#pragma once

#include "emu/machine/warp.h"

/* Deals with barriers and the ends of threads, and passes other events to the environment. */
void threads_handle_event(Machine *machine, Warp *warp, const Event *event);

/* ---- For environments ---- */

/* What becomes of an event's lanes. Those that are not named here run on. */
typedef struct {
    LaneMask parked, ended;
    LaneMask yielding; /* these let the other lanes and warps run first */
} LaneFates;

/* Moves the lanes past the event's instruction. The main thread's end is the program's. */
void threads_proceed(Machine *machine, Warp *warp, const Event *event, LaneFates fates);
void threads_stop_at_fault(Machine *machine, const Warp *warp, const Event *event);

/* The program ends with the status of the lowest thread that has noted one other than 0. */
void threads_note_status(Machine *machine, ThreadId thread, uint8_t status);
void threads_end_program(Machine *machine);

/* ---- For a parallel phase. These touch only the warp's own block. ---- */

void threads_arrive_at_barrier(const Target *target, Engine *engine, Warp *warp,
                               const Event *event);
void threads_proceed_in_block(const Target *target, Engine *engine, Warp *warp, const Event *event,
                              LaneMask parked, LaneMask ended);
