/* What warps did at each instruction, and a piece of each kernel's history, in bounded memory. */
#pragma once

#include "emu/machine/machine.h"

typedef struct {
    uint64_t issues, lanes;
    uint64_t splits, idle_slots; /* see BranchCost */
    /* For a load or store: how often it ran, and how many 64-byte blocks it touched in all. If it
     * runs often, both are estimated from a sample. */
    uint64_t accesses, blocks;
} Tally;

/* A run of neighbouring instructions that the same lanes issue. */
typedef struct {
    GuestAddr pc;
    LaneMask lanes, live;
    uint64_t length;
} Stretch;

/* One warp from shortly before the kernel first diverged. */
typedef struct {
    GuestAddr kernel;
    uint64_t launch, warp; /* see Launch.count and warp_number */
    uint64_t skipped;      /* the warp's instructions before the first stretch */
    bool diverged;
    GArray *stretches;
} WarpTimeline;

typedef struct Profile Profile;

Profile *profile_new(Machine *machine);
void profile_free(Profile *profile);

/* Ends the profile. Returns a table of Tally by PC, which it keeps. */
GHashTable *profile_conclude(Profile *profile);

/* An array of WarpTimeline. */
const GArray *profile_timelines(const Profile *profile);

/* The address of the instruction after the one at `pc`. */
GuestAddr profile_next_pc(const Machine *machine, GuestAddr pc);

void tally_add(Tally *sum, const Tally *more);
