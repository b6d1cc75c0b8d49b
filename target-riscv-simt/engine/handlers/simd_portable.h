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

ALWAYS_INLINE LaneMask vector_signs(Vector vector, unsigned unit)
{
    Vector bits = (vector >> 31) & (unit == 8 ? (Vector){0, 1, 0, 2} : (Vector){1, 2, 4, 8});
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

ALWAYS_INLINE void vector_unit_release(void)
{
}
