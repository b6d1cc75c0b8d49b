/* The difference between two states of the host's memory. It holds the side that memory does not,
 * and applying it swaps the two, so one delta leads both backwards and forwards. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { PIECE_SIZE = 1024 };

typedef struct {
    uint8_t *place, *bytes;
} Piece;

/* Of Piece, by place. */
typedef GArray Delta;

Delta *delta_new(void);
Delta *delta_copy(const Delta *delta);
void delta_free(Delta *delta);

/* Adds the pieces in which `other` differs from `place`, which lies above all that it has. */
void delta_add_differences(Delta *delta, uint8_t *place, const uint8_t *other, size_t size);

void delta_apply(Delta *delta);

/* Uses up both, for one that leads where `near` and then `far` would. */
Delta *delta_join(Delta *near, Delta *far);

/* The host memory that it takes. */
size_t delta_size(const Delta *delta);
