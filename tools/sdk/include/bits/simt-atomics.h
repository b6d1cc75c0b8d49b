/* Keeps relaxed atomic stores recognisable.
 *
 * gcc 12 makes an amoswap of such a store. Later versions make a plain store, which --check cannot
 * tell from any other and would report as a race. <stdatomic.h> is built on these two built-ins. */
#ifndef _SIMT_H
#error "include <simt.h> instead"
#endif

#if __GNUC__ >= 13 && defined(__riscv_atomic)

#define __SIMT_IS_RELAXED_WORD(object, order)                                                      \
    (__builtin_constant_p(order) && (order) == __ATOMIC_RELAXED &&                                 \
     (sizeof *(object) == 4 || sizeof *(object) == sizeof(long)))

#define __SIMT_SWAP_IN(object, source)                                                             \
    __extension__({                                                                                \
        long __word = 0;                                                                           \
        __builtin_memcpy(&__word, (const void *)(source),                                          \
                         sizeof *(object) == 4 ? 4 : sizeof __word);                               \
        __asm__ __volatile__(".insn r 0x2f, %2, 0x04, x0, %0, %1" /* amoswap.w or .d */            \
                             :                                                                     \
                             : "r"(object), "r"(__word), "i"(sizeof *(object) == 4 ? 2 : 3)        \
                             : "memory");                                                          \
    })

#define __atomic_store(object, source, order)                                                      \
    (__SIMT_IS_RELAXED_WORD(object, order) ? __SIMT_SWAP_IN(object, source)                        \
                                           : __atomic_store(object, source, order))

#define __atomic_store_n(object, value, order)                                                     \
    __extension__({                                                                                \
        __typeof__(__atomic_load_n(object, __ATOMIC_RELAXED)) __stored = (value);                  \
        __atomic_store(object, &__stored, order);                                                  \
    })

#endif
