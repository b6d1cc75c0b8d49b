/* The gamma functions that touch global variables in picolibc. */
#include "runtime.h"

#include <math.h>

/* signgam is one for the program, as in glibc, so a kernel that wants the sign calls lgamma_r. The
 * store is atomic so that threads that want only the logarithm do not race. */
#define LOG_GAMMA(type, name, reentrant)                                                           \
    REPLACEABLE type name(type x)                                                                  \
    {                                                                                              \
        int sign = 1;                                                                              \
        type result = reentrant(x, &sign);                                                         \
                                                                                                   \
        __atomic_store_n(&signgam, sign, __ATOMIC_RELAXED);                                        \
        return result;                                                                             \
    }

LOG_GAMMA(float, lgammaf, lgammaf_r)
LOG_GAMMA(double, lgamma, lgamma_r)
LOG_GAMMA(long double, lgammal, lgammal_r)
LOG_GAMMA(float, gammaf, lgammaf_r)
LOG_GAMMA(double, gamma, lgamma_r)
LOG_GAMMA(long double, gammal, lgammal_r)

/* picolibc 1.8 passes the result through a global variable, where threads get each other's. */
REPLACEABLE long double tgammal(long double x)
{
    int sign = 1;

    if (x == 0)
        return 1 / x;
    if (x < 0 && floorl(x) == x)
        return sqrtl(x); /* NaN, with the invalid flag raised */

    long double magnitude = expl(lgammal_r(x, &sign));
    return sign * magnitude;
}
