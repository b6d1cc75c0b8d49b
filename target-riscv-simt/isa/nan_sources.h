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
#define FORMATS(name, source)                                                                      \
    [OP_##name##_h] = (source), [OP_##name##_s] = (source), [OP_##name##_d] = (source)
    static const uint8_t table[OP_ILLEGAL + 1] = {
        FORMATS(fadd, NAN_ADD),
        FORMATS(fsub, NAN_SUBTRACT),
        FORMATS(fmul, NAN_MULTIPLY),
        FORMATS(fdiv, NAN_DIVIDE),
        FORMATS(fsqrt, NAN_ROOT),
        FORMATS(fmadd, NAN_FUSED_ADD),
        FORMATS(fnmadd, NAN_FUSED_ADD),
        FORMATS(fmsub, NAN_FUSED_SUBTRACT),
        FORMATS(fnmsub, NAN_FUSED_SUBTRACT),
        [OP_simt_amofadd_w] = NAN_ADD,
        [OP_simt_amofadd_d] = NAN_ADD,
    };
#undef FORMATS
    return table[opcode];
}
