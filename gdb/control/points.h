/* The breakpoints and watchpoints that gdb has inserted. */
#pragma once

#include "emu/cpu/probe.h"
#include "gdb/gdbstub.h"

/* A breakpoint at one of these, where no code can be, stands for a `catch` command. So gdb can
 * list, disable and delete that like any other. */
#define DIVERGENCE_ADDRESS 0xfffffffe
#define NAN_ADDRESS 0xfffffffc
#define LAUNCH_ADDRESS 0xfffffffa

typedef struct {
    GdbPoint where;
    GPtrArray *conditions; /* of GBytes */
    bool lifted;           /* gdb has removed it, perhaps only to step a thread over it */
} Point;

typedef struct {
    GArray *all;        /* of Point */
    bool every_watcher; /* each lane that touches a watchpoint is reported, not just one */
    /* By address, how much of hits.c's BENEFITS_OF_DOUBT is used up. NULL until the user has seen a
     * stop. */
    GHashTable *doubt_spent;
    /* By address, arrays of GBytes: conditions that the Python commands have compiled, and that
     * count instead of gdb's. */
    GHashTable *own_conditions;
} Points;

/* The lanes that are owed a report before their instruction issues. */
typedef struct {
    GuestAddr pc;
    GdbThread first; /* lane 0's id */
    LaneMask breaks, watches;
    LaneMask nans, caught; /* of `breaks`: those that make a NaN, and all that stop for a `catch` */
    GdbPointKind break_kind;
    GdbPoint watched[MAX_LANES];
} Hit;

static inline bool point_is_break(const Point *point)
{
    return point->where.kind <= GDB_POINT_HARDWARE_BREAK;
}

#define FOR_EACH_POINT(point, points)                                                              \
    for (Point * (point) = (Point *)(points)->all->data;                                           \
         (point) < (Point *)(points)->all->data + (points)->all->len; (point)++)

void points_init(Points *points);
void points_clear(Points *points);
bool points_insert(Points *points, GdbPoint where, GPtrArray *conditions);
bool points_lift(Points *points, GdbPoint where);

/* Takes the code over. */
void points_add_own_condition(Points *points, GuestAddr pc, GBytes *code);

/* Forgets the lifted points, except a breakpoint at *pc, and watchpoints if asked. Returns whether
 * it kept any. */
bool points_drop_lifted(Points *points, const GuestAddr *pc, bool keep_watches);

const Point *points_break_at(const Points *points, GuestAddr pc);

/* Adds the breakpoints' addresses to a set, and returns the classes that the other points need. */
unsigned points_cover(const Points *points, GHashTable *addresses);
