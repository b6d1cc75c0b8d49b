/* A reconvergence mechanism decides which lanes of a warp run next, and when lanes run together
 * again. Its state lies inside the Cpu and holds no pointers, so a warp is copied by copying bytes.
 */
#pragma once

#include "emu/target.h"

/* The mechanism's decision, which the engine follows. */
typedef struct {
    Path active; /* no lanes if none can run */
    /* The active path may go wherever floor < pc < limit without a word to the mechanism; the
     * engine just updates active.pc. Calls and returns are always told, unless every live lane is
     * active. */
    GuestAddr floor, limit;
    unsigned paths; /* runnable ones, the active one too */
} Schedule;

/* By fields: one wide load of what was just stored in pieces would stall the host. */
static inline Path path_read(const Path *path)
{
    return (Path){path->pc, path->lanes};
}

typedef struct {
    const char *name;
    size_t state_size;
    bool watches_sp; /* wants a step after every write to sp */

    /* The warp's threads begin, as the one path that the schedule already holds. */
    void (*start)(Cpu *cpu);
    /* The active path has become these paths, whose PCs differ, after a call (+1), a return (-1) or
     * neither. Lanes that are in none of them have been parked or have ended. */
    void (*step)(Cpu *cpu, const Path *next, unsigned count, int calls);
    /* Parked lanes can run again. */
    void (*wake)(Cpu *cpu, Path woken);
    /* Fills in the runnable paths behind the active one, by priority. */
    void (*list_waiting)(const Cpu *cpu, Path *paths);
} Mechanism;

extern const Mechanism depth_pc_mechanism, simty_mechanism;

/* The default for NULL. */
const Mechanism *mechanism_find(const char *name, GError **error);
