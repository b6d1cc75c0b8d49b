/* The instructions' numbers, and the extension and properties that insns.def gives each. */
#pragma once

#include "emu/cpu/isa.h"

typedef enum {
#define INSN(name, ...) OP_##name,
#include "target-riscv-simt/isa/insns.def"
    OP_ILLEGAL,
} Opcode;

/* Bits of a row's properties. */
enum {
    /* Control flow */
    BRANCHES = 1 << 0,     /* conditionally */
    JUMPS = 1 << 1,        /* unconditionally */
    ENDS_BLOCK = 1 << 2,   /* it is the last instruction of its code block */
    STRUCTURED = 1 << 3,   /* it marks an if or a loop: see <simt.inc> */
    SYNCHRONOUS = 1 << 4,  /* it involves other lanes or the machine, so no dry run may issue it */
    MACHINE_WIDE = 1 << 5, /* it may affect all warps or their decoded code: see PROBE_SYSTEM */

    /* Memory */
    LOADS = 1 << 6,
    STORES = 1 << 7,
    ATOMIC = 1 << 8,
    EXCLUSIVE = 1 << 9,      /* it is an lr or an sc */
    ZERO_EXTENDS = 1 << 10,  /* the value that it loads */
    ORDERS_MEMORY = 1 << 11, /* it is a fence */

    /* Arithmetic */
    MULTIPLIES = 1 << 12,   /* integers */
    DIVIDES = 1 << 13,      /* or takes a square root */
    DOUBLE_IN = 1 << 14,    /* it computes from float registers that hold doubles */
    DOUBLE_OUT = 1 << 15,   /* it computes a double */
    KEEPS_FLOATS = 1 << 16, /* it reads a float register, but changes neither those nor fflags */
    HALF_IN = 1 << 17,
    HALF_OUT = 1 << 18,
    IDLE = 1 << 19, /* all that it does is to clear rd, if it has one */

    /* Operations across a warp */
    COLLECTIVE = 1 << 20,  /* it waits for the lanes that rs2 names */
    SHUFFLES = 1 << 21,    /* it exchanges the lanes' values of rd */
    WRITES_MASK = 1 << 22, /* rd gets a lane mask, which takes two registers on RV32 */
    STEERS = 1 << 23,      /* its operands decide which lanes run on */
};

/* The tables are inline so that a test of a constant opcode costs nothing at run time. */

/* Whether an Opcode has any of these properties. */
static inline bool opcode_has(unsigned opcode, unsigned any_of)
{
    static const uint32_t table[] = {
#define INSN(name, pattern, operands, xlens, extension, properties, ...) [OP_##name] = (properties),
#include "target-riscv-simt/isa/insns.def"
        [OP_ILLEGAL] = ENDS_BLOCK,
    };
    return table[opcode] & any_of;
}

/* A compressed instruction has the extension of the instruction that it expands to. */
static inline Extension opcode_extension(Opcode opcode)
{
    static const uint8_t table[] = {
#define INSN(name, pattern, operands, xlens, extension, ...) [OP_##name] = EXTENSION_##extension,
#include "target-riscv-simt/isa/insns.def"
        [OP_ILLEGAL] = EXTENSION_NONE,
    };
    return table[opcode];
}
