/* The part of lanes.h for any little-endian host, in the compiler's generic vectors. */
#pragma once

typedef int32_t Vector __attribute__((vector_size(16)));

ALWAYS_INLINE Vector vector_blend(Vector old, Vector new, LaneMask lanes, size_t index,
                                  unsigned unit)
{
    Vector bits = unit == 8 ? (Vector){1, 1, 2, 2} : (Vector){1, 2, 4, 8};
    Vector mask = ((int32_t)(lanes >> index * (sizeof(Vector) / unit)) & bits) == bits;
    return (new &mask) | (old & ~mask);
}

/* Reading a vector's elements is slow, so the bits of 32 lanes are first collected in one vector.
 */
ALWAYS_INLINE LaneMask vector_signs(const Vector *vectors, size_t count, unsigned unit)
{
    typedef uint32_t Bits __attribute__((vector_size(sizeof(Vector))));
    size_t per_vector = sizeof(Vector) / unit, per_word = 32 / per_vector;
    LaneMask signs = 0;
    _Pragma("GCC unroll 2") for (size_t first = 0; first < count; first += per_word)
    {
        Bits bits = unit == 8 ? (Bits){0, 1, 0, 2} : (Bits){1, 2, 4, 8}, all = {0};
        UNROLL_ROW for (size_t index = first; index < MIN(count, first + per_word); index++)
        {
            all |= (Bits)(vectors[index] >> 31) & bits;
            bits <<= per_vector;
        }
        signs |= (LaneMask)(all[0] | all[1] | all[2] | all[3]) << first * per_vector;
    }
    return signs;
}

ALWAYS_INLINE void vector_unit_release(void)
{
}
