/* What a probe is told about a memory access. The engine's handlers include this header. */
#pragma once

#include "emu/base/types.h"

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
    /* A fence acquires if it orders reads before reads, and releases if it does so for writes. */
    bool acquire, release;
    unsigned size; /* 0 for a fence, which has none of the following */
    AddressShape shape;
    GuestAddr addresses[MAX_LANES];
    LaneMask storing; /* of a store-conditional: the lanes whose store will succeed */
    /* For a store-conditional or an atomic operation, a bit for each byte that it can change. An
     * `or` leaves alone the bytes in which its operand is zero, and an `and` those in which it is
     * all ones. */
    uint8_t changed_bytes[MAX_LANES];
} ProbedAccess;

/* What the code around a memory access says about it. */
typedef struct {
    bool is_atomic;      /* though the instruction is a plain load or store */
    bool is_volatile;    /* the compiler has marked it so */
    bool only_stores;    /* an atomic operation that drops the old value */
    bool only_carries;   /* a load whose value is moved about, and may never matter */
    bool takes_bits;     /* a load for a bit-field, which may be wider than its structure */
    bool keeps_register; /* a save in a prologue, or its undoing in an epilogue */
} AccessIdiom;
