/* int2, float4 and the like, and dim3. */
#pragma once
#define __VECTOR_TYPES_H__

#include "host_defines.h"

// clang-format off
#define __RVSIMT_EACH_VECTOR(X)                                                                    \
    X(char, signed char) X(uchar, unsigned char) X(short, short) X(ushort, unsigned short)         \
    X(int, int) X(uint, unsigned) X(long, long) X(ulong, unsigned long) X(longlong, long long)     \
    X(ulonglong, unsigned long long) X(float, float) X(double, double)

#define __RVSIMT_VECTOR_TYPES(name, element)                                                       \
    typedef struct name##1 { element x; } name##1;                                                 \
    typedef struct __align__(2 * sizeof(element)) name##2 { element x, y; } name##2;               \
    typedef struct name##3 { element x, y, z; } name##3;                                           \
    typedef struct __align__(sizeof(element) < 4 ? 4 * sizeof(element) : 16) name##4 {             \
        element x, y, z, w;                                                                        \
    } name##4;
// clang-format on

__RVSIMT_EACH_VECTOR(__RVSIMT_VECTOR_TYPES)

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    __RVSIMT_MEMBER constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth)
    {
    }
    __RVSIMT_MEMBER constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z)
    {
    }
    __RVSIMT_MEMBER constexpr operator uint3() const
    {
        return uint3{x, y, z};
    }
#endif
} dim3;
