/* PTX's integer, logic and comparison instructions. */
#include "tools/devlib/devlib.h"

typedef __int128 s128;
typedef unsigned __int128 u128;

#define BITS(type) (8 * (u32)sizeof(type))

#define UNARY(name, type, ...) DEFINE(type, __ptx_##name##_##type, (type a), (type)(__VA_ARGS__))
#define BINARY(name, type, ...)                                                                    \
    DEFINE(type, __ptx_##name##_##type, (type a, type b), (type)(__VA_ARGS__))
#define TERNARY(name, type, ...)                                                                   \
    DEFINE(type, __ptx_##name##_##type, (type a, type b, type c), (type)(__VA_ARGS__))
#define SHIFT(name, type, ...)                                                                     \
    DEFINE(type, __ptx_##name##_##type, (type a, u32 n), (type)(__VA_ARGS__))

#define COMPARISON(name, type, operator)                                                           \
    DEFINE(bool, __ptx_setp_##name##_##type, (type a, type b), a operator b)                       \
    DEFINE(bool, __ptx_setp_##name##_##type##_predicate, (type a, type b), !(a operator b))        \
    DEFINE(bool, __ptx_setp_##name##_and_##type, (type a, type b, bool c), a operator b && c)      \
    DEFINE(bool, __ptx_setp_##name##_or_##type, (type a, type b, bool c), a operator b || c)       \
    DEFINE(u32, __ptx_set_##name##_u32_##type, (type a, type b), -(u32)(a operator b))             \
    DEFINE(u32, __ptx_set_##name##_s32_##type, (type a, type b), -(u32)(a operator b))

#define ANY_TYPE(type)                                                                             \
    COMPARISON(eq, type, ==)                                                                       \
    COMPARISON(ne, type, !=)                                                                       \
    DEFINE(type, __ptx_selp_##type, (type a, type b, bool c), c ? a : b)                           \
    DEFINE(type, __ptx_slct_##type##_s32, (type a, type b, s32 c), c >= 0 ? a : b)

#define ARITHMETIC(type, wide)                                                                     \
    ANY_TYPE(type)                                                                                 \
    COMPARISON(lt, type, <)                                                                        \
    COMPARISON(le, type, <=)                                                                       \
    COMPARISON(gt, type, >)                                                                        \
    COMPARISON(ge, type, >=)                                                                       \
    BINARY(add, type, a + b)                                                                       \
    BINARY(sub, type, a - b)                                                                       \
    BINARY(div, type, a / b)                                                                       \
    BINARY(rem, type, a % b)                                                                       \
    BINARY(min, type, MIN(a, b))                                                                   \
    BINARY(max, type, MAX(a, b))                                                                   \
    BINARY(mul_lo, type, (wide)a *b)                                                               \
    BINARY(mul_hi, type, (wide)a *b >> BITS(type))                                                 \
    TERNARY(mad_lo, type, (wide)a *b + c)                                                          \
    TERNARY(mad_hi, type, __ptx_mul_hi_##type(a, b) + c)                                           \
    TERNARY(sad, type, MAX(a, b) - MIN(a, b) + c)                                                  \
    SHIFT(shr, type, (wide)a >> MIN(n, BITS(type)))

#define WIDENING(type, wide)                                                                       \
    DEFINE(wide, __ptx_mul_wide_##type, (type a, type b), (wide)a *b)                              \
    DEFINE(wide, __ptx_mad_wide_##type, (type a, type b, wide c), (wide)a *b + c)

#define LOGIC(type)                                                                                \
    ANY_TYPE(type)                                                                                 \
    BINARY(and, type, a &b)                                                                        \
    BINARY(or, type, a | b)                                                                        \
    BINARY(xor, type, a ^ b)                                                                       \
    UNARY(not, type, ~a)                                                                           \
    UNARY(cnot, type, !a)                                                                          \
    SHIFT(shl, type, n < BITS(type) ? a << n : 0)                                                  \
    SHIFT(shr, type, n < BITS(type) ? a >> n : 0)

#define OF_WIDTH(bits, twice)                                                                      \
    LOGIC(b##bits)                                                                                 \
    ARITHMETIC(s##bits, s##twice)                                                                  \
    ARITHMETIC(u##bits, u##twice)                                                                  \
    UNARY(neg, s##bits, -a)                                                                        \
    UNARY(abs, s##bits, a < 0 ? -a : a)                                                            \
    COMPARISON(lo, u##bits, <)                                                                     \
    COMPARISON(ls, u##bits, <=)                                                                    \
    COMPARISON(hi, u##bits, >)                                                                     \
    COMPARISON(hs, u##bits, >=)

OF_WIDTH(16, 32)
OF_WIDTH(32, 64)
OF_WIDTH(64, 128)
WIDENING(s16, s32)
WIDENING(u16, u32)
WIDENING(s32, s64)
WIDENING(u32, u64)

typedef bool pred;
BINARY(and, pred, a &&b)
BINARY(or, pred, a || b)
BINARY(xor, pred, a != b)
UNARY(not, pred, !a)

BINARY(add_sat, s32, MAX(MIN((s64)a + b, INT32_MAX), INT32_MIN))
BINARY(sub_sat, s32, MAX(MIN((s64)a - b, INT32_MAX), INT32_MIN))

/* The result fills a register of any width. */
#define CONVERT(to, from) DEFINE(s64, __ptx_cvt_##to##_##from, (from a), (s64)(to)a)
// clang-format off
#define CONVERT_FROM(from)                                                                         \
    CONVERT(s8, from) CONVERT(u8, from) CONVERT(s16, from) CONVERT(u16, from) CONVERT(s32, from)   \
    CONVERT(u32, from) CONVERT(s64, from) CONVERT(u64, from)
// clang-format on

CONVERT_FROM(s8)
CONVERT_FROM(u8)
CONVERT_FROM(s16)
CONVERT_FROM(u16)
CONVERT_FROM(s32)
CONVERT_FROM(u32)
CONVERT_FROM(s64)
CONVERT_FROM(u64)

/* ---- Bit fields ---- */

static PRIMITIVE u64 low_ones(u32 count)
{
    return count < 64 ? ((u64)1 << count) - 1 : UINT64_MAX;
}

#define FIELDS(bits)                                                                               \
    DEFINE(u32, __ptx_popc_b##bits, (u##bits a), (u32)__builtin_popcountl(a))                      \
    DEFINE(u32, __ptx_clz_b##bits, (u##bits a), a ? (u32)__builtin_clzl(a) - (64 - bits) : bits)   \
    DEFINE(u32, __ptx_bfind_u##bits, (u##bits a), bits - 1 - __ptx_clz_b##bits(a))                 \
    DEFINE(u32, __ptx_bfind_s##bits, (s##bits a), __ptx_bfind_u##bits(a < 0 ? ~a : a))             \
    DEFINE(u32, __ptx_bfind_shiftamt_u##bits, (u##bits a), a ? __ptx_clz_b##bits(a) : UINT32_MAX)  \
    UNARY(brev, b##bits, __builtin_bitreverse##bits(a))                                            \
    DEFINE(u##bits, __ptx_bfe_u##bits, (u##bits a, u8 start, u8 length),                           \
           __ptx_shr_b##bits(a, start) & low_ones(length))                                         \
    PRIMITIVE s##bits __ptx_bfe_s##bits(s##bits a, u8 start, u8 length)                            \
    {                                                                                              \
        u32 spare = 64 - MIN(length, 64);                                                          \
        return length ? (s##bits)((s64)((u64)__ptx_shr_s##bits(a, start) << spare) >> spare) : 0;  \
    }                                                                                              \
    PRIMITIVE u##bits __ptx_bfi_b##bits(u##bits field, u##bits base, u8 start, u8 length)          \
    {                                                                                              \
        u##bits mask = __ptx_shl_b##bits((u##bits)low_ones(length), start);                        \
        return (base & ~mask) | (__ptx_shl_b##bits(field, start) & mask);                          \
    }

FIELDS(32)
FIELDS(64)

TERNARY(shf_l_clamp, b32, ((u64)b << 32 | a) << MIN(c, 32) >> 32)
TERNARY(shf_r_clamp, b32, ((u64)b << 32 | a) >> MIN(c, 32))
TERNARY(shf_l_wrap, b32, __ptx_shf_l_clamp_b32(a, b, c % 32))
TERNARY(shf_r_wrap, b32, __ptx_shf_r_clamp_b32(a, b, c % 32))

PRIMITIVE u32 __ptx_lop3_b32(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;
#pragma unroll
    for (unsigned row = 0; row < 8; row++)
        result |=
            (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
    return result;
}

/* ---- Extended precision ---- */

/* Programs pass it from one asm statement to the next. A subtraction leaves its borrow here. */
static _Thread_local __attribute__((tls_model("local-exec"))) u32 __rvsimt_carry;

#define CARRYING(type, plain, wide)                                                                \
    static PRIMITIVE type set_carry_##type(wide sum)                                               \
    {                                                                                              \
        __rvsimt_carry = sum >> BITS(type) != 0;                                                   \
        return (type)sum;                                                                          \
    }                                                                                              \
    BINARY(add_cc, type, set_carry_##type((wide)(plain)a + (plain)b))                              \
    BINARY(sub_cc, type, set_carry_##type((wide)(plain)a - (plain)b))                              \
    BINARY(addc, type, a + b + __rvsimt_carry)                                                     \
    BINARY(subc, type, a - b - __rvsimt_carry)                                                     \
    BINARY(addc_cc, type, set_carry_##type((wide)(plain)a + (plain)b + __rvsimt_carry))            \
    BINARY(subc_cc, type, set_carry_##type((wide)(plain)a - (plain)b - __rvsimt_carry))            \
    CARRYING_PRODUCT(type, lo)                                                                     \
    CARRYING_PRODUCT(type, hi)
#define CARRYING_PRODUCT(type, half)                                                               \
    TERNARY(mad_##half##_cc, type, __ptx_add_cc_##type(__ptx_mul_##half##_##type(a, b), c))        \
    TERNARY(madc_##half, type, __ptx_addc_##type(__ptx_mul_##half##_##type(a, b), c))              \
    TERNARY(madc_##half##_cc, type, __ptx_addc_cc_##type(__ptx_mul_##half##_##type(a, b), c))

CARRYING(u32, u32, u64)
CARRYING(s32, u32, u64)
CARRYING(u64, u64, u128)
CARRYING(s64, u64, u128)
