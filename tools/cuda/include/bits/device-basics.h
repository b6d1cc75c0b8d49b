/* What every kernel has: its coordinates, a little of the C library, and loads with hints. */
#pragma once

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

extern "C" {

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;

__device__ int printf(const char *format, ...);
__device__ void *malloc(size_t size) __attribute__((nothrow, malloc));
__device__ void free(void *block) __attribute__((nothrow));

__device__ void __rvsimt_assert_fail(const char *expression, const char *file, unsigned line)
    __attribute__((noreturn));
__device__ void __rvsimt_yield();
__device__ bool __rvsimt_is_shared(const void *address);
__device__ size_t __ptx_cvta_to_shared_u64(const void *address);
__device__ void *__ptx_cvta_shared_u64(unsigned offset);

/* The C library's assert calls this. */
__RVSIMT_DEVICE void __assert_fail(const char *expression, const char *file, unsigned line,
                                   const char *)
{
    __rvsimt_assert_fail(expression, file, line);
}
}

__device__ const int warpSize = 32;

#include <new> /* clang's, with new and delete for the device */

/* __RVSIMT_DEFINE(int, twice, (int x), 2 * x) */
#define __RVSIMT_DEFINE(type, name, parameters, ...)                                               \
    __RVSIMT_DEVICE type name parameters                                                           \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

namespace __rvsimt
{

/* Keeps a parameter out of the deduction of a template's arguments. */
template <class Given> struct same {
    typedef Given type;
};

} // namespace __rvsimt

__RVSIMT_DEFINE(void, __nanosleep, (unsigned), __rvsimt_yield())
__RVSIMT_DEFINE(unsigned, __isShared, (const void *address), __rvsimt_is_shared(address))
__RVSIMT_DEFINE(size_t, __cvta_generic_to_shared, (const void *address),
                __ptx_cvta_to_shared_u64(address))
__RVSIMT_DEFINE(void *, __cvta_shared_to_generic, (size_t offset), __ptx_cvta_shared_u64(offset))
__RVSIMT_DEFINE(size_t, __cvta_generic_to_global, (const void *address), (size_t)address)

/* There is one level of memory, so a hint for the caches changes nothing. */
#define __RVSIMT_LOAD(name)                                                                        \
    template <class Item> __RVSIMT_DEFINE(Item, name, (const Item *place), *place)
#define __RVSIMT_STORE(name)                                                                       \
    template <class Item>                                                                          \
    __RVSIMT_DEFINE(void, name, (Item * place, typename __rvsimt::same<Item>::type value),         \
                    (void)(*place = value))

__RVSIMT_LOAD(__ldg)
__RVSIMT_LOAD(__ldca)
__RVSIMT_LOAD(__ldcs)
__RVSIMT_LOAD(__ldlu)
__RVSIMT_STORE(__stwb)
__RVSIMT_STORE(__stcg)
__RVSIMT_STORE(__stcs)
__RVSIMT_STORE(__stwt)

/* Programs poll with these two, so each must load anew. */
template <class Item> __RVSIMT_DEVICE Item __ldcg(const Item *place)
{
    __asm__ volatile("" : : : "memory");
    return *place;
}

template <class Item> __RVSIMT_DEFINE(Item, __ldcv, (const Item *place), __ldcg(place))

#undef __RVSIMT_LOAD
#undef __RVSIMT_STORE
