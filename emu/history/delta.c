#include "emu/history/delta.h"

/* Roughly the bytes that malloc and GArray add to each piece and to each delta. */
enum { OVERHEAD = 64 };

static DeltaPiece *piece_at(const Delta *delta, guint index)
{
    return &g_array_index(delta, DeltaPiece, index);
}

static void add_copy(Delta *delta, uint8_t *place, const uint8_t *bytes)
{
    g_array_append_vals(delta, &(DeltaPiece){place, g_memdup2(bytes, PIECE_SIZE)}, 1);
}

Delta *delta_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(DeltaPiece));
}

Delta *delta_copy(const Delta *delta)
{
    Delta *copy = delta_new();
    for (guint i = 0; i < delta->len; i++)
        add_copy(copy, piece_at(delta, i)->place, piece_at(delta, i)->bytes);
    return copy;
}

void delta_free(Delta *delta)
{
    for (guint i = 0; i < delta->len; i++)
        g_free(piece_at(delta, i)->bytes);
    g_array_unref(delta);
}

void delta_add_differences(Delta *delta, uint8_t *place, const uint8_t *other, size_t size)
{
    for (size_t offset = 0; offset < size; offset += PIECE_SIZE) {
        if (memcmp(place + offset, other + offset, PIECE_SIZE) != 0)
            add_copy(delta, place + offset, other + offset);
    }
}

void delta_apply(Delta *delta)
{
    for (guint i = 0; i < delta->len; i++) {
        const DeltaPiece *piece = piece_at(delta, i);
        uint8_t held[PIECE_SIZE];
        memcpy(held, piece->place, PIECE_SIZE);
        memcpy(piece->place, piece->bytes, PIECE_SIZE);
        memcpy(piece->bytes, held, PIECE_SIZE);
    }
}

static uintptr_t place_or_end(const Delta *delta, guint index)
{
    return index < delta->len ? (uintptr_t)piece_at(delta, index)->place : UINTPTR_MAX;
}

Delta *delta_join(Delta *near, Delta *far)
{
    Delta *joined = delta_new();
    for (guint n = 0, f = 0; n < near->len || f < far->len;) {
        uintptr_t near_place = place_or_end(near, n), far_place = place_or_end(far, f);
        if (near_place == far_place)
            g_free(piece_at(near, n++)->bytes);
        else
            g_array_append_vals(
                joined, near_place < far_place ? piece_at(near, n++) : piece_at(far, f++), 1);
    }
    g_array_unref(near);
    g_array_unref(far);
    return joined;
}

size_t delta_size(const Delta *delta)
{
    return (size_t)delta->len * (PIECE_SIZE + OVERHEAD) + OVERHEAD;
}
