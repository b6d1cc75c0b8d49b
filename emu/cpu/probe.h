/* Probes are how tracing and the like watch a run. The engine plants a call before each instruction
 * that some probe covers when it decodes it, so code that nobody watches pays nothing. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"

typedef enum {
    PROBE_CONTINUE,
    PROBE_STOP,
    /* For an access that may rest: continue, and there is no need to tell of its next
       PROBE_REST_LENGTH runs. */
    PROBE_REST,
} ProbeVerdict;

enum { PROBE_REST_LENGTH = 60 };

/* Bits of a set of instruction classes. An atomic operation both loads and stores. */
enum {
    PROBE_ANY = 1,
    PROBE_LOADS = 2,
    PROBE_STORES = 4,
    PROBE_BRANCHES = 8,
    PROBE_FENCES = 16,
    PROBE_SYSTEM = 32, /* those that concern the whole machine, as system calls do */
    /* Between two of these, the same lanes issue neighbouring instructions. Which instructions they
     * are may change during a run. */
    PROBE_RUNS = 64,
    PROBE_POINTER_CALLS = 128,
    PROBE_ENDLESS_JUMPS = 256, /* to themselves */
    PROBE_COLLECTIVES = 512,
    PROBE_IN_MAIN = 1024, /* no class to ask for: the main thread is about to issue it */
};

typedef enum {
    PROBED_LOAD,
    PROBED_STORE,
    PROBED_ATOMIC,
    PROBED_LOAD_RESERVED,
    PROBED_STORE_CONDITIONAL,
    PROBED_FENCE,
} ProbedKind;

/* How the active lanes' addresses relate. */
typedef enum {
    ADDRESSES_UNIFORM,
    ADDRESSES_CONTIGUOUS, /* lane i's is i elements above lane 0's, were that active */
    ADDRESSES_OWN_STACKS, /* each lies in its thread's stack or thread-local storage */
    ADDRESSES_SCATTERED,
} AddressShape;

/* A memory access or a fence that is about to issue. The access may yet fault. */
typedef struct {
    GuestAddr pc;
    LaneMask lanes;
    ProbedKind kind;
    /* A fence acquires if it orders earlier reads, and releases if it orders later writes. */
    bool acquire, release;
    bool may_rest; /* no other probe covers it, so PROBE_REST will be heeded */
    unsigned size; /* 0 for a fence, which has none of the following */
    AddressShape shape;
    GuestAddr addresses[MAX_LANES];
    LaneMask storing; /* of a store-conditional: the lanes whose store will succeed */
    /* Of that or an atomic operation: a bit for each byte that it can change. An `or` leaves alone
     * those in which its operand is zero, and an `and` those in which it is all ones. */
    uint8_t changed_bytes[MAX_LANES];
} ProbedAccess;

typedef struct {
    /* Called before `lanes` of the current warp issue the instruction at `pc`. After PROBE_STOP the
     * instruction has not run, later probes have not heard of it, and all are asked again. */
    ProbeVerdict (*hit)(void *context, GuestAddr pc, LaneMask lanes);
    /* If set, this is called instead for loads, stores and fences. */
    ProbeVerdict (*access)(void *context, const ProbedAccess *access);
    void *context;
    /* It covers the instructions at these addresses, if any, and those of these classes. */
    GHashTable *addresses;
    unsigned classes;
    /* It is asked before the others, and also in calls that the debugger makes. */
    bool for_debugger;
    bool warps_only;
} Probe;

typedef struct {
    GSList *probes;   /* of Probe, which their owners keep */
    uint64_t version; /* changes whenever the covered addresses do */
    bool debugger_only;
} ProbeSet;

/* Probes are asked in the order in which they were added: add those that may stop first. */
void probes_add(ProbeSet *set, Probe *probe);
void probes_remove(ProbeSet *set, Probe *probe);
void probes_clear(ProbeSet *set);
void probes_extend(ProbeSet *set, Probe *probe, GuestAddr pc);

/* How many cover the instruction at `pc`, which has these classes. */
unsigned probes_cover(const ProbeSet *set, GuestAddr pc, unsigned classes);
/* Whether some probe that covers it wants a ProbedAccess. Without one, `access` may be NULL. */
bool probes_want_access(const ProbeSet *set, GuestAddr pc, unsigned classes);
ProbeVerdict probes_fire(const ProbeSet *set, GuestAddr pc, unsigned classes, LaneMask lanes,
                         const ProbedAccess *access);
