/* The list of reconvergence mechanisms, and what they all use. warp/mechanism.h is their interface.
 */
#pragma once

#include "emu/cpu/kernel.h"
#include "target-riscv-simt/warp/stack_use.h"

extern const Mechanism depth_pc_mechanism, simty_mechanism, min_pc_mechanism, min_sp_pc_mechanism,
    takahashi_mechanism, lorie_strong_mechanism, ipdom_stack_mechanism, mask_stack_mechanism,
    activity_counter_mechanism, ptpc_mechanism;

/* For --lockstep auto, and for --machine vortex. They are not in the list. */
extern const Mechanism adaptive_mechanism, vortex_mechanism;

/* The default has index 0. Returns NULL past the last. */
const MechanismInfo *mechanism_info_at(size_t index);

/* Finds a mechanism by its name. NULL asks for the default. */
const Mechanism *mechanism_find(const char *name, GError **error);

/* For `describe`: a line with a value for each of `lanes`, and a dash for the others. */
void mechanism_describe_lanes(GString *text, const Cpu *cpu, const char *title, LaneMask lanes,
                              const int64_t values[MAX_LANES], bool hex);

/* A `describe` that shows how much stack each lane uses. */
void mechanism_describe_stack_use(const Cpu *cpu, GString *text);

/* The bits that hold the numbers 0 to `most`. */
static inline unsigned bits_for(uint64_t most)
{
    return g_bit_storage(most);
}

/* How wide a call depth is taken to be in hardware. */
enum { CALL_DEPTH_BITS = 8 };
