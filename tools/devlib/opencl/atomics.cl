/* Atomics. Those of OpenCL C 1.2 are relaxed; libclc's would order other accesses, and so hide
 * races from --check. */
#include "tools/devlib/opencl/builtins.h"

#define PLACE(space, type) volatile space type *place

#define FETCH_AND(prefix, name, space, type)                                                       \
    DEFINE(type, prefix##_##name, (PLACE(space, type), type value),                                \
           __atomic_fetch_##name(place, value, __ATOMIC_RELAXED))

#define OLD_ATOMICS(prefix, space, type)                                                           \
    FETCH_AND(prefix, add, space, type)                                                            \
    FETCH_AND(prefix, sub, space, type)                                                            \
    FETCH_AND(prefix, min, space, type)                                                            \
    FETCH_AND(prefix, max, space, type)                                                            \
    FETCH_AND(prefix, and, space, type)                                                            \
    FETCH_AND(prefix, or, space, type)                                                             \
    FETCH_AND(prefix, xor, space, type)                                                            \
    DEFINE(type, prefix##_inc, (PLACE(space, type)), prefix##_add(place, (type)1))                 \
    DEFINE(type, prefix##_dec, (PLACE(space, type)), prefix##_sub(place, (type)1))                 \
    DEFINE(type, prefix##_xchg, (PLACE(space, type), type value),                                  \
           __atomic_exchange_n(place, value, __ATOMIC_RELAXED))                                    \
    DEFINE(type, prefix##_cmpxchg, (PLACE(space, type), type old, type value),                     \
           __atomic_compare_exchange_n(place, &old, value, false, __ATOMIC_RELAXED,                \
                                       __ATOMIC_RELAXED),                                          \
           old)

/* ---- Those of OpenCL C 3.0, with the least that it asks for: the order and scope are explicit
 * ---- */

#define EXPLICIT memory_order order, memory_scope scope

#define FETCH_EXPLICIT(name, space, type)                                                          \
    DEFINE(type, atomic_fetch_##name##_explicit,                                                   \
           (PLACE(space, atomic_##type), type value, EXPLICIT),                                    \
           __opencl_atomic_fetch_##name(place, value, order, scope))

#define COMPARE_EXPLICIT(kind, space, type, other)                                                 \
    BUILT_IN bool atomic_compare_exchange_##kind##_explicit(PLACE(space, atomic_##type),           \
                                                            other type *expected, type value,      \
                                                            memory_order success, EXPLICIT)        \
    {                                                                                              \
        type seen = *expected;                                                                     \
        bool swapped =                                                                             \
            __opencl_atomic_compare_exchange_strong(place, &seen, value, success, order, scope);   \
        if (!swapped)                                                                              \
            *expected = seen;                                                                      \
        return swapped;                                                                            \
    }

#define COMPARES_EXPLICIT(kind, space, type)                                                       \
    COMPARE_EXPLICIT(kind, space, type, global)                                                    \
    COMPARE_EXPLICIT(kind, space, type, local)                                                     \
    COMPARE_EXPLICIT(kind, space, type, private)

#define ACCESSES_EXPLICIT(space, type)                                                             \
    DEFINE(void, atomic_init, (PLACE(space, atomic_##type), type value),                           \
           __opencl_atomic_init(place, value))                                                     \
    DEFINE(type, atomic_load_explicit, (PLACE(space, atomic_##type), EXPLICIT),                    \
           __opencl_atomic_load(place, order, scope))                                              \
    DEFINE(void, atomic_store_explicit, (PLACE(space, atomic_##type), type value, EXPLICIT),       \
           __opencl_atomic_store(place, value, order, scope))                                      \
    DEFINE(type, atomic_exchange_explicit, (PLACE(space, atomic_##type), type value, EXPLICIT),    \
           __opencl_atomic_exchange(place, value, order, scope))                                   \
    COMPARES_EXPLICIT(strong, space, type)                                                         \
    COMPARES_EXPLICIT(weak, space, type)

#define INTEGER_ATOMICS(space, type)                                                               \
    OLD_ATOMICS(atom, space, type)                                                                 \
    ACCESSES_EXPLICIT(space, type)                                                                 \
    FETCH_EXPLICIT(add, space, type)                                                               \
    FETCH_EXPLICIT(sub, space, type)                                                               \
    FETCH_EXPLICIT(min, space, type)                                                               \
    FETCH_EXPLICIT(max, space, type)                                                               \
    FETCH_EXPLICIT(and, space, type)                                                               \
    FETCH_EXPLICIT(or, space, type)                                                                \
    FETCH_EXPLICIT(xor, space, type)

#define ATOMICS(space)                                                                             \
    OLD_ATOMICS(atomic, space, int)                                                                \
    OLD_ATOMICS(atomic, space, uint)                                                               \
    INTEGER_ATOMICS(space, int)                                                                    \
    INTEGER_ATOMICS(space, uint)                                                                   \
    INTEGER_ATOMICS(space, long)                                                                   \
    INTEGER_ATOMICS(space, ulong)                                                                  \
    ACCESSES_EXPLICIT(space, float)                                                                \
    ACCESSES_EXPLICIT(space, double)                                                               \
    DEFINE(float, atomic_xchg, (PLACE(space, float), float value),                                 \
           as_float(atomic_xchg((volatile space int *)place, as_int(value))))                      \
    DEFINE(bool, atomic_flag_test_and_set_explicit, (PLACE(space, atomic_flag), EXPLICIT),         \
           atomic_exchange_explicit(place, 1, order, scope))                                       \
    DEFINE(void, atomic_flag_clear_explicit, (PLACE(space, atomic_flag), EXPLICIT),                \
           atomic_store_explicit(place, 0, order, scope))

ATOMICS(global)
ATOMICS(local)
