/* The functions of CUDA that neither C nor OpenCL has accurately. The float forms compute in
 * doubles. */
#include "tools/devlib/libclc.h"

#define HALF_ROOT_PI 0.886226925452758013649
#define ROOT_TWO 1.41421356237309504880
#define ROOT_HALF 0.707106781186547524401
#define ROOT_HALF_REST (-4.83364665672645652e-17) /* what the double lacks */
#define INFINITE __builtin_inf()

/* Halley's method triples the digits of a guess that has two. */
enum { REFINEMENTS = 3 };

/* `step` is Newton's, for erf or erfc. */
static f64 refine(f64 x, f64 step)
{
    return x - step / (1 + x * step);
}

/* For |y| <= 1/2. */
static f64 invert_erf(f64 y)
{
    f64 x = HALF_ROOT_PI * y * (1 + 0.3 * y * y);
    for (int i = 0; i < REFINEMENTS; i++)
        x = refine(x, (erf(x) - y) * HALF_ROOT_PI * exp(x * x));
    return x;
}

/* For 0 < y <= 1/2. The guess is formula 26.2.22 of Abramowitz and Stegun. */
static f64 invert_erfc(f64 y)
{
    f64 t = __builtin_sqrt(2 * (log(2.0) - log(y)));
    f64 x = ROOT_HALF * (t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)));
    for (int i = 0; i < REFINEMENTS; i++)
        x = refine(x, (1 - erfc(x) / y) * HALF_ROOT_PI * exp(x * x + log(y)));
    return x;
}

OUT_OF_LINE f64 __nv_erfcinv(f64 y)
{
    f64 tail = y > 1 ? 2 - y : y;
    if (tail >= 0.5)
        return invert_erf(1 - y);
    return __builtin_copysign(tail == 0 ? INFINITE : invert_erfc(tail), 1 - y);
}

OUT_OF_LINE f64 __nv_erfinv(f64 y)
{
    f64 size = __builtin_fabs(y);
    return __builtin_copysign(size <= 0.5 ? invert_erf(size) : __nv_erfcinv(1 - size), y);
}

DEFINE(f64, __nv_normcdfinv, (f64 p), -ROOT_TWO *__nv_erfcinv(2 * p))

/* In the tail, erfc magnifies the rounding of its argument, so that is made up for. */
OUT_OF_LINE f64 __nv_normcdf(f64 x)
{
    f64 u = -x * ROOT_HALF, lost = __builtin_fma(-x, ROOT_HALF, -u) - x * ROOT_HALF_REST;
    f64 correction = __builtin_fabs(x) < 40 ? lost * exp(-u * u) / HALF_ROOT_PI : 0;
    return (erfc(u) - correction) / 2;
}

OUT_OF_LINE f64 __nv_erfcx(f64 x)
{
    enum { TERMS = 10 };
    f64 square = x * x, series = 1;
    if (!(x > 25))
        return x < -27 ? INFINITE : exp(square) * erfc(x) * (1 + __builtin_fma(x, x, -square));
    for (int n = TERMS; n > 0; n--)
        series = 1 - (n - 0.5) / square * series;
    return series / (2 * HALF_ROOT_PI) / x;
}

/* The power series, whose terms all have one sign. */
static OUT_OF_LINE f64 modified_bessel(int order, f64 x)
{
    f64 term = order ? x / 2 : 1, sum = term;
    for (int k = 1; __builtin_fabs(term) > __builtin_fabs(sum) * 0x1p-54; k++)
        sum += term *= x * x / (4.0 * k * (k + order));
    return sum;
}

DEFINE(f64, __nv_cyl_bessel_i0, (f64 x), modified_bessel(0, x))
DEFINE(f64, __nv_cyl_bessel_i1, (f64 x), modified_bessel(1, x))

/* The C library's is accurate only near 1. The factors that lead there are multiplied in twice a
 * double's precision. */
OUT_OF_LINE f64 __nv_tgamma(f64 x)
{
    if (!(x > -170 && x < 171.6) || (x <= 0 && x == __builtin_floor(x)))
        return __builtin_tgamma(x);
    bool is_below = x < 0.5;
    f64 product = 1, lost = 0;
    while (x > 2 || x < 0.5) {
        f64 factor = is_below ? x++ : --x, next = product * factor;
        lost = lost * factor + __builtin_fma(product, factor, -next);
        product = next;
    }
    f64 near = __builtin_tgamma(x);
    return is_below ? near / (product + lost) : near * (product + lost);
}

#define IN_DOUBLES(name) DEFINE(f32, __nv_##name##f, (f32 x), (f32)__nv_##name(x))
IN_DOUBLES(tgamma)
IN_DOUBLES(erfinv)
IN_DOUBLES(erfcinv)
IN_DOUBLES(erfcx)
IN_DOUBLES(normcdf)
IN_DOUBLES(normcdfinv)
IN_DOUBLES(cyl_bessel_i0)
IN_DOUBLES(cyl_bessel_i1)
