/* A 16-bit float type, its pair, and their functions. It is included once for each format, with
 * __RVSIMT_NAME as the functions spell it, the type __RVSIMT_ONE, and __RVSIMT_FRACTION. */
#include <vector_functions.h>

#define __RVSIMT_JOIN_NOW(a, b, c) a##b##c
#define __RVSIMT_JOIN(a, b, c) __RVSIMT_JOIN_NOW(a, b, c)
#define __RVSIMT_TWO __RVSIMT_JOIN(__RVSIMT_ONE, 2, )
#define __RVSIMT_ONE_RAW __RVSIMT_JOIN(__RVSIMT_ONE, _raw, )
#define __RVSIMT_TWO_RAW __RVSIMT_JOIN(__RVSIMT_ONE, 2_raw, )

typedef struct {
    unsigned short x;
} __RVSIMT_ONE_RAW;

typedef struct __align__(4)
{
    unsigned short x, y;
}
__RVSIMT_TWO_RAW;

#ifdef __cplusplus
#include "float16-rounding.h"

#include "float16-exact.h"

// clang-format off
#define __RVSIMT_FROM_NUMBER(type)                                                                 \
    __RVSIMT_MEMBER __RVSIMT_ONE(type value)                                                       \
        : __x(__rvsimt_narrow(__rvsimt_exact(value), __RVSIMT_FRACTION, __RVSIMT_rn)) {}

struct __RVSIMT_ONE {
    unsigned short __x;

    __RVSIMT_ONE() = default;
    __RVSIMT_MEMBER constexpr __RVSIMT_ONE(const __RVSIMT_ONE_RAW &raw) : __x(raw.x) {}
    __RVSIMT_FROM_NUMBER(float) __RVSIMT_FROM_NUMBER(double) __RVSIMT_FROM_NUMBER(int)
    __RVSIMT_FROM_NUMBER(unsigned) __RVSIMT_FROM_NUMBER(long) __RVSIMT_FROM_NUMBER(unsigned long)
    __RVSIMT_FROM_NUMBER(long long) __RVSIMT_FROM_NUMBER(unsigned long long)
    __RVSIMT_MEMBER operator float() const volatile { return __rvsimt_widen(__x, __RVSIMT_FRACTION); }
    __RVSIMT_MEMBER operator float() const { return __rvsimt_widen(__x, __RVSIMT_FRACTION); }
    __RVSIMT_MEMBER operator __RVSIMT_ONE_RAW() const { return {__x}; }
};

struct __align__(4) __RVSIMT_TWO {
    __RVSIMT_ONE x, y;

    __RVSIMT_TWO() = default;
    __RVSIMT_MEMBER constexpr __RVSIMT_TWO(const __RVSIMT_ONE &low, const __RVSIMT_ONE &high) : x(low), y(high) {}
    __RVSIMT_MEMBER __RVSIMT_TWO(const __RVSIMT_TWO_RAW &raw) : x(__RVSIMT_ONE_RAW{raw.x}), y(__RVSIMT_ONE_RAW{raw.y}) {}
    __RVSIMT_MEMBER operator __RVSIMT_TWO_RAW() const { return {x.__x, y.__x}; }
};

#define __RVSIMT_FUNCTION(type, name, parameters, ...)                                             \
    __RVSIMT_BOTH type name parameters { return __VA_ARGS__; }
// clang-format on

/* The format's name between a prefix and a suffix. */
#define __RVSIMT_CALLED(prefix, suffix) __RVSIMT_JOIN(prefix, __RVSIMT_NAME, suffix)

#include "float16-conversions.h"

#include "float16-arithmetic.h"

#undef __RVSIMT_FROM_NUMBER
#endif

#undef __RVSIMT_NAME
#undef __RVSIMT_ONE
#undef __RVSIMT_FRACTION
