/* Each function against the host's C library in long double, in units of the last place. */
#include <cmath>
#include <iterator>
#include <limits>

#include "expect.h"

enum { COUNT = 2048 };

template <class Real> static double error_in_units(Real got, long double exact)
{
    Real near = exact, size = std::fabs(near);
    if (!std::isfinite(near) || !std::isfinite(got))
        return got == near || (std::isnan(got) && std::isnan(near)) ? 0 : INFINITY;
    return std::fabs(got - exact) / (std::nextafter(size, (Real)INFINITY) - (long double)size);
}

/* Half of the operands are spread evenly, and half by their logarithm. */
template <class Real> static Real operand(int i, double least, double most, bool edges)
{
    typedef std::numeric_limits<Real> Limits;
    const Real special[] = {0,
                            -(Real)0,
                            1,
                            -1,
                            Limits::infinity(),
                            -Limits::infinity(),
                            Limits::quiet_NaN(),
                            Limits::denorm_min(),
                            Limits::max()};
    double fraction = mix(i) % 1000003 / 1000003.0, even = least + (most - least) * fraction;
    if (edges && i < (int)std::size(special))
        return special[i];
    return i % 2 || least > 0 ? even : std::ldexp(even, -(int)(mix(~i) % 40));
}

template <class Real, class Function, class Exact>
static void check(const char *name, double bound, double least, double most, bool edges,
                  Function function, Exact exact)
{
    Real *xs = managed<Real>(3 * COUNT), *ys = xs + COUNT, *results = ys + COUNT;
    for (int i = 0; i < COUNT; i++) {
        xs[i] = operand<Real>(i, least, most, edges);
        ys[i] = operand<Real>(i < 81 ? i / 9 : i + 7777, -9, 9, edges);
        xs[i] = i < 81 && edges ? xs[i % 9] : xs[i];
    }
    on_device(COUNT / 256, 256, [=] __device__(int i) { results[i] = function(xs[i], ys[i]); });
    for (int i = 0; i < COUNT; i++) {
        double error = error_in_units(results[i], exact(xs[i], ys[i]));
        if (!(error <= bound + 0.5)) {
            printf("%s in %zu bytes at %a, %a: %a is %g units off\n", name, sizeof(Real), xs[i],
                   ys[i], results[i], error);
            failures++;
            break;
        }
    }
}

#define CHECK_AS(call, exact, floats, doubles, least, most, edges)                                 \
    {                                                                                              \
        auto function = [] __device__(auto x, auto y) { return call; };                            \
        auto model = [](long double x, long double y) -> long double { return exact; };            \
        check<float>(#call, floats, least, most, edges, function, model);                          \
        check<double>(#call, doubles, least, most, edges, function, model);                        \
    }
#define CHECK(name, floats, doubles, least, most)                                                  \
    CHECK_AS(name(x), name##l(x), floats, doubles, least, most, true)
#define CHECK_TWO(name, floats, doubles, least, most)                                              \
    CHECK_AS(name(x, y), name##l(x, y), floats, doubles, least, most, true)

/* By bisection, so that it needs nothing but the function itself. */
template <class Rising> static long double inverse(Rising function, long double y)
{
    long double low = -30, high = 30;
    for (int i = 0; i < 150; i++)
        (function((low + high) / 2) < y ? low : high) = (low + high) / 2;
    return low;
}

static long double normal(long double x)
{
    return erfcl(-x / sqrtl(2)) / 2;
}

/* The bounds are those of the programming guide's appendix. */
int main()
{
    CHECK(sqrt, 0, 0, 0, 1e30);
    CHECK(cbrt, 1, 1, -1e9, 1e9);
    CHECK(exp, 2, 1, -110, 90);
    CHECK(exp2, 2, 1, -150, 130);
    CHECK(exp10, 2, 1, -45, 39);
    CHECK(expm1, 1, 1, -20, 20);
    CHECK(log, 1, 1, 0, 100);
    CHECK(log2, 1, 1, 0, 100);
    CHECK(log10, 2, 1, 0, 100);
    CHECK(log1p, 1, 1, -1, 10);
    CHECK(sin, 2, 2, -1e6, 1e6);
    CHECK(cos, 2, 2, -1e6, 1e6);
    CHECK(tan, 4, 2, -1e6, 1e6);
    CHECK(asin, 2, 2, -1, 1);
    CHECK(acos, 2, 2, -1, 1);
    CHECK(atan, 2, 2, -100, 100);
    CHECK(sinh, 3, 2, -90, 90);
    CHECK(cosh, 2, 1, -90, 90);
    CHECK(tanh, 2, 1, -20, 20);
    CHECK(asinh, 3, 3, -100, 100);
    CHECK(acosh, 4, 3, 1, 100);
    CHECK(atanh, 3, 2, -1, 1);
    CHECK(erf, 2, 2, -6, 6);
    CHECK(erfc, 4, 5, -6, 10);
    CHECK(tgamma, 5, 10, -30, 36);
    CHECK(lgamma, 6, 4, 0, 100);
    CHECK(logb, 0, 0, -1e9, 1e9);
    CHECK(round, 0, 0, -9, 9);
    CHECK(nearbyint, 0, 0, -9, 9);
    CHECK_TWO(pow, 4, 2, 0, 100);
    CHECK_TWO(atan2, 3, 2, -9, 9);
    CHECK_TWO(hypot, 3, 2, -1e3, 1e3);
    CHECK_TWO(fmod, 0, 0, -1e6, 1e6);
    CHECK_TWO(remainder, 0, 0, -1e6, 1e6);
    CHECK_TWO(fdim, 0, 0, -9, 9);
    CHECK_AS(rsqrt(x), 1 / sqrtl(x), 2, 1, 0, 1e9, true);
    CHECK_AS(rcbrt(x), 1 / cbrtl(x), 1, 1, -1e9, 1e9, true);
    CHECK_AS(sinpi(x), sinl(M_PIl * x), 1, 2, -0.9, 0.9, false);
    CHECK_AS(pow(x, 5), powl(x, 5), 4, 2, -9, 9, true);
    CHECK_AS(normcdf(x), normal(x), 5, 5, -12, 6, true);
    CHECK_AS(erfcx(x), expl(x * x) * erfcl(x), 4, 4, -5, 32, false);
    CHECK_AS(erfinv(x), inverse(erfl, x), 2, 5, -1, 1, false);
    CHECK_AS(erfcinv(x), -inverse([](long double t) { return erfcl(-t); }, x), 4, 6, 0, 0.9, false);
    CHECK_AS(normcdfinv(x), inverse(normal, x), 5, 8, 0, 0.4, false);
    return failures;
}
