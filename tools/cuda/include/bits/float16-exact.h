/* Doubles that round to a 16-bit float as the exact value would. Where digits are lost, the last
 * one is made odd, so that the result cannot be taken for a tie. */
#pragma once

__RVSIMT_BOTH double __rvsimt_exact_sum(double a, double b)
{
    const double sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
    const bool is_inexact = (error < 0) | (error > 0), is_too_large = (error < 0) != (sum < 0);
    const unsigned long long bits = __builtin_bit_cast(unsigned long long, sum);
    return __builtin_bit_cast(double, is_inexact ? (bits - is_too_large) | 1 : bits);
}

template <class Number> __RVSIMT_BOTH double __rvsimt_exact(Number value)
{
    return value;
}

#define __RVSIMT_EXACT(type)                                                                       \
    __RVSIMT_BOTH double __rvsimt_exact(type value)                                                \
    {                                                                                              \
        return __rvsimt_exact_sum((double)(value - value % 65536), (double)(value % 65536));       \
    }

__RVSIMT_EXACT(long)
__RVSIMT_EXACT(unsigned long)
__RVSIMT_EXACT(long long)
__RVSIMT_EXACT(unsigned long long)
#undef __RVSIMT_EXACT

/* As PTX converts: it saturates, and a NaN gives 0, or just the top bit of a 64-bit integer. */
template <class Integer>
__RVSIMT_BOTH Integer __rvsimt_to_integer(float value, __rvsimt_rounding mode)
{
    const Integer top = (Integer)(1ull << (8 * sizeof(Integer) - 1));
    const Integer least = top < 0 ? top : 0, most = (Integer)~least;
    const double whole = mode == __RVSIMT_rn   ? __builtin_rintf(value)
                         : mode == __RVSIMT_rz ? __builtin_truncf(value)
                         : mode == __RVSIMT_rd ? __builtin_floorf(value)
                                               : __builtin_ceilf(value);
    if (value != value)
        return sizeof(Integer) == 8 ? top : 0;
    return whole <= (double)least ? least : whole >= (double)most ? most : (Integer)whole;
}
