/* What warps did at each instruction, and a piece of each kernel's history, in bounded memory. */
#pragma once

#include "emu/observe/traffic.h"
#include "emu/observe/warp_timeline.h"

typedef struct {
    uint64_t issues, lanes;
    uint64_t splits, idle_slots; /* see BranchCost */
} Tally;

/* An instruction's `owner` is the instruction whose line pays for it: itself, or in a library, the
 * user's call. */
typedef struct {
    GuestAddr pc, owner;
    Tally tally;
} InstructionCost;

/* The accesses of one line in one kernel. Code without a line goes by function. */
typedef struct {
    GuestAddr owner; /* one of those on the line */
    Traffic traffic[TRAFFIC_KINDS];
} LineTraffic;

typedef struct {
    const char *name;
    WarpTimeline timeline; /* of its most divergent warp */
    Traffic traffic[TRAFFIC_KINDS];
    GArray *lines; /* of LineTraffic */
} KernelProfile;

typedef struct {
    DebugInfo *debug_info; /* that knows these addresses */
    GArray *instructions;  /* of InstructionCost, by PC and owner */
    GPtrArray *kernels;    /* of KernelProfile, in the order of Launch.tallies */
    Traffic traffic[TRAFFIC_KINDS];
} ProfileResults;

typedef struct Profile Profile;

Profile *profile_new(Machine *machine);
void profile_free(Profile *profile);

/* Ends the profile, which keeps the results. It may be asked again. */
const ProfileResults *profile_conclude(Profile *profile);

/* The address of the instruction after the one at `pc`. */
GuestAddr profile_next_pc(const Machine *machine, GuestAddr pc);

/* "file:line" in the user's code, or else the function. */
const char *profile_place(DebugInfo *info, GuestAddr owner);

void tally_add(Tally *sum, const Tally *more);
