/* What the mechanisms for structured instructions share.
 *
 * Each supplies a Nesting: its hardware's state, which says which lanes are on. This part works out
 * where each lane goes, and parks lanes, which that hardware could not. Parked lanes take a copy of
 * the state with them, and from then on run apart from the rest. */
#pragma once

#include "target-riscv-simt/reconverge/mechanisms.h"
#include "target-riscv-simt/warp/flow.h"

enum { MAX_NESTING = 32, NESTING_STATE_SIZE = 832 };

/* One structured instruction, executed by the lanes that are on. */
typedef struct {
    Opcode opcode;
    LaneMask on, zero; /* those whose register is zero, if it has one */
    GuestAddr next, target;
} Structure;

/* Whether a state of so many levels can take the instruction without overflow or underflow. */
static inline bool structure_fits(const Structure *s, unsigned depth, bool in_if, bool in_loop)
{
    if (s->opcode == OP_simt_if || s->opcode == OP_simt_loop)
        return depth < MAX_NESTING;
    return s->opcode == OP_simt_else || s->opcode == OP_simt_fi ? in_if : in_loop;
}

struct Nesting {
    void (*start)(void *state, LaneMask lanes);
    /* Returns false, and changes nothing, if the state would overflow or underflow. */
    bool (*execute)(void *state, const Structure *structure);
    /* These lanes are gone for good. */
    void (*drop)(void *state, LaneMask lanes);
    /* Returns the lanes that are on. If there are none, it first turns on the waiting lanes at the
     * innermost level. */
    LaneMask (*settle)(void *state);
    unsigned (*depth)(const void *state);
    void (*describe)(const void *state, const Cpu *cpu, GString *text);
};

/* Lanes that share one copy of the hardware's state. */
typedef struct {
    LaneMask lanes;
    uint64_t state[NESTING_STATE_SIZE / sizeof(uint64_t)];
} NestingContext;

typedef struct {
    LaneMask parked;
    GuestAddr pcs[MAX_LANES]; /* where lanes that are off will go on */
    unsigned count, running;
    NestingContext contexts[MAX_LANES];
} StructuredState;

void structured_start(Cpu *cpu);
void structured_step(Cpu *cpu, const Path *next, unsigned count, int calls);
void structured_wake(Cpu *cpu, Path woken);
void structured_list_waiting(const Cpu *cpu, Path *paths);
void structured_describe(const Cpu *cpu, GString *text);

/* Carries out a structured instruction, and counts its splits and merges. Returns false if the
 * nesting is too deep or unbalanced. */
bool structured_execute(Cpu *cpu, Counters *counters, const Structure *structure);

#define STRUCTURED_MECHANISM(name, bits, operations)                                               \
    {                                                                                              \
        .info = {name, bits, .is_structured = true}, .state_size = sizeof(StructuredState),        \
        .nesting = (operations), .start = structured_start, .step = structured_step,               \
        .wake = structured_wake, .list_waiting = structured_list_waiting,                          \
        .describe = structured_describe,                                                           \
    }
