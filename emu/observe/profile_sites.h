/* What a profile counts while the program runs, and how that becomes its results. */
#pragma once

#include "emu/observe/profile.h"

/* A stretch of instructions, or one access. */
typedef struct Site {
    GuestAddr pc;
    uint64_t length;           /* 0 for an access */
    KernelProfile *kernel;     /* NULL for a stretch */
    const struct Site *caller; /* for library code: the user's stretch that led there, or NULL */

    bool in_library;
    bool uses_sp;
    Tally tally;
    Traffic traffic[]; /* only an access has these */
} Site;

/* `sites` is a set of Site. The results' kernels must be there already. */
void profile_sum_sites(const Machine *machine, GHashTable *sites, ProfileResults *results);
