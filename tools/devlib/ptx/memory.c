/* PTX's loads, stores, atomics and fences. Any access may be a volatile one. */
#include "tools/devlib/devlib.h"

/* A load's result fills a register of any width. */
#define ACCESS(type, result)                                                                       \
    DEFINE(result, __ptx_ld_##type, (const volatile type *place), (result)*place)                  \
    DEFINE(result, __ptx_ldu_##type, (const volatile type *place), (result)*place)                 \
    DEFINE(void, __ptx_st_##type, (volatile type * place, type value), (void)(*place = value))
#define ACCESSES(bits) ACCESS(b##bits, u64) ACCESS(u##bits, u64) ACCESS(s##bits, s64)

ACCESSES(8)
ACCESSES(16)
ACCESSES(32)
ACCESSES(64)
ACCESS(f32, f32)
ACCESS(f64, f64)

#define ATOMIC(name, type, ...)                                                                    \
    DEFINE(type, __ptx_atom_##name##_##type, (type * place, type value), __VA_ARGS__)              \
    DEFINE(void, __ptx_red_##name##_##type, (type * place, type value), (void)(__VA_ARGS__))
#define FETCH_AND(name, type)                                                                      \
    ATOMIC(name, type, __atomic_fetch_##name(place, value, __ATOMIC_RELAXED))

// clang-format off
#define ATOMICS(bits)                                                                              \
    FETCH_AND(add, u##bits) FETCH_AND(min, u##bits) FETCH_AND(max, u##bits)                        \
    FETCH_AND(add, s##bits) FETCH_AND(min, s##bits) FETCH_AND(max, s##bits)                        \
    FETCH_AND(and, b##bits) FETCH_AND(or, b##bits) FETCH_AND(xor, b##bits)                         \
    ATOMIC(exch, b##bits, __atomic_exchange_n(place, value, __ATOMIC_RELAXED))                     \
    ATOMIC(add, f##bits, __rvsimt_atomic_add_f##bits(place, value)) COMPARE_AND_SWAP(bits)
// clang-format on

#define COMPARE_AND_SWAP(bits)                                                                     \
    PRIMITIVE b##bits __ptx_atom_cas_b##bits(b##bits *place, b##bits old, b##bits value)           \
    {                                                                                              \
        __atomic_compare_exchange_n(place, &old, value, false, __ATOMIC_RELAXED,                   \
                                    __ATOMIC_RELAXED);                                             \
        return old;                                                                                \
    }

ATOMICS(32)
ATOMICS(64)
ATOMIC(inc, u32, __rvsimt_atomic_increment(place, value))
ATOMIC(dec, u32, __rvsimt_atomic_decrement(place, value))

DEFINE(void, __ptx_membar, (void), __rvsimt_fence())
DEFINE(void, __ptx_membar_gl, (void), __rvsimt_fence())
DEFINE(void, __ptx_fence, (void), __rvsimt_fence())
DEFINE(void, __ptx_fence_sc, (void), __rvsimt_fence())

/* An address in the shared state space fits a word, since it counts from the block's memory. */
DEFINE(void *, __ptx_cvta_shared_u64, (u32 offset), (char *)READ_ID(0xcf8) + offset)
DEFINE(u64, __ptx_cvta_to_shared_u64, (const void *address), (u64)address - READ_ID(0xcf8))
DEFINE(u64, __ptx_cvta_u64, (u64 address), address)
DEFINE(u64, __ptx_cvta_to_u64, (u64 address), address)
DEFINE(bool, __rvsimt_is_shared, (u64 address), address - READ_ID(0xcf8) < READ_ID(0xcf9))

/* There are no caches to fill, and an asynchronous copy is over when it returns. */
DEFINE(void, __ptx_prefetch_L1, (const void *place), (void)place)
DEFINE(void, __ptx_prefetch_L2, (const void *place), (void)place)
DEFINE(void, __ptx_cp_async_commit_group, (void), (void)0)
DEFINE(void, __ptx_cp_async_wait_group, (u32 count), (void)count)
DEFINE(void, __ptx_cp_async_wait_all, (void), (void)0)

PRIMITIVE void __ptx_cp_async(u32 *to, const u32 *from, u32 size)
{
    for (u32 i = 0; i < size / sizeof *to; i++)
        to[i] = from[i];
}
