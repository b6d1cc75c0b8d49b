/* Copies between a strip of bytes per lane, and rows that hold one element of every strip. */
#pragma once

#include <stdint.h>

enum { STRIP_BYTES = 256 };

/* `width`, the number of strips, is a multiple of 16. An element has `size` bytes: 1, 2, 4 or 8. */
typedef void Transposition(uint8_t *rows, uint8_t *const *strips, unsigned width, unsigned size);

Transposition transpose_to_rows, transpose_to_strips;
