/* What a program runs in: rvsimt's own runtime, bare metal, Linux, or a host that launches kernels.
 *
 * The machine runs warps, and knows only barriers and the ends of threads. Whatever else a thread
 * asks for goes to its environment. The environments are in emu/env. */
#pragma once

#include "emu/base/archive.h"
#include "emu/machine/warp.h"

typedef struct {
    /* Deals with a system call, a semihosting call, a fault or an event of its own extension. It
     * must move the lanes on with threads_proceed, or stop the machine; if it does neither, the
     * instruction is issued again. */
    void (*handle)(Machine *machine, Warp *warp, const Event *event);
    /* Whether handling a system call would start, park or end a thread. A debugger could not undo
     * that after a function that it has called. */
    bool (*call_changes_threads)(const Machine *machine, const Warp *warp, const Event *event);

    /* The rest may be NULL. */

    /* A lane's wait on a futex, or its sleep, is over. */
    void (*woken)(Machine *machine, Warp *warp, unsigned lane);
    /* A warp whose `review_left` is not 0 has issued some instructions. */
    void (*review)(Machine *machine, Warp *warp, uint64_t issued);
    /* Called before each turn of a launch, and as regularly while the main thread runs. `idle`
     * means that no thread could run. */
    void (*between_turns)(Machine *machine, bool idle);
    /* Whether something other than a thread or a deadline may wake a thread, or end its loop. */
    bool (*expects_news)(const Machine *machine);
    /* No thread can run. Sleeps as host_doze does, but wakes for such news. */
    void (*doze)(Machine *machine, uint64_t deadline);
    /* The last thread of a launch has ended. */
    void (*launch_ended)(Machine *machine);
    /* There is no launch, and the main thread is parked with no deadline. It must stop the machine.
     * Without this, that is a deadlock. */
    void (*nothing_to_run)(Machine *machine);
    /* A debugger lets the program have the fault that it has stopped at. Returns whether a handler
     * takes it. */
    bool (*pass_fault)(Machine *machine);
    /* The warp is about to issue some instructions. */
    void (*will_issue)(Machine *machine, const Warp *warp);
    /* For an environment that parks lanes for reasons of its own. The second appends the lane's,
     * and returns the lanes that share it, or 0 if it knows of none. */
    LaneActivity (*activity)(const Machine *machine, const Warp *warp, unsigned lane);
    LaneMask (*describe_wait)(const Machine *machine, const Warp *warp, unsigned lane,
                              GString *text);
    /* Appends whole lines on why the loop that a warp is stuck in may never end. */
    void (*explain_hang)(const Machine *machine, const Warp *warp, GString *text);
    /* Saves or loads Environment.state, for running backwards. */
    void (*archive)(Machine *machine, Archive *archive);
    void (*free)(void *state);
} EnvironmentOps;

typedef struct {
    const EnvironmentOps *ops;
    void *state;

    ThreadId main_thread_id;
    /* The threads were written as the blocks of a grid. They may count on their lanes coming
     * together again, so none yields on a guess; and messages speak of kernels and blocks. */
    bool has_grid;
    bool moves_parked_lanes; /* so one may go on elsewhere than where it has stopped */
    /* A loop that no thread can leave may be meant to run until the user ends it. It is reported
     * only after this many instructions. */
    uint64_t endless_loop_patience;
    /* The most instructions that may pass before memory is checked against its cap. */
    uint64_t longest_slice;
} Environment;
