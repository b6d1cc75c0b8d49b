/* A reconvergence mechanism decides which lanes of a warp run next, and when lanes run together
 * again. Its state lies inside the Cpu and holds no pointers, so copying bytes copies a warp. */
#pragma once

#include "emu/cpu/types.h"

/* The mechanism's decision, which the engine follows. */
typedef struct {
    Path active; /* no lanes if none can run */
    /* While floor < pc < limit, the engine just updates active.pc and does not call the mechanism.
     * It does call it for every call and return, unless every live lane is active. */
    GuestAddr floor, limit;
    unsigned paths; /* runnable ones, the active one too */
    unsigned depth; /* of the mechanism's stack, if it has one */
} Schedule;

/* Copies field by field: one wide load of values that were just stored separately would stall the
 * host. */
static inline Path path_read(const Path *path)
{
    return (Path){path->pc, path->lanes};
}

/* For a warp with at most one path. Field by field, or gcc builds a copy on the stack and stalls on
 * reading it back. */
static inline void schedule_alone(Schedule *schedule, GuestAddr pc, LaneMask lanes)
{
    schedule->active.pc = pc;
    schedule->active.lanes = lanes;
    schedule->floor = 0;
    schedule->limit = UINT64_MAX;
    schedule->paths = lanes != 0;
}

typedef struct Nesting Nesting;

typedef struct {
    MechanismInfo info;
    size_t state_size;
    bool watches_sp;        /* wants a step after every write to sp */
    const Nesting *nesting; /* if it runs on the structured instructions */

    /* The warp's threads begin, as the one path that the schedule already holds, which may be
     * empty. */
    void (*start)(Cpu *cpu);
    /* The active path has become these paths, after a call (+1), a return (-1) or neither. Lanes
     * that are in none of them have been parked or have ended. If there are several, they cannot
     * run together, and active.pc is that of the instruction which parted them. */
    void (*step)(Cpu *cpu, const Path *next, unsigned count, int calls);
    /* Parked lanes can run again. */
    void (*wake)(Cpu *cpu, Path woken);
    /* May be NULL. Whether no step could take the turn from the active path, and the order of its
     * calls and returns does not matter. */
    bool (*has_no_rival)(const Cpu *cpu);
    /* Fills in the runnable paths behind the active one, by priority. */
    void (*list_waiting)(const Cpu *cpu, Path *paths);
    /* Appends lines of text about the state that the list of paths does not show. */
    void (*describe)(const Cpu *cpu, GString *text);
} Mechanism;
