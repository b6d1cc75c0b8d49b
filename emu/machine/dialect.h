/* The language that kernels were written in. It decides the words of messages, and a few defaults.
 */
#pragma once

#include "emu/cpu/kernel.h"

/* A thread's ids and the launch's sizes, by x, y and z. */
typedef struct {
    uint32_t thread[3], block[3], block_size[3], grid_size[3];
} Coordinates;

/* `thread` counts through the launch. */
Coordinates coordinates_of(const uint32_t grid[3], const uint32_t block[3], uint64_t thread);

/* What rvsimt carries out, but a language may forbid. */
enum {
    FORBIDS_SPLIT_BARRIERS = 1,
    FORBIDS_SKIPPED_BARRIERS = 2,
    FORBIDS_ABSENT_SOURCES = 4,
    FORBIDS_MISALIGNMENT = 8,
    FORBIDS_UNSET_BUFFERS = 16, /* counting on the zeros in a new one */
};

typedef struct {
    const char *default_mechanism; /* NULL for the target's */
    /* The language lets one lane wait for another, so lanes that spin yield at once, unwarned. */
    bool lanes_are_independent;
    bool runs_in_lockstep;         /* so each of a warp's accesses is ordered before its next */
    bool marks_atomics;            /* its compiler tells atomic loads and stores from plain ones */
    bool allows_equal_stores;      /* threads that store one value to one place do not race */
    bool tolerates_unfenced_reads; /* its textbooks leave out the fence after an acquiring atomic */
    unsigned forbidden;

    /* NULL if threads are known by their numbers. */
    void (*name_thread)(GString *text, const Coordinates *where);
    /* Pairs of a name in <simt.h> and the language's own, up to a NULL. */
    const char *const *names;
    const char *assertion_before, *assertion_after; /* the expression that has failed */
    const char *before_owner; /* what leads to the name that the host gives a buffer */

    const char *bad_nesting; /* what an instruction with that fault does; NULL for <simt.inc> */

    /* Remedies. The last is NULL if a kernel cannot be handed a host's pointer by mistake. */
    const char *for_more_shared, *for_more_stack, *for_host_pointer;
} Dialect;

extern const Dialect simt_dialect, cuda_dialect, opencl_dialect;

static inline bool dialect_forbids(const Dialect *dialect, unsigned what)
{
    return dialect->forbidden & what;
}

/* What the language calls a function of <simt.h>. */
const char *dialect_name(const Dialect *dialect, const char *name);
