/* The compiled versions of a warp's code, by PC.
 *
 * A version is straight-line code for one set of lanes and one context. It is recorded: each
 * instruction is compiled for the values that the warp has, and then issued by the interpreter. */
#pragma once

#include "target-riscv-simt/engine/x86/warp/exit.h"

struct Version {
    Label code;
    WarpState context;
    Exit *entrance; /* taken when the budget is short, and always once it has been retired */
    Version *next;  /* at the same site */
};

/* What is known about a PC, for one set of lanes. */
typedef struct {
    Version *versions;
    unsigned doubts, heat;
    bool is_join;  /* a path has waited here, so no version runs past it */
    bool is_inner; /* some version runs through it */
} Site;

enum { RECENT_ENTRIES = 1024 };

typedef struct {
    WarpRuntime *runtime; /* NULL until the first version */
    GHashTable *sites[LANE_SET_COUNT];
    /* The code of versions that know nothing about the registers, by PC. */
    JumpEntry recent[LANE_SET_COUNT][RECENT_ENTRIES];
} Versions;

void versions_init(Versions *versions);
void versions_flush(Versions *versions);
void versions_clear(Versions *versions);
bool versions_have_room(const Versions *versions);

Site *versions_site(Versions *versions, LaneSet lanes, GuestAddr pc);

static inline JumpEntry *versions_recent(Versions *versions, LaneSet lanes, GuestAddr pc)
{
    return &versions->recent[lanes][pc / 2 % RECENT_ENTRIES];
}

/* The version with exactly this context, or NULL. */
Version *site_find(const Site *site, const WarpState *context);

/* Makes a context more general if the site has many versions already. */
void site_limit_context(const Site *site, LaneSet lanes, WarpState *context);

/* Whatever jumps to the version will leave, and can be linked to its successor. */
void versions_retire(Versions *versions, Version *version);

/* recorder.c. Records a version at the warp's PC, and takes what that issues off *budget. */
Version *record_version(Versions *versions, LaneSet lanes, const WarpState *context, Cpu *cpu,
                        Budget *budget);
