/* AVX-512's part of lanes.h. */
#pragma once

#include <immintrin.h>

typedef __m512i Vector;

ALWAYS_INLINE Vector vector_blend(Vector old, Vector new, LaneMask lanes, size_t index,
                                  unsigned unit)
{
    if (unit == 8)
        return _mm512_mask_mov_epi64(old, (__mmask8)(lanes >> 8 * index), new);
    return _mm512_mask_mov_epi32(old, (__mmask16)(lanes >> 16 * index), new);
}

ALWAYS_INLINE LaneMask vector_signs(const Vector *vectors, size_t count, unsigned unit)
{
    LaneMask signs = 0;
    UNROLL_ROW for (size_t index = 0; index < count; index++)
    {
        Vector vector = vectors[index];
        LaneMask own = unit == 8 ? _mm512_movepi64_mask(vector) : _mm512_movepi32_mask(vector);
        signs |= own << index * (sizeof(Vector) / unit);
    }
    return signs;
}

ALWAYS_INLINE void vector_unit_release(void)
{
    _mm256_zeroupper();
}
