/* The atomic operations that gcc leaves to a library.
 *
 * An object that fits in a register is changed by an LR/SC loop on the word around it. Lanes that
 * race there finish in lockstep, since one of them wins every round. Any other object is changed
 * under a lock. Every operation is sequentially consistent, whatever order was asked for. */
#include "lock.h"
#include "runtime.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" /* the memory orders */

/* Defines __atomic_NAME, which C code cannot spell: the compiler has a built-in of that name. */
#define HELPER(result, name, ...)                                                                  \
    result atomic_##name(__VA_ARGS__) __asm__("__atomic_" #name);                                  \
    REPLACEABLE result atomic_##name(__VA_ARGS__)

/* ---- Objects that fit in a register ---- */

typedef unsigned long Word;

typedef struct {
    void *word; /* of 32 bits, unless the object has 64 */
    bool is_64_bit;
    unsigned shift; /* of the object within the word */
    Word mask;      /* of its bits there */
} Field;

static inline bool fits_in_register(const void *object, size_t size)
{
    return size <= sizeof(Word) && (size & (size - 1)) == 0 &&
           ((uintptr_t)object & (size - 1)) == 0;
}

static inline Field field_of(void *object, size_t size)
{
    unsigned offset = (uintptr_t)object % sizeof(uint32_t);

    return (Field){
        .word = (char *)object - offset,
        .is_64_bit = size == sizeof(uint64_t),
        .shift = 8 * offset,
        .mask = ~(Word)0 >> 8 * (sizeof(Word) - size) << 8 * offset,
    };
}

static inline Word field_value(Field field, Word word)
{
    return (word & field.mask) >> field.shift;
}

static inline Word load_reserved(Field field)
{
    Word word;

    if (sizeof(Word) == 8 && field.is_64_bit)
        __asm__ volatile("lr.d.aqrl %0, (%1)" : "=r"(word) : "r"(field.word) : "memory");
    else
        __asm__ volatile("lr.w.aqrl %0, (%1)" : "=r"(word) : "r"(field.word) : "memory");
    return word;
}

/* Stores `word`, with `value` in the object's place, if nobody has written since load_reserved. */
static inline bool store_conditional(Field field, Word word, Word value)
{
    Word failed;

    word = (word & ~field.mask) | (value << field.shift & field.mask);
    if (sizeof(Word) == 8 && field.is_64_bit)
        __asm__ volatile("sc.d.rl %0, %1, (%2)"
                         : "=r"(failed)
                         : "r"(word), "r"(field.word)
                         : "memory");
    else
        __asm__ volatile("sc.w.rl %0, %1, (%2)"
                         : "=r"(failed)
                         : "r"(word), "r"(field.word)
                         : "memory");
    return !failed;
}

static inline bool field_compare_exchange(Field field, Word *expected, Word desired)
{
    Word word;

    do {
        word = load_reserved(field);
        if (field_value(field, word) != *expected) {
            *expected = field_value(field, word);
            return false;
        }
    } while (!store_conditional(field, word, desired));
    return true;
}

/* ---- Other objects ---- */

static Lock *lock_for(const void *object)
{
    static Lock locks[64] STATIC_LOCK;

    return &locks[(uintptr_t)object / sizeof(uint64_t) % (sizeof locks / sizeof *locks)];
}

static bool locked_compare_exchange(size_t size, void *object, void *expected, const void *desired)
{
    __simt_lock(lock_for(object));
    bool equal = memcmp(object, expected, size) == 0;
    if (equal)
        memcpy(object, desired, size);
    else
        memcpy(expected, object, size);
    __simt_unlock(lock_for(object));
    return equal;
}

/* ---- The forms that take a size, for structures ---- */

HELPER(bool, is_lock_free, size_t size, const void *object)
{
    return fits_in_register(object, size);
}

