/* AVX2's part of lanes.h. */
#pragma once

#include <immintrin.h>

typedef __m256i Vector;

/* The lanes of one vector of a row, each as the sign bit of a 4- or 8-byte unit. */
ALWAYS_INLINE Vector vector_mask(LaneMask lanes, size_t index, unsigned unit)
{
    if (unit == 8) {
        Vector shifts = _mm256_setr_epi64x(3, 2, 1, 0);
        Vector top =
            _mm256_sllv_epi64(_mm256_set1_epi64x((int64_t)(lanes >> index / 8 * 32)), shifts);
        return _mm256_slli_epi64(top, 60 - 4 * (int)(index % 8));
    }
    Vector shifts = _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0);
    Vector top = _mm256_sllv_epi32(_mm256_set1_epi32((int32_t)(lanes >> index / 4 * 32)), shifts);
    return _mm256_slli_epi32(top, 24 - 8 * (int)(index % 4));
}

/* In assembly, because gcc 12 puts a needless comparison before the intrinsic. */
ALWAYS_INLINE Vector vector_blend(Vector old, Vector new, LaneMask lanes, size_t index,
                                  unsigned unit)
{
    Vector mask = vector_mask(lanes, index, unit), result;
    if (unit == 8)
        __asm__("vblendvpd %3, %2, %1, %0" : "=x"(result) : "x"(old), "xm"(new), "x"(mask));
    else
        __asm__("vblendvps %3, %2, %1, %0" : "=x"(result) : "x"(old), "xm"(new), "x"(mask));
    return result;
}

ALWAYS_INLINE LaneMask vector_signs(const Vector *vectors, size_t count, unsigned unit)
{
    LaneMask signs = 0;
    UNROLL_ROW for (size_t index = 0; index < count; index++)
    {
        Vector vector = vectors[index];
        LaneMask own = (unsigned)(unit == 8 ? _mm256_movemask_pd((__m256d)vector)
                                            : _mm256_movemask_ps((__m256)vector));
        signs |= own << index * (sizeof(Vector) / unit);
    }
    return signs;
}

ALWAYS_INLINE void vector_unit_release(void)
{
    _mm256_zeroupper();
}
