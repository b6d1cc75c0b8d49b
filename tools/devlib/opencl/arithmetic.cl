/* Arithmetic that libclc lacks, or that the device library does faster. */
#include "tools/devlib/opencl/builtins.h"

#define INTEGER_FUNCTIONS(type)                                                                    \
    DEFINE(type, mad_hi, (type a, type b, type c), mul_hi(a, b) + c)                               \
    DEFINE(type, ctz, (type x), popcount((type)(~x & (x - (type)1))))

EACH_INTEGER_TYPE(INTEGER_FUNCTIONS)

#define SMOOTHSTEP(type)                                                                           \
    BUILT_IN type smoothstep(double low, double high, type x)                                      \
    {                                                                                              \
        type t = clamp((x - low) / (high - low), 0.0, 1.0);                                        \
        return t * t * (3 - 2 * t);                                                                \
    }

EACH_VECTOR(SMOOTHSTEP, double)

#define FOR_VECTORS(name)                                                                          \
    DEFINE(float2, name, (float2 x), (float2)(name(x.x), name(x.y)))                               \
    DEFINE(float3, name, (float3 x), (float3)(name(x.xy), name(x.z)))                              \
    DEFINE(float4, name, (float4 x), (float4)(name(x.lo), name(x.hi)))                             \
    DEFINE(float8, name, (float8 x), (float8)(name(x.lo), name(x.hi)))                             \
    DEFINE(float16, name, (float16 x), (float16)(name(x.lo), name(x.hi)))

#define FROM_DEVICE_LIBRARY(name)                                                                  \
    float __nv_##name##f(float x);                                                                 \
    DEFINE(float, name, (float x), __nv_##name##f(x))                                              \
    DEFINE(float, native_##name, (float x), name(x))                                               \
    FOR_VECTORS(name)                                                                              \
    FOR_VECTORS(native_##name)

FROM_DEVICE_LIBRARY(exp)
FROM_DEVICE_LIBRARY(exp2)
FROM_DEVICE_LIBRARY(exp10)
