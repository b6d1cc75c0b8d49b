/* Decides whether a run can never end. Nothing here guesses: each answer rests on a proof that the
 * threads cannot leave their loops (see Target.prove_spin), or else there is no answer. */
#pragma once

#include "emu/machine/warp.h"

typedef enum {
    VERDICT_NONE,
    VERDICT_ENDLESS,  /* all threads loop, which may be meant to go on until the user ends it */
    VERDICT_LIVELOCK, /* some loop, and the others wait for them at a barrier or a lock */
    VERDICT_STARVING, /* in lockstep, lanes that loop keep others of their warp from running */
} VerdictKind;

typedef struct {
    VerdictKind kind;
    const Warp *warp; /* the first that starves lanes, else the first that spins */
    Spin spin;
} Verdict;

/* Each proof follows at most `steps` instructions. */
Verdict verdict_reach(Machine *machine, uint64_t steps);

/* Whether a warp, left alone, would spin. Adds the PCs of its polls to a set. */
bool verdict_warp_waits(Machine *machine, const Warp *warp, uint64_t steps, GHashTable *polls);
