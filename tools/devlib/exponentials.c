/* The exponentials in floats, which kernels use most of all: short, and without a branch. */
#include "tools/devlib/libclc.h"

#define LN_2 0x1.62e430p-1F
#define LN_2_REST (-0x1.05c610p-29F) /* what the float lacks */
#define LN_10 0x1.26bb1cp+1F
#define LOG2_E 0x1.715476p+0F
#define LOG2_10 0x1.a934f0p+1F
#define LOG10_2 0x1.344136p-2F
#define LOG10_2_REST (-0x1.ec10c0p-27F)

/* A sum with this is rounded to an integer, which then stands in the low bits. */
#define ROUNDER 0x1.8p23F

/* Every result beyond is zero or infinite. Unlike fmin and fmax, this keeps a NaN. */
static f32 confine(f32 x, f32 bound)
{
    return __builtin_fabsf(x) > bound ? __builtin_copysignf(bound, x) : x;
}

static f32 power_of_two(s32 n)
{
    return BITS_AS(f32, (u32)(n + 127) << 23);
}

/* 2^n e^r for |r| <= ln 2 / 2, by Taylor's series. Scaling in two steps reaches the subnormals. */
static f32 scaled_exponential(f32 n_and_rounder, f32 r)
{
    s32 n = BITS_AS(s32, n_and_rounder) - BITS_AS(s32, ROUNDER);
    f32 sum = 1.0F / 5040;
    sum = __builtin_fmaf(sum, r, 1.0F / 720);
    sum = __builtin_fmaf(sum, r, 1.0F / 120);
    sum = __builtin_fmaf(sum, r, 1.0F / 24);
    sum = __builtin_fmaf(sum, r, 1.0F / 6);
    sum = __builtin_fmaf(sum, r, 1.0F / 2);
    sum = __builtin_fmaf(sum, r, 1);
    sum = __builtin_fmaf(sum, r, 1);
    return sum * power_of_two(n >> 1) * power_of_two(n - (n >> 1));
}

PRIMITIVE f32 __nv_expf(f32 x)
{
    x = confine(x, 110);
    f32 rounded = __builtin_fmaf(x, LOG2_E, ROUNDER), n = rounded - ROUNDER;
    return scaled_exponential(rounded, __builtin_fmaf(n, -LN_2_REST, __builtin_fmaf(n, -LN_2, x)));
}

PRIMITIVE f32 __nv_exp2f(f32 x)
{
    x = confine(x, 160);
    f32 rounded = x + ROUNDER;
    return scaled_exponential(rounded, (x - (rounded - ROUNDER)) * LN_2);
}

PRIMITIVE f32 __nv_exp10f(f32 x)
{
    x = confine(x, 50);
    f32 rounded = __builtin_fmaf(x, LOG2_10, ROUNDER), n = rounded - ROUNDER;
    return scaled_exponential(
        rounded, __builtin_fmaf(n, -LOG10_2_REST, __builtin_fmaf(n, -LOG10_2, x)) * LN_10);
}

DEFINE(f32, __nv_fast_expf, (f32 x), __nv_expf(x))
DEFINE(f32, __nv_fast_exp10f, (f32 x), __nv_exp10f(x))
DEFINE(f32, __nv_fast_powf, (f32 x, f32 y), __nv_exp2f(log2(x) * y))
