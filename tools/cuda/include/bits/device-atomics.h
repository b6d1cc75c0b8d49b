/* Atomic functions. As in CUDA they order nothing else, and here every scope is the widest. */
#pragma once

extern "C" {
__device__ float __rvsimt_atomic_add_f32(float *place, float value);
__device__ double __rvsimt_atomic_add_f64(double *place, double value);
__device__ unsigned __rvsimt_atomic_increment(unsigned *place, unsigned limit);
__device__ unsigned __rvsimt_atomic_decrement(unsigned *place, unsigned limit);
}

#define __RVSIMT_SCOPES(type, name, parameters, ...)                                               \
    __RVSIMT_DEFINE(type, name, parameters, __VA_ARGS__)                                           \
    __RVSIMT_DEFINE(type, name##_block, parameters, __VA_ARGS__)                                   \
    __RVSIMT_DEFINE(type, name##_system, parameters, __VA_ARGS__)
#define __RVSIMT_ATOMIC(name, type, ...)                                                           \
    __RVSIMT_SCOPES(type, name, (type * place, type value), __VA_ARGS__)
#define __RVSIMT_BUILT_IN(name, type, operation)                                                   \
    __RVSIMT_ATOMIC(name, type, __atomic_##operation(place, value, __ATOMIC_RELAXED))
#define __RVSIMT_COMPARE_AND_SWAP(type)                                                            \
    __RVSIMT_SCOPES(type, atomicCAS, (type * place, type old, type value),                         \
                    (__atomic_compare_exchange_n(place, &old, value, false, __ATOMIC_RELAXED,      \
                                                 __ATOMIC_RELAXED),                                \
                     old))

#define __RVSIMT_LOGIC(type)                                                                       \
    __RVSIMT_BUILT_IN(atomicMin, type, fetch_min)                                                  \
    __RVSIMT_BUILT_IN(atomicMax, type, fetch_max)                                                  \
    __RVSIMT_BUILT_IN(atomicAnd, type, fetch_and)                                                  \
    __RVSIMT_BUILT_IN(atomicOr, type, fetch_or)                                                    \
    __RVSIMT_BUILT_IN(atomicXor, type, fetch_xor)
#define __RVSIMT_INTEGER(type)                                                                     \
    __RVSIMT_LOGIC(type)                                                                           \
    __RVSIMT_BUILT_IN(atomicAdd, type, fetch_add)                                                  \
    __RVSIMT_BUILT_IN(atomicExch, type, exchange_n)                                                \
    __RVSIMT_COMPARE_AND_SWAP(type)

/* No more overloads than CUDA has, since programs define the others themselves. */
__RVSIMT_INTEGER(int)
__RVSIMT_INTEGER(unsigned)
__RVSIMT_INTEGER(unsigned long long)
__RVSIMT_LOGIC(long long)
__RVSIMT_COMPARE_AND_SWAP(unsigned short)
__RVSIMT_BUILT_IN(atomicSub, int, fetch_sub)
__RVSIMT_BUILT_IN(atomicSub, unsigned, fetch_sub)
__RVSIMT_ATOMIC(atomicInc, unsigned, __rvsimt_atomic_increment(place, value))
__RVSIMT_ATOMIC(atomicDec, unsigned, __rvsimt_atomic_decrement(place, value))
__RVSIMT_ATOMIC(atomicAdd, float, __rvsimt_atomic_add_f32(place, value))
__RVSIMT_ATOMIC(atomicAdd, double, __rvsimt_atomic_add_f64(place, value))
__RVSIMT_ATOMIC(atomicExch, float, __int_as_float(atomicExch((int *)place, __float_as_int(value))))

#undef __RVSIMT_SCOPES
#undef __RVSIMT_ATOMIC
#undef __RVSIMT_BUILT_IN
#undef __RVSIMT_COMPARE_AND_SWAP
#undef __RVSIMT_LOGIC
#undef __RVSIMT_INTEGER
