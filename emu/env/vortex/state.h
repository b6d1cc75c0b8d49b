/* What the parts of the Vortex environment share. A core is a block, and all of them are resident.
 */
#pragma once

#include "emu/cpu/vortex.h"
#include "emu/env/device/state.h"

/* The memory map of Vortex's default configuration. */
enum {
    CONSOLE_START = 0x40,
    CONSOLE_SIZE = 64,
    EXIT_STATUS_WORD = 0x88,
    LOCAL_MEMORY_SIZE = 16 << 10,
};

/* The stacks go down from here. */
static inline GuestAddr local_memory_start(const Machine *machine)
{
    return machine->isa.xlen == 32 ? 0xffff0000 : 0x1ffff0000;
}

typedef struct {
    uint64_t active_warps;
    bool has_arrived; /* all those wait at one barrier across cores */
} Core;

typedef struct {
    Device device; /* is used only without a program, and must come first */
    EnvironmentOps ops;
    unsigned core_count, warp_count;
    Core cores[MAX_RESIDENT_BLOCKS];
    VortexRequest *waits; /* by warp_number: what has yet to be granted */

    /* Every core has its local memory at the same address. Guest memory holds that of one core. */
    unsigned local_owner;
    uint8_t (*local_memories)[LOCAL_MEMORY_SIZE];

    /* These are about the output, so a replay leaves them alone. */
    uint64_t open_lines[MAX_RESIDENT_BLOCKS]; /* a bit for each byte of a core's console */
    bool has_warned;
} Vortex;

static inline Vortex *vortex_of(const Machine *machine)
{
    return machine->environment.state;
}

/* ---- cores.c ---- */

/* Launches every core, with lane 0 of warp 0 at `entry`. Fails if the host has no room. */
bool cores_start(Machine *machine, GuestAddr entry, uint64_t scratch);
void cores_grant(Machine *machine, Warp *warp, const Event *event);
/* Ends the threads of the warp's core. */
void cores_halt(Machine *machine, Warp *warp, const Event *event);

/* ---- waits.c: see EnvironmentOps ---- */

LaneActivity waits_activity(const Machine *machine, const Warp *warp, unsigned lane);
LaneMask waits_describe(const Machine *machine, const Warp *warp, unsigned lane, GString *text);

#define ACROSS_CORES ((uint32_t)1 << 31)

static inline uint32_t barrier_id(const VortexRequest *request)
{
    return (uint32_t)request->operands[0];
}

static inline uint32_t barrier_count(const VortexRequest *request)
{
    return (uint32_t)request->operands[1];
}

/* The warps of a core that wait at this barrier. */
uint64_t waits_at_barrier(const Machine *machine, const Block *core, uint32_t id);

/* ---- memory.c ---- */

bool vortex_map_memory(Machine *machine, GError **error);
void vortex_show_local_memory(Machine *machine, const Warp *warp);

/* ---- console.c ---- */

/* Returns whether the fault was a store to the console, which it has carried out. */
bool console_takes_store(Machine *machine, Warp *warp, const Event *event);
void console_end_lines(Machine *machine);
