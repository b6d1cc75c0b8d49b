/* PTX's video instructions, which work on the bytes or halves of a word. clang's __vadd4 and its
 * kin are written with them. */
#include "tools/devlib/devlib.h"

static PRIMITIVE s32 part(u32 word, unsigned index, unsigned bits, bool is_signed)
{
    u32 top = word << (32 - bits - index * bits);
    return is_signed ? (s32)top >> (32 - bits) : (s32)(top >> (32 - bits));
}

static PRIMITIVE s32 saturate(s32 value, unsigned bits, bool is_signed)
{
    s32 least = is_signed ? -(1 << (bits - 1)) : 0, most = least + (1 << bits) - 1;
    return MAX(MIN(value, most), least);
}

typedef enum { WRAPS, SATURATES, SUMS } Ending;

#define PARTWISE(name, count, is_signed, ending, result)                                           \
    PRIMITIVE u32 __ptx_##name(u32 first, u32 second, u32 third)                                   \
    {                                                                                              \
        const unsigned bits = 32 / count;                                                          \
        u32 whole = ending == SUMS ? third : 0;                                                    \
        for (unsigned i = 0; i < count; i++) {                                                     \
            s32 a = part(first, i, bits, is_signed), b = part(second, i, bits, is_signed);         \
            s32 value = ending == SATURATES ? saturate(result, bits, is_signed) : (result);        \
            whole += ending == SUMS ? (u32)value : (u32)part(value, 0, bits, false) << i * bits;   \
        }                                                                                          \
        return whole;                                                                              \
    }

#define OPERATION(name, count, type, is_signed, result)                                            \
    PARTWISE(name##count##_##type##_##type##_##type, count, is_signed, WRAPS, result)              \
    PARTWISE(name##count##_##type##_##type##_##type##_sat, count, is_signed, SATURATES, result)    \
    PARTWISE(name##count##_##type##_##type##_##type##_add, count, is_signed, SUMS, result)
#define COMPARISON(name, count, type, is_signed, operator)                                         \
    PARTWISE(vset##count##_##type##_##type##_##name, count, is_signed, WRAPS, a operator b)

#define FAMILY(...)                                                                                \
    OPERATION(vadd, __VA_ARGS__, a + b)                                                            \
    OPERATION(vsub, __VA_ARGS__, a - b)                                                            \
    OPERATION(vavrg, __VA_ARGS__, (a + b + (a + b >= 0)) >> 1)                                     \
    OPERATION(vabsdiff, __VA_ARGS__, MAX(a, b) - MIN(a, b))                                        \
    OPERATION(vmin, __VA_ARGS__, MIN(a, b))                                                        \
    OPERATION(vmax, __VA_ARGS__, MAX(a, b))                                                        \
    COMPARISON(eq, __VA_ARGS__, ==)                                                                \
    COMPARISON(ne, __VA_ARGS__, !=)                                                                \
    COMPARISON(lt, __VA_ARGS__, <)                                                                 \
    COMPARISON(le, __VA_ARGS__, <=)                                                                \
    COMPARISON(gt, __VA_ARGS__, >)                                                                 \
    COMPARISON(ge, __VA_ARGS__, >=)

FAMILY(2, u32, false)
FAMILY(2, s32, true)
FAMILY(4, u32, false)
FAMILY(4, s32, true)

PARTWISE(dp4a_u32_u32, 4, false, SUMS, (a * b))
PARTWISE(dp4a_s32_s32, 4, true, SUMS, (a * b))

#define HALVES_BY_BYTES(name, is_signed, first_byte)                                               \
    DEFINE(s32, __ptx_dp2a_##name, (u32 a, u32 b, s32 c),                                          \
           c + part(a, 0, 16, is_signed) * part(b, first_byte, 8, is_signed) +                     \
               part(a, 1, 16, is_signed) * part(b, first_byte + 1, 8, is_signed))

HALVES_BY_BYTES(lo_u32_u32, false, 0)
HALVES_BY_BYTES(hi_u32_u32, false, 2)
HALVES_BY_BYTES(lo_s32_s32, true, 0)
HALVES_BY_BYTES(hi_s32_s32, true, 2)

/* The forms on whole words that CUB uses. */
DEFINE(u32, __ptx_vadd_u32_u32_u32_add, (u32 a, u32 b, u32 c), a + b + c)
DEFINE(u32, __ptx_vshl_u32_u32_u32_clamp_add, (u32 a, u32 n, u32 c),
       (u32)((u64)a << MIN(n, 32)) + c)
DEFINE(u32, __ptx_vshr_u32_u32_u32_clamp_add, (u32 a, u32 n, u32 c),
       (u32)((u64)a >> MIN(n, 32)) + c)
