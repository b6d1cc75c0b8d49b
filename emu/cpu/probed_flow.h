/* What an instruction does to a pointer, for those who follow values through the registers. */
#pragma once

#include "emu/base/types.h"

/* `first` and `second` are the operands. */
typedef enum {
    FLOW_NONE,       /* it writes no integer register, and is none of the following */
    FLOW_NUMBER,     /* its result is no pointer, as that of a shift */
    FLOW_OPAQUE,     /* its result comes from elsewhere, and may be anything */
    FLOW_SHARED,     /* its result is the start of the block's shared memory */
    FLOW_UPPER,      /* its result is the upper part of an address or of a large constant */
    FLOW_OFFSET,     /* first + constant; a copy has the constant 0, and so has a rounding down */
    FLOW_SUM,        /* first + second */
    FLOW_INDEXING,   /* first + some number */
    FLOW_DIFFERENCE, /* first - second */
    FLOW_OR,         /* which serves as a sum if the operands have no bits in common */
    FLOW_MIXTURE,    /* of the bits of first and second, in some other way */
    FLOW_IF_SET,     /* second ? first : 0 */
    FLOW_IF_CLEAR,   /* second ? 0 : first */
    FLOW_LOAD,       /* of a pointer's size, from first + constant */
    FLOW_STORE,      /* of second, likewise */
    FLOW_CALL,
    FLOW_JUMP, /* to first + constant; it is neither a call nor a return */
} FlowKind;

typedef struct {
    FlowKind kind;
    uint8_t result, first, second; /* integer registers; 0 stands for none, or zero */
    int64_t constant;
    bool accesses_memory;
    bool is_passing; /* its result will be part of no pointer */
    /* Of a load: a store that copies its value, with no branch between them; or 0. */
    GuestAddr copier;
    uint8_t data; /* the operand that a load or store transfers; see Instruction */
} ValueFlow;
