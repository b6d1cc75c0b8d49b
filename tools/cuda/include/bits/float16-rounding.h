/* Conversions between doubles and the two 16-bit float formats, without branches. The device
 * library includes this too, so it is C. A format is known by its number of fraction bits. */
#pragma once

#ifndef __RVSIMT_BOTH
#define __RVSIMT_BOTH static inline __attribute__((always_inline))
#endif

enum { __RVSIMT_HALF = 10, __RVSIMT_BFLOAT16 = 7 };
enum __rvsimt_rounding { __RVSIMT_rn, __RVSIMT_rz, __RVSIMT_rd, __RVSIMT_ru };

__RVSIMT_BOTH unsigned short __rvsimt_narrow(double value, int fraction,
                                             enum __rvsimt_rounding mode)
{
    const int bias = (1 << (14 - fraction)) - 1;
    const unsigned long long hidden = 1ull << 52, infinity = 0x7fff >> fraction << fraction;
    unsigned long long bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    const unsigned long long negative = bits >> 63, size = bits << 1 >> 1;

    /* A result that is subnormal loses more bits. The hidden bit adds 1 to the exponent. */
    const long long exponent = (long long)(size >> 52) - 1023 + bias - 1;
    const long long wanted = 52 - fraction - (exponent < 0 ? exponent : 0);
    const int dropped = wanted < 62 ? (int)wanted : 62;
    const unsigned long long digits = size % hidden | (size >= hidden ? hidden : 0);
    const unsigned long long unit = 1ull << dropped;
    const int nearest = mode == __RVSIMT_rn, away = mode == (negative ? __RVSIMT_rd : __RVSIMT_ru);
    const unsigned long long push = nearest ? unit / 2 - 1 + (digits >> dropped & 1)
                                    : away  ? unit - 1
                                            : 0;
    const unsigned long long rounded =
        ((unsigned long long)(exponent < 0 ? 0 : exponent) << fraction) +
        ((digits + push) >> dropped);

    const unsigned long long most = infinity - !(nearest | away | (size == 0x7ff * hidden));
    const unsigned long long result = negative << 15 | (rounded < most ? rounded : most);
    return (unsigned short)(size > 0x7ff * hidden ? 0x7fff : result);
}

__RVSIMT_BOTH float __rvsimt_widen(unsigned short value, int fraction)
{
    float result;
    unsigned bits = (unsigned)value << 16;
    if (fraction == __RVSIMT_HALF) {
        /* A subnormal half is read as if it were normal, and the hidden bit is then taken off. */
        const unsigned exponent = value >> 10 & 31, sign = bits & 0x80000000;
        bits = (exponent == 31 ? 255 : exponent + !exponent + 112) << 23 | (value & 0x3ffu) << 13;
        __builtin_memcpy(&result, &bits, sizeof bits);
        result -= exponent ? 0 : 1.0f / 16384;
        __builtin_memcpy(&bits, &result, sizeof bits);
        bits |= sign;
    }
    __builtin_memcpy(&result, &bits, sizeof bits);
    return result;
}
