/* What the integer instructions compute, for one lane. Each function is total and pure, since it
 * also runs on lanes that are off. */
#pragma once

#include "target-riscv-simt/engine/handlers/lanes.h"

#if XLEN == 32
typedef uint64_t wide_xreg;
typedef int64_t wide_sxreg;
#else
typedef unsigned __int128 wide_xreg;
typedef __int128 wide_sxreg;
#endif

/* Sign-extends the low `bits`. A cast would make the compiler narrow the vector and widen it
 * again. */
ALWAYS_INLINE xreg extend_sign(xreg value, unsigned bits)
{
    if (LANES == 1 || XLEN == 32 || bits == XLEN)
        return (xreg)((sxreg)(value << (XLEN - bits)) >> (XLEN - bits));
    xreg sign = (xreg)1 << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* The result of an RV64 instruction that works on words. */
ALWAYS_INLINE xreg word(xreg value)
{
    return extend_sign(value, 32);
}

ALWAYS_INLINE xreg low_word(xreg value)
{
    return value & UINT32_MAX;
}

/* Vector units divide only floats, but the quotient of two words as doubles truncates to the right
 * integer. The special divisors 0 and -1 are replaced by 1 with masks, because gcc would turn a
 * conditional into a branch. */
ALWAYS_INLINE uint32_t divide_words(int32_t a, int32_t b)
{
    uint32_t by_zero = -(uint32_t)(b == 0), negates = -(uint32_t)(b == -1);
    int32_t divisor = (int32_t)(((uint32_t)b ^ negates) - (negates | by_zero));
    uint32_t quotient = (uint32_t)(int32_t)((double)a / (double)divisor);
    return ((quotient ^ negates) - negates) | by_zero;
}

ALWAYS_INLINE double unsigned_to_double(uint32_t value)
{
    return (double)(int32_t)(value ^ 0x80000000) + 0x1p31;
}

ALWAYS_INLINE uint32_t divide_unsigned_words(uint32_t a, uint32_t b)
{
    uint32_t by_zero = -(uint32_t)(b == 0), by_one = -(uint32_t)(b == 1);
    int32_t quotient = (int32_t)(unsigned_to_double(a) / unsigned_to_double(b > 1 ? b : 2));
    return ((uint32_t)quotient & ~by_one) | (a & by_one) | by_zero;
}

ALWAYS_INLINE xreg divide(xreg a, xreg b)
{
    if (XLEN == 32)
        return divide_words((int32_t)a, (int32_t)b);
    return b == 0 ? ~(xreg)0 : (sxreg)b == -1 ? -a : (xreg)((sxreg)a / (sxreg)b);
}

ALWAYS_INLINE xreg divide_unsigned(xreg a, xreg b)
{
    if (XLEN == 32)
        return divide_unsigned_words((uint32_t)a, (uint32_t)b);
    return b == 0 ? ~(xreg)0 : a / b;
}

ALWAYS_INLINE xreg bit_at(xreg index)
{
    return (xreg)1 << (index & (XLEN - 1));
}

ALWAYS_INLINE xreg repeat_byte(uint8_t byte)
{
    return ~(xreg)0 / 0xff * byte;
}

/* 0x80 in each byte that is not zero. */
ALWAYS_INLINE xreg nonzero_bytes(xreg a)
{
    return (((a & repeat_byte(0x7f)) + repeat_byte(0x7f)) | a) & repeat_byte(0x80);
}

#define BINARY(name, result)                                                                       \
    ALWAYS_INLINE xreg sem_##name(xreg a, xreg b)                                                  \
    {                                                                                              \
        return (xreg)(result);                                                                     \
    }
#define UNARY(name, result)                                                                        \
    ALWAYS_INLINE xreg sem_##name(xreg a, xreg b G_GNUC_UNUSED)                                    \
    {                                                                                              \
        return (xreg)(result);                                                                     \
    }

/* clang-format off */
BINARY(eq,        a == b)
BINARY(ne,        a != b)
BINARY(lt,        (sxreg)a < (sxreg)b)
BINARY(ge,        (sxreg)a >= (sxreg)b)
BINARY(ltu,       a < b)
BINARY(geu,       a >= b)

BINARY(add,       a + b)
BINARY(sub,       a - b)
BINARY(and,       a & b)
BINARY(or,        a | b)
BINARY(xor,       a ^ b)
BINARY(sll,       a << (b & (XLEN - 1)))
BINARY(srl,       a >> (b & (XLEN - 1)))
BINARY(sra,       (sxreg)a >> (b & (XLEN - 1)))
BINARY(addw,      word(a + b))
BINARY(subw,      word(a - b))
BINARY(sllw,      word(a << (b & 31)))
BINARY(srlw,      word(low_word(a) >> (b & 31)))
BINARY(sraw,      word(word(a) >> (b & 31)))

BINARY(mul,       a * b)
BINARY(mulh,      (wide_sxreg)(sxreg)a * (sxreg)b >> XLEN)
BINARY(mulhu,     (wide_xreg)a * b >> XLEN)
BINARY(mulhsu,    sem_mulhu(a, b) - ((sxreg)a < 0 ? b : 0))
BINARY(div,       divide(a, b))
BINARY(divu,      divide_unsigned(a, b))
BINARY(rem,       a - sem_div(a, b) * b)
BINARY(remu,      a - sem_divu(a, b) * b)
BINARY(mulw,      word(low_word(a) * low_word(b)))
BINARY(divw,      (int32_t)divide_words((int32_t)a, (int32_t)b))
BINARY(divuw,     (int32_t)divide_unsigned_words((uint32_t)a, (uint32_t)b))
BINARY(remw,      (int32_t)((uint32_t)a - divide_words((int32_t)a, (int32_t)b) * (uint32_t)b))
BINARY(remuw,     (int32_t)((uint32_t)a - divide_unsigned_words((uint32_t)a, (uint32_t)b) * (uint32_t)b))

BINARY(swap,      ((void)a, b))

BINARY(sh1add,    (a << 1) + b)
BINARY(sh2add,    (a << 2) + b)
BINARY(sh3add,    (a << 3) + b)
BINARY(add_uw,    low_word(a) + b)
BINARY(sh1add_uw, sem_sh1add(low_word(a), b))
BINARY(sh2add_uw, sem_sh2add(low_word(a), b))
BINARY(sh3add_uw, sem_sh3add(low_word(a), b))
BINARY(sll_uw,    sem_sll(low_word(a), b))

BINARY(andn,      a & ~b)
BINARY(orn,       a | ~b)
BINARY(xnor,      ~(a ^ b))
BINARY(min,       (sxreg)a < (sxreg)b ? a : b)
BINARY(minu,      a < b ? a : b)
BINARY(max,       (sxreg)a > (sxreg)b ? a : b)
BINARY(maxu,      a > b ? a : b)
BINARY(rol,       sem_sll(a, b) | sem_srl(a, -b))
BINARY(ror,       sem_srl(a, b) | sem_sll(a, -b))
BINARY(rolw,      word(a << (b & 31) | low_word(a) >> (-b & 31)))
BINARY(rorw,      sem_rolw(a, -b))
UNARY(clz,        a ? __builtin_clzll(a) - (64 - XLEN) : XLEN)
UNARY(ctz,        a ? __builtin_ctzll(a) : XLEN)
UNARY(cpop,       __builtin_popcountll(a))
UNARY(clzw,       sem_clz(low_word(a), 0) - (XLEN - 32))
UNARY(ctzw,       __builtin_ctzll(a | (uint64_t)1 << 32))
UNARY(cpopw,      __builtin_popcountll(low_word(a)))
UNARY(sext_b,     extend_sign(a, 8))
UNARY(sext_h,     extend_sign(a, 16))
UNARY(zext_h,     a & UINT16_MAX)
UNARY(orc_b,      (nonzero_bytes(a) << 1) - (nonzero_bytes(a) >> 7))
UNARY(rev8,       XLEN == 32 ? __builtin_bswap32((uint32_t)a) : __builtin_bswap64(a))

BINARY(bclr,      a & ~bit_at(b))
BINARY(bext,      sem_srl(a, b) & 1)
BINARY(binv,      a ^ bit_at(b))
BINARY(bset,      a | bit_at(b))

BINARY(czero_eqz, b == 0 ? 0 : a)
BINARY(czero_nez, b != 0 ? 0 : a)
/* clang-format on */

#undef BINARY
#undef UNARY
