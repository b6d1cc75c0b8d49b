/* Mathematics and intrinsics. clang's headers map most of them to the device library's __nv_
 * functions, and leave the rest to us. */
#pragma once

#include <cmath>
#include <cstdlib>
#include <limits>
#include <math.h>

/* A program may give these names to macros of its own. clang's headers want a CUDA version. */
#pragma push_macro("CUDA_VERSION")
#undef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
// clang-format off
#include <__clang_cuda_libdevice_declares.h>
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
#include <__clang_cuda_cmath.h>
#include <__clang_cuda_complex_builtins.h>
// clang-format on
#pragma clang attribute pop
#pragma pop_macro("CUDA_VERSION")

/* ---- The overloads for floats ---- */

#define __RVSIMT_UNARY(type, name) __RVSIMT_DEFINE(type, name, (float x), name##f(x))
#define __RVSIMT_REAL(name) __RVSIMT_UNARY(float, name)
#define __RVSIMT_BINARY(name) __RVSIMT_DEFINE(float, name, (float x, float y), name##f(x, y))

// clang-format off
__RVSIMT_REAL(acosh) __RVSIMT_REAL(asinh) __RVSIMT_REAL(atanh) __RVSIMT_REAL(cbrt)
__RVSIMT_REAL(cospi) __RVSIMT_REAL(erf) __RVSIMT_REAL(erfc) __RVSIMT_REAL(erfcinv)
__RVSIMT_REAL(erfcx) __RVSIMT_REAL(erfinv) __RVSIMT_REAL(exp10) __RVSIMT_REAL(exp2)
__RVSIMT_REAL(expm1) __RVSIMT_REAL(lgamma) __RVSIMT_REAL(log1p) __RVSIMT_REAL(log2)
__RVSIMT_REAL(logb) __RVSIMT_REAL(nearbyint) __RVSIMT_REAL(normcdf) __RVSIMT_REAL(normcdfinv)
__RVSIMT_REAL(rcbrt) __RVSIMT_REAL(rint) __RVSIMT_REAL(round) __RVSIMT_REAL(rsqrt)
__RVSIMT_REAL(sinpi) __RVSIMT_REAL(tgamma) __RVSIMT_REAL(trunc)
__RVSIMT_UNARY(int, ilogb) __RVSIMT_UNARY(long, lrint) __RVSIMT_UNARY(long, lround)
__RVSIMT_UNARY(long long, llrint) __RVSIMT_UNARY(long long, llround)
__RVSIMT_BINARY(copysign) __RVSIMT_BINARY(fdim) __RVSIMT_BINARY(fmax) __RVSIMT_BINARY(fmin)
__RVSIMT_BINARY(hypot) __RVSIMT_BINARY(nextafter) __RVSIMT_BINARY(remainder)
    // clang-format on

    __RVSIMT_DEFINE(float, fma, (float x, float y, float z), fmaf(x, y, z)) __RVSIMT_DEFINE(
        float, remquo, (float x, float y, int *quotient),
        remquof(x, y, quotient)) __RVSIMT_DEFINE(float, scalbn, (float x, int power),
                                                 scalbnf(x, power))
        __RVSIMT_DEFINE(float, scalbln, (float x, long power), scalblnf(x, power)) __RVSIMT_DEFINE(
            void, sincos, (float x, float *sine, float *cosine),
            sincosf(x, sine, cosine)) __RVSIMT_DEFINE(void, sincospi,
                                                      (float x, float *sine, float *cosine),
                                                      sincospif(x, sine, cosine))
            __RVSIMT_DEFINE(double, nan, (const char *), __builtin_nan("")) __RVSIMT_DEFINE(
                float, nanf, (const char *),
                __builtin_nanf("")) __RVSIMT_DEFINE(float, __tanhf, (float x), tanhf(x))

#undef __RVSIMT_UNARY
#undef __RVSIMT_REAL
#undef __RVSIMT_BINARY

/* ---- What nvcc gives to host code too ---- */

#define __RVSIMT_ON_HOST(type, name, parameters, ...)                                              \
    __RVSIMT_HOST type name parameters                                                             \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

                __RVSIMT_ON_HOST(int, min, (int a, int b), a < b ? a : b) __RVSIMT_ON_HOST(
                    int, max, (int a, int b),
                    a > b
                        ? a
                        : b) __RVSIMT_ON_HOST(double, normcdf, (double x), erfc(-x *M_SQRT1_2) / 2)
                    __RVSIMT_ON_HOST(float, normcdff, (float x), (float)normcdf(x))
