/* Gathers an image's records, which come in any order, into pieces that do not overlap. */
#pragma once

#include "emu/loader/image.h"

typedef struct Layout Layout;

Layout *layout_new(void);
void layout_free(Layout *layout);

/* The bytes replace any that came earlier. They must not wrap round the end of the addresses. */
void layout_add(Layout *layout, GuestAddr address, const void *bytes, size_t size);

/* An array of ImagePiece, by address. NULL if the records are too far scattered. */
GArray *layout_pieces(const Layout *layout);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)
