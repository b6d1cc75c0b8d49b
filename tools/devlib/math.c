/* libdevice's mathematics: on libclc where that is accurate, and else on the C library. */
#include "tools/devlib/libclc.h"

/* libclc asks whoever links it. */
DEFINE(bool, __clc_fp16_subnormals_supported, (void), true)
DEFINE(bool, __clc_fp32_subnormals_supported, (void), true)
DEFINE(bool, __clc_fp64_subnormals_supported, (void), true)
DEFINE(bool, __clc_subnormals_disabled, (void), false)

/* Defines both precisions. In the parameters and the expression, `real` is the type. */
#define BOTH(name, parameters, ...)                                                                \
    DEFINE(f32, __nv_##name##f, parameters(f32), __VA_ARGS__)                                      \
    DEFINE(f64, __nv_##name, parameters(f64), __VA_ARGS__)
#define X(real) (real x)
#define X_Y(real) (real x, real y)
#define X_Y_Z(real) (real x, real y, real z)
#define X_N(real) (real x, s32 n)
#define N_X(real) (s32 n, real x)
#define X_OUT(real) (real x, s32 * out)
#define X_WHOLE(real) (real x, real * whole)
#define X_Y_OUT(real) (real x, real y, s32 * out)

#define FROM_LIBCLC_1(name) BOTH(name, X, name(x))
#define FROM_LIBCLC_2(name) BOTH(name, X_Y, name(x, y))
EACH_UNARY_OF_LIBCLC(FROM_LIBCLC_1)
EACH_BINARY_OF_LIBCLC(FROM_LIBCLC_2)

#define DOUBLE_FROM_LIBCLC(name) DEFINE(f64, __nv_##name, (f64 x), name(x))
EACH_FLUSHING_OF_LIBCLC(DOUBLE_FROM_LIBCLC)
DEFINE(f32, __nv_erfcf, (f32 x), (f32)erfc((f64)x))

/* An instruction, or a call of the C library. */
#define BUILT_IN(name, parameters, ...)                                                            \
    DEFINE(f32, __nv_##name##f, parameters(f32), __builtin_##name##f(__VA_ARGS__))                 \
    DEFINE(f64, __nv_##name, parameters(f64), __builtin_##name(__VA_ARGS__))

BUILT_IN(sqrt, X, x)
BUILT_IN(fabs, X, x)
BUILT_IN(floor, X, x)
BUILT_IN(ceil, X, x)
BUILT_IN(trunc, X, x)
BUILT_IN(nearbyint, X, x)
BUILT_IN(logb, X, x)
BUILT_IN(fmin, X_Y, x, y)
BUILT_IN(fmax, X_Y, x, y)
BUILT_IN(copysign, X_Y, x, y)
BUILT_IN(fmod, X_Y, x, y)
BUILT_IN(remainder, X_Y, x, y)
BUILT_IN(nextafter, X_Y, x, y)
BUILT_IN(fma, X_Y_Z, x, y, z)
BUILT_IN(scalbn, X_N, x, n)
BUILT_IN(frexp, X_OUT, x, out)
BUILT_IN(modf, X_WHOLE, x, whole)
BUILT_IN(remquo, X_Y_OUT, x, y, out)

f64 j0(f64 x), j1(f64 x), jn(s32 n, f64 x), y0(f64 x), y1(f64 x), yn(s32 n, f64 x);
f64 lgamma_r(f64 x, s32 *sign);

BOTH(j0, X, j0(x))
BOTH(j1, X, j1(x))
BOTH(jn, N_X, n < 0 ? __builtin_nan("") : jn(n, x))
BOTH(y0, X, y0(x))
BOTH(y1, X, y1(x))
BOTH(yn, N_X, n < 0 ? __builtin_nan("") : yn(n, x))
BOTH(lgamma, X, lgamma_r(x, &(s32){0}))

BOTH(fdim, X_Y, x <= y ? 0 : x - y)
BOTH(rcbrt, X, 1 / cbrt(x))
BOTH(rhypot, X_Y, 1 / hypot(x, y))
DEFINE(f32, __nv_ldexpf, (f32 x, s32 n), __nv_scalbnf(x, n))
DEFINE(f64, __nv_ldexp, (f64 x, s32 n), __nv_scalbn(x, n))
DEFINE(f32, __nv_rsqrtf, (f32 x), 1 / __builtin_sqrtf(x))
DEFINE(f64, __nv_rsqrt, (f64 x), 1 / __builtin_sqrt(x))

/* The C library has other answers for 0 and NaN. */
DEFINE(s32, __nv_ilogb, (f64 x), x == 0 || __builtin_isnan(x) ? INT32_MIN : __builtin_ilogb(x))
DEFINE(s32, __nv_ilogbf, (f32 x), __nv_ilogb(x))

/* Squares are by far the commonest power, and a constant exponent leaves no test. */
DEFINE(f32, __nv_powif, (f32 x, s32 n), (f32)__builtin_powi(x, n))
DEFINE(f64, __nv_powi, (f64 x, s32 n), n == 2 ? x * x : pow(x, (f64)n))

#define SINE_AND_COSINE(name, real, sine, cosine)                                                  \
    PRIMITIVE void __nv_##name(real x, real *s, real *c)                                           \
    {                                                                                              \
        *s = sine(x);                                                                              \
        *c = cosine(x);                                                                            \
    }

SINE_AND_COSINE(sincos, f64, sin, cos)
SINE_AND_COSINE(sincosf, f32, sin, cos)
SINE_AND_COSINE(fast_sincosf, f32, sin, cos)
SINE_AND_COSINE(sincospi, f64, sinpi, cospi)
SINE_AND_COSINE(sincospif, f32, sinpi, cospi)

/* CUDA bounds the errors of its fast functions, and the accurate ones are within those bounds. */
#define FAST(name) DEFINE(f32, __nv_fast_##name##f, (f32 x), name(x))
FAST(sin)
FAST(cos)
FAST(tan)
FAST(log)
FAST(log2)
FAST(log10)

#define NORMS(real, f)                                                                             \
    PRIMITIVE real __nv_norm##f(s32 count, const real *parts)                                      \
    {                                                                                              \
        f64 length = 0;                                                                            \
        for (s32 i = 0; i < count; i++)                                                            \
            length = hypot(length, (f64)parts[i]);                                                 \
        return (real)length;                                                                       \
    }                                                                                              \
    DEFINE(real, __nv_rnorm##f, (s32 count, const real *parts), 1 / __nv_norm##f(count, parts))    \
    DEFINE(real, __nv_norm3d##f, X_Y_Z(real), __nv_norm##f(3, (real[]){x, y, z}))                  \
    DEFINE(real, __nv_rnorm3d##f, X_Y_Z(real), __nv_rnorm##f(3, (real[]){x, y, z}))                \
    DEFINE(real, __nv_norm4d##f, (real x, real y, real z, real w),                                 \
           __nv_norm##f(4, (real[]){x, y, z, w}))                                                  \
    DEFINE(real, __nv_rnorm4d##f, (real x, real y, real z, real w),                                \
           __nv_rnorm##f(4, (real[]){x, y, z, w}))

NORMS(f32, f)
NORMS(f64, )