#if !__GLIBC_PREREQ(2, 42)
                        __RVSIMT_ON_HOST(double, rsqrt, (double x), 1 / sqrt(x)) __RVSIMT_ON_HOST(
                            float, rsqrtf, (float x), 1 / sqrtf(x))
#endif

#define __RVSIMT_EXTREMES(type, first, second, least, most)                                        \
    __RVSIMT_BOTH type min(first a, second b)                                                      \
    {                                                                                              \
        return least((type)a, (type)b);                                                            \
    }                                                                                              \
    __RVSIMT_BOTH type max(first a, second b)                                                      \
    {                                                                                              \
        return most((type)a, (type)b);                                                             \
    }
#define __RVSIMT_OF_INTEGERS(type, first, second)                                                  \
    __RVSIMT_EXTREMES(type, first, second, __builtin_elementwise_min, __builtin_elementwise_max)
#define __RVSIMT_OF_UNSIGNED(size)                                                                 \
    __RVSIMT_OF_INTEGERS(unsigned size, unsigned size, unsigned size)                              \
    __RVSIMT_OF_INTEGERS(unsigned size, size, unsigned size)                                       \
    __RVSIMT_OF_INTEGERS(unsigned size, unsigned size, size)

                            __RVSIMT_OF_UNSIGNED(int) __RVSIMT_OF_UNSIGNED(
                                long) __RVSIMT_OF_UNSIGNED(long long)
                                __RVSIMT_OF_INTEGERS(long, long, long) __RVSIMT_OF_INTEGERS(
                                    long long, long long, long long)
                                    __RVSIMT_EXTREMES(
                                        float, float,
                                        float, __builtin_fminf,
                                        __builtin_fmaxf) __RVSIMT_EXTREMES(double, double, double,
                                                                           __builtin_fmin,
                                                                           __builtin_fmax)
                                        __RVSIMT_EXTREMES(double, float, double, __builtin_fmin,
                                                          __builtin_fmax)
                                            __RVSIMT_EXTREMES(double, double, float, __builtin_fmin,
                                                              __builtin_fmax)

#undef __RVSIMT_ON_HOST
#undef __RVSIMT_EXTREMES
#undef __RVSIMT_OF_INTEGERS
#undef __RVSIMT_OF_UNSIGNED

/* ---- Intrinsics that are one PTX instruction ---- */

#define __RVSIMT_INSTRUCTION(type, name, instruction)                                              \
    extern "C" __device__ type __ptx_##instruction(type, type, type);                              \
    __RVSIMT_DEFINE(type, name, (type a, type b, type c), __ptx_##instruction(a, b, c))
#define __RVSIMT_DOT_PRODUCT(name, instruction, first)                                             \
    __RVSIMT_INSTRUCTION(int, name, instruction##_s32_s32)                                         \
    __RVSIMT_INSTRUCTION(unsigned, name, instruction##_u32_u32)                                    \
    __RVSIMT_DEFINE(int, name, (first a, char4 b, int c),                                          \
                    name(__builtin_bit_cast(int, a), __builtin_bit_cast(int, b), c))               \
    __RVSIMT_DEFINE(unsigned, name, (u##first a, uchar4 b, unsigned c),                            \
                    name(__builtin_bit_cast(unsigned, a), __builtin_bit_cast(unsigned, b), c))

                                                __RVSIMT_INSTRUCTION(unsigned, __funnelshift_l,
                                                                     shf_l_wrap_b32)
                                                    __RVSIMT_INSTRUCTION(unsigned, __funnelshift_lc,
                                                                         shf_l_clamp_b32)
                                                        __RVSIMT_INSTRUCTION(unsigned,
                                                                             __funnelshift_r,
                                                                             shf_r_wrap_b32)
                                                            __RVSIMT_INSTRUCTION(unsigned,
                                                                                 __funnelshift_rc,
                                                                                 shf_r_clamp_b32)
                                                                __RVSIMT_DOT_PRODUCT(__dp4a, dp4a,
                                                                                     char4)
                                                                    __RVSIMT_DOT_PRODUCT(__dp2a_lo,
                                                                                         dp2a_lo,
                                                                                         short2)
                                                                        __RVSIMT_DOT_PRODUCT(
                                                                            __dp2a_hi, dp2a_hi,
                                                                            short2)

#undef __RVSIMT_INSTRUCTION
#undef __RVSIMT_DOT_PRODUCT
