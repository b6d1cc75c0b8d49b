/* What compiled code knows about a warp's registers at one point, and where it keeps them. All of
 * that concerns the active lanes alone. */
#pragma once

#include "target-riscv-simt/engine/code.h"

/* Which lanes a piece of code is compiled for. */
typedef enum {
    FOR_ALL,  /* every lane of every group of eight */
    FOR_SOME, /* any, under a mask */
    FOR_ONE,  /* any single lane; all its integers are scalars */
    LANE_SET_COUNT,
} LaneSet;

/* The float registers are numbered on from the integer ones. */
enum { FIRST_FLOAT = REGISTER_COUNT, GUEST_REGISTERS = 2 * REGISTER_COUNT };

/* A bit for each of those. */
typedef uint64_t RegisterSet;

/* A slot holds a scalar. Each register has one of its own number, which no other value refers to.
 * The others hold intermediate results; the first of those are the host's registers. */
enum {
    FIRST_TEMPORARY = GUEST_REGISTERS,
    SLOT_COUNT = FIRST_TEMPORARY + 2 * GUEST_REGISTERS + 16,
    NO_SLOT = UINT8_MAX,
};

/* In lane n, this is the value in the slot, if there is one, plus offset + n * stride. It is called
 * uniform if the stride is 0. */
typedef struct __attribute__((packed)) { /* since every exit keeps a whole state */
    int64_t stride, offset;
    uint8_t slot;
} Affine;

typedef enum {
    IN_ROW,   /* in the Cpu */
    IN_WORDS, /* on RV64: in a row of words of the runtime's, which are to be sign-extended */
    IN_SCALAR,
} Form;

typedef struct {
    Affine scalar; /* for IN_SCALAR */
    uint8_t form;
    uint8_t format; /* of a float register: 4 or 8 bytes, or 0 if that is not known */
    bool is_stale;  /* the Cpu does not have this value yet */
} Value;

typedef struct {
    Value registers[GUEST_REGISTERS];
} WarpState;

static inline Affine constant(int64_t value)
{
    return (Affine){.offset = value, .slot = NO_SLOT};
}

/* A register about which nothing is known. */
Value unknown_value(LaneSet lanes, unsigned reg);
void state_forget_all(WarpState *state, LaneSet lanes);

/* A context is a state at the start of a version: each scalar is in its register's own slot. */
void state_make_context(WarpState *state);

/* Whether two values have the same form, stride and format. */
bool values_are_alike(const Value *a, const Value *b);

/* How many registers two contexts describe differently. */
unsigned context_distance(const WarpState *a, const WarpState *b);

/* Forgets what does not hold in `other` too. */
void context_meet(WarpState *context, const WarpState *other, LaneSet lanes);
