/* What the two decoders share: rows of bit patterns, and fields. */
#pragma once

#include "target-riscv-simt/isa/insn.h"

typedef enum { RV32 = 32, RV64 = 64, ANY = RV32 | RV64 } Xlens;

typedef struct {
    uint32_t mask, match;
} Pattern;

/* From text in which '0' and '1' must match, '.' is any bit, and spaces are for the reader. */
static inline Pattern pattern_parse(const char *text)
{
    Pattern pattern = {0, 0};
    for (; *text; text++) {
        if (*text == ' ')
            continue;
        pattern.mask = pattern.mask << 1 | (*text != '.');
        pattern.match = pattern.match << 1 | (*text == '1');
    }
    return pattern;
}

static inline uint32_t bit_field(uint32_t bits, unsigned high, unsigned low)
{
    return bits >> low & ((2u << (high - low)) - 1);
}

static inline int32_t sign_extend(uint32_t value, unsigned width)
{
    return (int32_t)(value << (32 - width)) >> (32 - width);
}

static inline bool is_compressed(uint32_t bits)
{
    return (bits & 3) != 3;
}

/* An instruction's row with its register files filled in, and every field zero. */
Insn insn_blank(Opcode opcode);

/* Fails on a reserved encoding. */
bool compressed_decode(uint16_t bits, unsigned xlen, Insn *insn);

/* The register that an operand letter names, or NULL. */
Register *insn_register(Insn *insn, char letter);