HELPER(bool, compare_exchange, size_t size, void *object, void *expected, void *desired,
       int success_order, int failure_order)
{
    Word seen = 0, wanted = 0;

    if (!fits_in_register(object, size))
        return locked_compare_exchange(size, object, expected, desired);

    memcpy(&seen, expected, size);
    memcpy(&wanted, desired, size);
    if (field_compare_exchange(field_of(object, size), &seen, wanted))
        return true;
    memcpy(expected, &seen, size);
    return false;
}

HELPER(void, load, size_t size, void *object, void *result, int order)
{
    if (fits_in_register(object, size)) {
        Field field = field_of(object, size);
        Word value = field_value(field, load_reserved(field));

        memcpy(result, &value, size);
    } else {
        __simt_lock(lock_for(object));
        memcpy(result, object, size);
        __simt_unlock(lock_for(object));
    }
}

HELPER(void, exchange, size_t size, void *object, void *value, void *result, int order)
{
    char old[size]; /* `result` may be `value` */

    atomic_load(size, object, old, order);
    while (!atomic_compare_exchange(size, object, old, value, order, order))
        continue;
    memcpy(result, old, size);
}

HELPER(void, store, size_t size, void *object, void *value, int order)
{
    char old[size];

    atomic_exchange(size, object, value, old, order);
}

/* ---- The forms for integers, whose size is in their name ---- */

/* Stores `update`, an expression of `old` and `operand`, and returns the old value. */
#define READ_MODIFY_WRITE(type, name, update)                                                      \
    HELPER(type, name, type *object, type operand, int order)                                      \
    {                                                                                              \
        type old;                                                                                  \
        if (sizeof old <= sizeof(Word)) {                                                          \
            Field field = field_of(object, sizeof old);                                            \
            Word word;                                                                             \
            do {                                                                                   \
                word = load_reserved(field);                                                       \
                old = field_value(field, word);                                                    \
            } while (!store_conditional(field, word, update));                                     \
        } else {                                                                                   \
            __simt_lock(lock_for(object));                                                         \
            old = *object;                                                                         \
            *object = update;                                                                      \
            __simt_unlock(lock_for(object));                                                       \
        }                                                                                          \
        return old;                                                                                \
    }

#define INTEGER_HELPERS(type, size)                                                                \
    READ_MODIFY_WRITE(type, exchange_##size, operand)                                              \
    READ_MODIFY_WRITE(type, fetch_add_##size, (old + operand))                                     \
    READ_MODIFY_WRITE(type, fetch_sub_##size, (old - operand))                                     \
    READ_MODIFY_WRITE(type, fetch_and_##size, (old & operand))                                     \
    READ_MODIFY_WRITE(type, fetch_or_##size, (old | operand))                                      \
    READ_MODIFY_WRITE(type, fetch_xor_##size, (old ^ operand))                                     \
    READ_MODIFY_WRITE(type, fetch_nand_##size, ~(old & operand))                                   \
                                                                                                   \
    HELPER(type, load_##size, type *object, int order)                                             \
    {                                                                                              \
        type value;                                                                                \
        atomic_load(size, object, &value, order);                                                  \
        return value;                                                                              \
    }                                                                                              \
                                                                                                   \
    HELPER(void, store_##size, type *object, type value, int order)                                \
    {                                                                                              \
        atomic_exchange_##size(object, value, order);                                              \
    }                                                                                              \
                                                                                                   \
    HELPER(bool, compare_exchange_##size, type *object, type *expected, type desired,              \
           int success_order, int failure_order)                                                   \
    {                                                                                              \
        return atomic_compare_exchange(size, object, expected, &desired, success_order,            \
                                       failure_order);                                             \
    }

/* A program built without the A extension calls for every size. */
INTEGER_HELPERS(uint8_t, 1)
INTEGER_HELPERS(uint16_t, 2)
INTEGER_HELPERS(uint32_t, 4)
INTEGER_HELPERS(uint64_t, 8)
#if __riscv_xlen == 64
INTEGER_HELPERS(unsigned __int128, 16)
#endif
