/* vortex: the thread mask and the stack of splits of Vortex 2.x, on top of depth-pc.
 *
 * In hardware a warp has one PC, and only split, join, pred and tmc change its mask. Here a plain
 * branch may part its lanes too, and depth-pc looks after those paths. An instruction that concerns
 * the whole warp then gathers them: it takes effect once no path can run on. */
#pragma once

#include "emu/cpu/vortex.h"
#include "target-riscv-simt/reconverge/deep_paths.h"

typedef struct {
    LaneMask lanes, second_side;
    LaneMask suspended; /* other paths of the warp, which must leave the stack alone meanwhile */
    GuestAddr next_pc;  /* after the split */
    bool is_on_second_side;
} VortexSplit;

/* The instructions that gather. If paths have come to different ones, the earlier goes first. */
typedef enum { GATHER_BARRIER, GATHER_SPAWN, GATHER_JOIN, GATHER_MASK } GatheringKind;

/* The last path to come gives the operands and the PC. */
typedef struct {
    GatheringKind kind;
    unsigned depth; /* of the stack */
    LaneMask lanes;
    uint64_t operands[2];
    GuestAddr next_pc;
} Gathering;

typedef struct {
    DeepPaths paths; /* depth-pc's state, which must come first */
    LaneMask off;
    unsigned depth, gathering_count;
    VortexSplit stack[MAX_LANES];
    Gathering gatherings[MAX_LANES];
    VortexRequest request;
    uint64_t active_warps;
    GuestAddr first_plain_parting;
} VortexWarp;

static inline VortexWarp *vortex_warp(const Cpu *cpu)
{
    return cpu_mechanism_state(cpu);
}

/* These three carry out an instruction for the active path, which stands at it. Afterwards
 * VortexWarp.request says what the environment must do. */

/* `first_side` is some of the path's lanes, but not all. The stack must have room. */
void vortex_split(Cpu *cpu, Counters *counters, LaneMask first_side, GuestAddr next_pc);
/* Gives the path these lanes instead of its own. */
void vortex_predicate(Cpu *cpu, Counters *counters, LaneMask lanes, GuestAddr next_pc);
/* A join needs a split on the stack. `arrival` needs neither its depth nor its lanes. */
void vortex_gather(Cpu *cpu, Counters *counters, Gathering arrival);

/* See VortexTarget. */
void vortex_reset(Cpu *cpu);
void vortex_spawn(Cpu *cpu, GuestAddr pc);
VortexWaits vortex_waits(const Cpu *cpu);
