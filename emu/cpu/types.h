/* The plain types that the machine and the processor share. The engine's handlers include this
 * header, so a change here rebuilds every copy of them. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"

/* The registers and paths of one warp. */
typedef struct Cpu Cpu;

/* Runs warps of one width on one host thread, and keeps the code that it has decoded. */
typedef struct Engine Engine;

/* Lanes of one warp that are at the same PC, and issue instructions together. */
typedef struct {
    GuestAddr pc;
    LaneMask lanes;
} Path;

/* In place of a branch's reconvergence point, when its sides meet only after a return. */
#define NO_JOIN UINT64_MAX

/* Where a warp's stacks lie. The host stores them interleaved, in rows: see memory/stacks.h. */
typedef struct {
    GuestAddr bottom; /* of lane 0's */
    uint64_t size, stride;
    uint8_t *rows; /* NULL for the main thread, whose stack is ordinary memory */
} WarpStacks;

/* What divergence at one branch has cost. */
typedef struct {
    GuestAddr pc;
    uint64_t splits;
    uint64_t idle_slots; /* the sum, over instructions, of the live lanes that were off */
} BranchCost;

/* Statistics that an engine adds to. A split parts a path in two, and a merge joins two paths. */
typedef struct {
    uint64_t warp_instructions, thread_instructions;
    uint64_t splits, merges, max_paths, max_depth;
    GHashTable *branch_costs; /* NULL unless somebody wants them */
} Counters;

/* What the machine knows of a reconvergence mechanism. */
typedef struct {
    const char *name;
    /* The state per warp that hardware would have needed for a run with these peaks. */
    uint64_t (*state_bits)(uint64_t lanes, uint64_t xlen, const Counters *peaks);
    bool can_yield; /* spinning lanes can make way for the others */
    bool is_structured;
} MechanismInfo;
