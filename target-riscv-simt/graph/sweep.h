/* Reads a program's code from end to end, and finds the instructions that change the flow. */
#pragma once

#include "emu/loader/program.h"

typedef enum {
    TRANSFER_BRANCH,
    TRANSFER_JUMP,
    TRANSFER_TABLE,
    TRANSFER_CALL,
    TRANSFER_RETURN, /* or a jump to who knows where */
    TRANSFER_EXIT,   /* of the thread */
    TRANSFER_TRAP,
} TransferKind;

typedef struct {
    TransferKind kind;
    GuestAddr pc, next;
    GuestAddr target; /* or the address of the table; NO_TARGET for a call through a pointer */
    uint64_t bound;   /* the greatest index that a check lets through, or UINT64_MAX */
    bool relative;    /* the table holds distances from its own start */
} ControlTransfer;

#define NO_TARGET UINT64_MAX

/* Returns an array of ControlTransfer, by address. `code` holds CodeSegment. */
GArray *sweep_code(const GArray *code, unsigned xlen);

/* Returns an array of GuestAddr: the first function that is called directly, if any, in each
 * `spacing` bytes of the segment. It is much quicker than sweep_code. */
GArray *sweep_function_starts(const CodeSegment *segment, unsigned xlen, size_t spacing);
