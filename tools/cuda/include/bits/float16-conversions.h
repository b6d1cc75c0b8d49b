/* Conversions of a 16-bit float, and the making and parting of pairs. See float16.h. */

#define __RVSIMT_NARROW(value, mode)                                                               \
    __RVSIMT_ONE_RAW                                                                               \
    {                                                                                              \
        __rvsimt_narrow(__rvsimt_exact(value), __RVSIMT_FRACTION, __RVSIMT_##mode)                 \
    }

#define __RVSIMT_INTEGER_IN_MODE(name, type, mode)                                                 \
    __RVSIMT_FUNCTION(__RVSIMT_ONE, __RVSIMT_CALLED(__##name##2, _##mode), (type a),               \
                      __RVSIMT_NARROW(a, mode))                                                    \
    __RVSIMT_FUNCTION(type, __RVSIMT_CALLED(__, 2##name##_##mode), (__RVSIMT_ONE a),               \
                      __rvsimt_to_integer<type>(a, __RVSIMT_##mode))
#define __RVSIMT_IN_MODE(mode)                                                                     \
    __RVSIMT_FUNCTION(__RVSIMT_ONE, __RVSIMT_CALLED(__float2, _##mode), (float a),                 \
                      __RVSIMT_NARROW(a, mode))                                                    \
    __RVSIMT_INTEGER_IN_MODE(short, short, mode)                                                   \
    __RVSIMT_INTEGER_IN_MODE(ushort, unsigned short, mode)                                         \
    __RVSIMT_INTEGER_IN_MODE(int, int, mode)                                                       \
    __RVSIMT_INTEGER_IN_MODE(uint, unsigned, mode)                                                 \
    __RVSIMT_INTEGER_IN_MODE(ll, long long, mode)                                                  \
    __RVSIMT_INTEGER_IN_MODE(ull, unsigned long long, mode)

__RVSIMT_IN_MODE(rn)
__RVSIMT_IN_MODE(rz)
__RVSIMT_IN_MODE(rd)
__RVSIMT_IN_MODE(ru)

__RVSIMT_FUNCTION(__RVSIMT_ONE, __RVSIMT_CALLED(__float2, ), (float a), a)
__RVSIMT_FUNCTION(__RVSIMT_ONE, __RVSIMT_CALLED(__double2, ), (double a), a)
__RVSIMT_FUNCTION(float, __RVSIMT_CALLED(__, 2float), (__RVSIMT_ONE a), a)
__RVSIMT_FUNCTION(short, __RVSIMT_CALLED(__, _as_short), (__RVSIMT_ONE a), (short)a.__x)
__RVSIMT_FUNCTION(unsigned short, __RVSIMT_CALLED(__, _as_ushort), (__RVSIMT_ONE a), a.__x)
__RVSIMT_FUNCTION(__RVSIMT_ONE, __RVSIMT_CALLED(__short_as_, ), (short a),
                  __RVSIMT_ONE_RAW{(unsigned short)a})
__RVSIMT_FUNCTION(__RVSIMT_ONE, __RVSIMT_CALLED(__ushort_as_, ), (unsigned short a),
                  __RVSIMT_ONE_RAW{a})

#define __RVSIMT_PAIR(name, parameters, low, high)                                                 \
    __RVSIMT_FUNCTION(__RVSIMT_TWO, name, parameters, __RVSIMT_TWO(low, high))

__RVSIMT_PAIR(__RVSIMT_CALLED(make_, 2), (__RVSIMT_ONE a, __RVSIMT_ONE b), a, b)
__RVSIMT_PAIR(__RVSIMT_CALLED(__halves2, 2), (__RVSIMT_ONE a, __RVSIMT_ONE b), a, b)
__RVSIMT_PAIR(__RVSIMT_JOIN(__RVSIMT_CALLED(__, 2), __RVSIMT_NAME, 2), (__RVSIMT_ONE a), a, a)
__RVSIMT_PAIR(__RVSIMT_CALLED(__float2, 2_rn), (float a), a, a)
__RVSIMT_PAIR(__RVSIMT_CALLED(__floats2, 2_rn), (float a, float b), a, b)
__RVSIMT_PAIR(__RVSIMT_CALLED(__float22, 2_rn), (float2 a), a.x, a.y)
__RVSIMT_PAIR(__RVSIMT_CALLED(__low2, 2), (__RVSIMT_TWO a), a.x, a.x)
__RVSIMT_PAIR(__RVSIMT_CALLED(__high2, 2), (__RVSIMT_TWO a), a.y, a.y)
__RVSIMT_PAIR(__RVSIMT_CALLED(__lows2, 2), (__RVSIMT_TWO a, __RVSIMT_TWO b), a.x, b.x)
__RVSIMT_PAIR(__RVSIMT_CALLED(__highs2, 2), (__RVSIMT_TWO a, __RVSIMT_TWO b), a.y, b.y)
__RVSIMT_PAIR(__lowhigh2highlow, (__RVSIMT_TWO a), a.y, a.x)

__RVSIMT_FUNCTION(__RVSIMT_ONE, __RVSIMT_CALLED(__low2, ), (__RVSIMT_TWO a), a.x)
__RVSIMT_FUNCTION(__RVSIMT_ONE, __RVSIMT_CALLED(__high2, ), (__RVSIMT_TWO a), a.y)
__RVSIMT_FUNCTION(float, __low2float, (__RVSIMT_TWO a), a.x)
__RVSIMT_FUNCTION(float, __high2float, (__RVSIMT_TWO a), a.y)
__RVSIMT_FUNCTION(float2, __RVSIMT_CALLED(__, 22float2), (__RVSIMT_TWO a), make_float2(a.x, a.y))
