/* The instructions that can make a NaN of numbers, by what they compute. */
#pragma once

#include "target-riscv-simt/isa/opcodes.h"

typedef enum {
    NAN_NEVER,
    NAN_ADD,
    NAN_SUBTRACT,
    NAN_MULTIPLY,
    NAN_DIVIDE,
    NAN_ROOT,
    NAN_FUSED_ADD, /* these two may also negate their result */
    NAN_FUSED_SUBTRACT,
} NanSource;

static inline NanSource nan_source_of(Opcode opcode)
{
#define BOTH(name, source) [OP_##name##_s] = (source), [OP_##name##_d] = (source)
    static const uint8_t table[OP_ILLEGAL + 1] = {
        BOTH(fadd, NAN_ADD),
        BOTH(fsub, NAN_SUBTRACT),
        BOTH(fmul, NAN_MULTIPLY),
        BOTH(fdiv, NAN_DIVIDE),
        BOTH(fsqrt, NAN_ROOT),
        BOTH(fmadd, NAN_FUSED_ADD),
        BOTH(fnmadd, NAN_FUSED_ADD),
        BOTH(fmsub, NAN_FUSED_SUBTRACT),
        BOTH(fnmsub, NAN_FUSED_SUBTRACT),
        [OP_simt_amofadd_w] = NAN_ADD,
        [OP_simt_amofadd_d] = NAN_ADD,
    };
#undef BOTH
    return table[opcode];
}
