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

/* The signal with which Linux would answer a fault other than FAULT_SIGNAL. */
int threads_signal_of_fault(const Machine *machine, const Fault *fault);

/* The program ends with the status of the lowest thread that has noted one other than 0. */
void threads_note_status(Machine *machine, ThreadId thread, uint8_t status);
void threads_end_program(Machine *machine);

/* ---- For a parallel phase. These touch only the warp's own block. ---- */

void threads_release_barrier(const Target *target, Block *block);

static inline void threads_release_barrier_if_full(const Target *target, Block *block)
{
    if (block->threads_at_barrier && block->threads_at_barrier >= block->live_threads)
        threads_release_barrier(target, block);
}

static inline void threads_arrive_at_barrier(const Target *target, Engine *engine, Warp *warp,
                                             const Event *event)
{
    target->proceed(engine, warp->cpu, event->next_pc, event->path.lanes, 0);
    warp->block->barrier_pc = event->path.pc;
    warp->at_barrier |= event->path.lanes;
    warp->block->threads_at_barrier += lanes_count(event->path.lanes);
    threads_release_barrier_if_full(target, warp->block);
}

static inline void threads_proceed_in_block(const Target *target, Engine *engine, Warp *warp,
                                            const Event *event, LaneMask parked, LaneMask ended)
{
    target->proceed(engine, warp->cpu, event->next_pc, parked, ended);
    if (!ended)
        return;
    warp->live &= ~ended;
    warp->block->live_threads -= lanes_count(ended);
    threads_release_barrier_if_full(target, warp->block);
}
