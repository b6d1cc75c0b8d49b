/* The difference between two states of the host's memory.
 *
 * Memory is in one of the two states, and the delta holds the other state's bytes. Applying it
 * swaps them, so the same delta leads both backwards and forwards. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { PIECE_SIZE = 1024 };

typedef struct {
    uint8_t *place, *bytes;
} DeltaPiece;

/* An array of DeltaPiece, in the order of their addresses. */
typedef GArray Delta;

Delta *delta_new(void);
Delta *delta_copy(const Delta *delta);
void delta_free(Delta *delta);

/* Adds the pieces in which `other` differs from `place`. Calls must come in the order of
 * addresses. */
void delta_add_differences(Delta *delta, uint8_t *place, const uint8_t *other, size_t size);

void delta_apply(Delta *delta);

/* Frees both, and returns one delta that has the effect of `near` followed by `far`. */
Delta *delta_join(Delta *near, Delta *far);

/* The host memory that it takes. */
size_t delta_size(const Delta *delta);
