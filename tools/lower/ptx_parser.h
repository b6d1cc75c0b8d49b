/* Splits inline PTX into statements. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OPERAND_PLAIN,   /* a register, a number or a label */
    OPERAND_PAIR,    /* d|p: a result and a predicate */
    OPERAND_VECTOR,  /* {a, b} */
    OPERAND_ADDRESS, /* [a] or [a+offset] */
} PtxOperandKind;

typedef struct {
    PtxOperandKind kind;
    GStrv parts;
} PtxOperand;

typedef struct {
    char *label;      /* that stands before it, or NULL */
    char *guard;      /* "p" or "!p", or NULL */
    GStrv opcode;     /* split at its dots; empty if there is only a label */
    GArray *operands; /* of PtxOperand */
} PtxStatement;

/* Takes LLVM's form of the text, in which $0 is the first operand. Returns an array of
 * PtxStatement, or NULL if it is malformed. A declaration is a statement whose opcode begins with
 * an empty word. Braces around statements are dropped. */
GArray *ptx_parse(const char *text);
