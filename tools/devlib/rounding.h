/* Float instructions with a rounding mode of their own. */
#pragma once

#include "tools/devlib/devlib.h"

/* X(CUDA's suffix, PTX's modifier, RISC-V's mode). PTX's .rn is dropped before a name is made. */
#define EACH_ROUNDING(X) X(rn, , "rne") X(rz, _rz, "rtz") X(rd, _rm, "rdn") X(ru, _rp, "rup")

#define ROUNDED(type, constraint, text, ...)                                                       \
    ({                                                                                             \
        type rounded;                                                                              \
        __asm__(text : constraint(rounded) : __VA_ARGS__);                                         \
        rounded;                                                                                   \
    })

#define UNARY(type, insn, mode, a) ROUNDED(type, "=f", insn " %0, %1, " mode, "f"(a))
#define BINARY(type, insn, mode, a, b)                                                             \
    ROUNDED(type, "=f", insn " %0, %1, %2, " mode, "f"(a), "f"(b))
#define FUSED(type, insn, mode, a, b, c)                                                           \
    ROUNDED(type, "=f", insn " %0, %1, %2, %3, " mode, "f"(a), "f"(b), "f"(c))
#define FROM_INTEGER(type, insn, mode, a) ROUNDED(type, "=f", insn " %0, %1, " mode, "r"(a))

/* Both saturate. In PTX a NaN gives 0, or just the top bit if either type has 64 bits. */
#define TO_INTEGER(type, insn, mode, a)                                                            \
    (__builtin_isnan(a)                                                                            \
         ? (type)((u64)(sizeof(type) == 8 || sizeof(a) == 8) << (8 * sizeof(type) - 1))            \
         : ROUNDED(type, "=r", insn " %0, %1, " mode, "f"(a)))
