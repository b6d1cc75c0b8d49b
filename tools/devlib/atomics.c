/* The atomic operations that the compiler has no single instruction for. All are relaxed. */
#include "tools/devlib/devlib.h"

#define FLOAT_ADD(type, bits, funct7)                                                              \
    PRIMITIVE type __rvsimt_atomic_add_##type(type *place, type value)                             \
    {                                                                                              \
        bits old;                                                                                  \
        __asm__ volatile(SIMT(funct7, "%0, %1, %2")                                                \
                         : "=r"(old)                                                               \
                         : "r"(place), "r"(BITS_AS(bits, value))                                   \
                         : "memory");                                                              \
        return BITS_AS(type, old);                                                                 \
    }

FLOAT_ADD(f32, u32, 0x58)
FLOAT_ADD(f64, u64, 0x5c)

/* Counting without a bound is plain addition, which takes no loop. */
#define COUNT(name, step, next)                                                                    \
    PRIMITIVE u32 __rvsimt_atomic_##name(u32 *place, u32 limit)                                    \
    {                                                                                              \
        if (limit == UINT32_MAX)                                                                   \
            return __atomic_fetch_add(place, step, __ATOMIC_RELAXED);                              \
        u32 old = __atomic_fetch_add(place, 0, __ATOMIC_RELAXED);                                  \
        while (!__atomic_compare_exchange_n(place, &old, next, true, __ATOMIC_RELAXED,             \
                                            __ATOMIC_RELAXED))                                     \
            continue;                                                                              \
        return old;                                                                                \
    }

COUNT(increment, 1, old >= limit ? 0 : old + 1)
COUNT(decrement, UINT32_MAX, old == 0 || old > limit ? limit : old - 1)
