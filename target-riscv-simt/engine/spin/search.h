/* What the parts of a spin proof share. spin.h describes the method. */
#pragma once

#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/engine/spin/spin.h"
#include "target-riscv-simt/warp/flow.h"

/* A word's 32 bits, or this. */
#define UNKNOWN_WORD ((uint64_t)1 << 32)

/* An abstract state: a copy of the warp, in which some registers and words may hold any value. */
typedef struct {
    Cpu *cpu;
    LaneMask unknown[FILE_FLOAT + 1][REGISTER_COUNT];
    /* Of uint64_t: the words that the loop has stored to, in the order of SpinSearch.stored. Those
     * past its end still have their values in guest memory. */
    GArray *words;
    /* A hash of the calls that have not returned. It keeps apart the states for a function's
     * different callers, whose return addresses would otherwise become unknown. */
    uint64_t callers;
    int depth;         /* of calls */
    GuestAddr call_pc; /* of the outermost */
    unsigned visits;
} SpinState;

/* How well an instruction shows what a loop waits for. */
typedef enum { CLUE_NONE, CLUE_IN_LOOP, CLUE_LOCAL_POLL, CLUE_POLL, CLUE_ATOMIC_POLL } Clue;

/* One instruction that the search has followed. */
typedef struct {
    GuestAddr pc, next_pc, call_pc;
    Clue clue;
} SpinEdge;

typedef struct {
    Engine *engine;
    const Cpu *warp;
    SpinInquiry *inquiry;
    Spin *spin;
    Clue best_clue;
    bool is_fair;    /* every lane gets to run, whatever the mechanism prefers */
    bool must_part;  /* the lanes cannot be followed together */
    LaneMask others; /* lanes that came to run while another was followed alone */

    LaneMask followed;
    GPtrArray *pending;  /* of SpinState */
    GHashTable *covered; /* a set of SpinState, one for each state of control */
    GArray *edges;
    GHashTable *stored; /* by a word's address, its index in SpinState.words, plus one */
    GArray *found;      /* of uint64_t: what memory holds in those words */
} SpinSearch;

static inline uint64_t read_register(const Cpu *cpu, Register reg, unsigned lane)
{
    return reg.file == FILE_FLOAT ? cpu_float(cpu, reg.number, lane)
                                  : cpu_integer(cpu, reg.number, lane);
}

static inline LaneMask unknown_in(const SpinState *state, Register reg)
{
    return state->unknown[reg.file][reg.number];
}

/* Records that `lanes` have written a register. `unknown` has the lanes whose new value is
 * unknown. */
static inline void note_result(SpinState *state, Register reg, LaneMask lanes, LaneMask unknown)
{
    if (reg.file != FILE_NONE && !register_is(reg, REG_ZERO))
        state->unknown[reg.file][reg.number] =
            (unknown_in(state, reg) & ~lanes) | (unknown & lanes);
}

/* state.c */
SpinState *spin_state_copy(const SpinState *state);
void spin_state_free(gpointer state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpinState, spin_state_free)

/* An empty set of states, in which those with the same control count as equal. */
GHashTable *spin_state_set_new(void);

/* A state's value of the word with that index in SpinSearch.found. */
uint64_t *spin_word(const SpinSearch *search, SpinState *state, guint index);

/* Compares a state with the earlier ones at its place, and returns whether they cover it. If not,
 * both are widened so that they agree. */
bool spin_is_covered(SpinSearch *search, SpinState *state);

/* memory.c. Carries out one lane's load, store or atomic operation, and raises *clue if that looks
 * like a poll. Returns false where the proof fails. */
bool spin_access_memory(SpinSearch *search, SpinState *state, const Insn *insn, unsigned lane,
                        Clue *clue);

/* step.c. Follows one instruction, and adds it to SpinSearch.edges. Returns false where the proof
 * fails. */
bool spin_step(SpinSearch *search, SpinState *state);
