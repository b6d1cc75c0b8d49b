/* Transposes between strips and rows. It works on squares of 16 bytes a side, since every host has
 * vectors of that size. */
#include "target-riscv-simt/engine/transpose.h"

#include <stdbool.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

enum { SIDE = 16 };

typedef uint8_t Bytes __attribute__((vector_size(SIDE)));

/* The byte of two vectors that goes to byte `i`, when their elements alternate from byte `from`. */
#define PICK(i, size, from)                                                                        \
    ((from) + (i) / (2 * (size)) * (size) + (i) % (size) + (i) / (size) % 2 * SIDE)
#define PICK_4(i, ...)                                                                             \
    PICK(i, __VA_ARGS__), PICK((i) + 1, __VA_ARGS__), PICK((i) + 2, __VA_ARGS__),                  \
        PICK((i) + 3, __VA_ARGS__)
#define ALTERNATE(a, b, ...)                                                                       \
    __builtin_shufflevector(a, b, PICK_4(0, __VA_ARGS__), PICK_4(4, __VA_ARGS__),                  \
                            PICK_4(8, __VA_ARGS__), PICK_4(12, __VA_ARGS__))
#define ALTERNATE_BY_SIZE(a, b, size, from)                                                        \
    ((size) == 1   ? ALTERNATE(a, b, 1, from)                                                      \
     : (size) == 2 ? ALTERNATE(a, b, 2, from)                                                      \
     : (size) == 4 ? ALTERNATE(a, b, 4, from)                                                      \
                   : ALTERNATE(a, b, 8, from))

/* A perfect shuffle of n vectors of n elements, done log n times, transposes them. */
ALWAYS_INLINE void transpose_square(Bytes square[SIDE], size_t size)
{
    size_t count = SIDE / size;
    UNROLLED for (size_t round = 1; round < count; round *= 2)
    {
        Bytes next[SIDE];
        UNROLLED for (size_t i = 0; i < count / 2; i++)
        {
            next[2 * i] = ALTERNATE_BY_SIZE(square[i], square[i + count / 2], size, 0);
            next[2 * i + 1] = ALTERNATE_BY_SIZE(square[i], square[i + count / 2], size, SIDE / 2);
        }
        UNROLLED for (size_t i = 0; i < count; i++) square[i] = next[i];
    }
}

/* Transposes as many lanes as one square holds. It finishes their strips before other lanes' can
 * evict them from the host's cache. */
ALWAYS_INLINE void transpose_lanes(uint8_t *rows, uint8_t *const *strips, size_t width, size_t size,
                                   bool to_rows)
{
    size_t count = SIDE / size;
    uint8_t *own[SIDE];
    memcpy(own, strips, count * sizeof *own);
    _Pragma("GCC unroll 2") for (size_t offset = 0; offset < STRIP_BYTES; offset += SIDE)
    {
        Bytes square[SIDE];
        UNROLLED for (size_t i = 0; i < count; i++) memcpy(
            &square[i], to_rows ? own[i] + offset : rows + (offset + i * size) * width, SIDE);
        transpose_square(square, size);
        UNROLLED for (size_t i = 0; i < count; i++) memcpy(
            to_rows ? rows + (offset + i * size) * width : own[i] + offset, &square[i], SIDE);
    }
}

ALWAYS_INLINE void transpose_sized(uint8_t *rows, uint8_t *const *strips, size_t width, size_t size,
                                   bool to_rows)
{
    for (size_t lane = 0; lane < width; lane += SIDE / size)
        transpose_lanes(rows + lane * size, strips + lane, width, size, to_rows);
}

ALWAYS_INLINE void transpose(uint8_t *rows, uint8_t *const *strips, size_t width, size_t size,
                             bool to_rows)
{
    if (size == 1)
        transpose_sized(rows, strips, width, 1, to_rows);
    else if (size == 2)
        transpose_sized(rows, strips, width, 2, to_rows);
    else if (size == 4)
        transpose_sized(rows, strips, width, 4, to_rows);
    else
        transpose_sized(rows, strips, width, 8, to_rows);
}

void transpose_to_rows(uint8_t *rows, uint8_t *const *strips, unsigned width, unsigned size)
{
    transpose(rows, strips, width, size, true);
}

void transpose_to_strips(uint8_t *rows, uint8_t *const *strips, unsigned width, unsigned size)
{
    transpose(rows, strips, width, size, false);
}
