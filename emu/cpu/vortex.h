/* What the Vortex environment needs of the processor.
 *
 * All lanes of a warp are live for the whole launch. Those outside the thread mask are off: they
 * are parked, and keep their registers. The processor deals with whatever concerns one warp, and
 * raises EVENT_EXTENSION for the rest. */
#pragma once

#include "emu/cpu/types.h"

typedef enum {
    VORTEX_NOTHING,
    VORTEX_STOP,    /* the warp's last lane has been turned off */
    VORTEX_BARRIER, /* the operands are its id and its count */
    VORTEX_SPAWN,   /* a number of warps, and where they start */
    VORTEX_SCRATCH, /* the value that the warp has written to mscratch */
} VortexRequestKind;

typedef struct {
    VortexRequestKind kind;
    LaneMask lanes; /* after a barrier or a spawn, these are parked until the machine wakes them */
    uint64_t operands[2];
} VortexRequest;

/* Why lanes are parked, unless it is for a request. */
typedef struct {
    LaneMask off;
    LaneMask in_splits; /* until a join takes them up again */
    LaneMask gathering; /* until the paths that a plain branch has parted have all come */
} VortexWaits;

struct VortexTarget {
    /* That of the warp's last event. */
    VortexRequest (*request)(const Cpu *cpu);
    /* Turns off all lanes of a warp that has just started. */
    void (*reset)(Cpu *cpu);
    /* Turns on lane 0 of a stopped warp, and leaves it parked at `pc`. */
    void (*spawn)(Cpu *cpu, GuestAddr pc);
    /* Each warp has its own copy of these two CSRs of its core. */
    void (*set_scratch)(Cpu *cpu, uint64_t value);
    void (*set_active_warps)(Cpu *cpu, uint64_t mask);
    VortexWaits (*waits)(const Cpu *cpu);
    /* The first branch or jump that has parted the warp's lanes without a split, or 0. */
    GuestAddr (*first_plain_parting)(const Cpu *cpu);
};
