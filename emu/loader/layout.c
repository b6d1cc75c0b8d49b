#include "emu/loader/layout.h"

/* Each piece becomes an ELF segment, and a file may have only so many. So records that lie close
 * together are joined into one piece, with zeros between them, as unused RAM would hold. */
enum { MAX_PIECES = 1024, SMALL_GAP = 256, MAX_FILLING = 1 << 28 };

typedef struct {
    GuestAddr start, end;
} Extent;

struct Layout {
    GArray *runs;      /* of Extent: records that follow one another, in the file's order */
    GByteArray *bytes; /* of those runs */
};

Layout *layout_new(void)
{
    Layout *layout = g_new(Layout, 1);
    *layout = (Layout){g_array_new(FALSE, FALSE, sizeof(Extent)), g_byte_array_new()};
    return layout;
}

void layout_free(Layout *layout)
{
    g_array_unref(layout->runs);
    g_byte_array_unref(layout->bytes);
    g_free(layout);
}

static Extent *extent_at(const GArray *extents, guint index)
{
    return &g_array_index(extents, Extent, index);
}

static Extent *last_of(const GArray *extents)
{
    return extents->len ? extent_at(extents, extents->len - 1) : NULL;
}

void layout_add(Layout *layout, GuestAddr address, const void *bytes, size_t size)
{
    Extent *last = last_of(layout->runs);
    if (last && last->end == address)
        last->end += size;
    else if (size)
        g_array_append_vals(layout->runs, &(Extent){address, address + size}, 1);
    g_byte_array_append(layout->bytes, bytes, (guint)size);
}

static int compare_starts(const void *a, const void *b)
{
    const Extent *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

/* Joins sorted extents that are at most `gap` apart. Returns the bytes that lay between them. */
static uint64_t join_neighbours(GArray *extents, uint64_t gap)
{
    uint64_t filling = 0;
    guint kept = 0;
    for (guint i = 1; i < extents->len; i++) {
        Extent *last = extent_at(extents, kept), next = *extent_at(extents, i);
        uint64_t distance = next.start > last->end ? next.start - last->end : 0;
        if (distance > gap) {
            *extent_at(extents, ++kept) = next;
        } else {
            last->end = MAX(last->end, next.end);
            filling += distance;
        }
    }
    g_array_set_size(extents, MIN(extents->len, kept + 1));
    return filling;
}

static GArray *find_extents(const Layout *layout)
{
    g_autoptr(GArray) extents = g_array_copy(layout->runs);
    g_array_sort(extents, compare_starts);
    uint64_t gap = SMALL_GAP, filling = join_neighbours(extents, gap);
    while (extents->len > MAX_PIECES && gap <= MAX_FILLING)
        filling += join_neighbours(extents, gap *= 2);
    return extents->len <= MAX_PIECES && filling <= MAX_FILLING ? g_steal_pointer(&extents) : NULL;
}

static int compare_with_piece(const void *address, const void *piece)
{
    const ImagePiece *candidate = piece;
    GuestAddr wanted = *(const GuestAddr *)address;
    return wanted < candidate->address ? -1 : wanted - candidate->address >= candidate->bytes->len;
}

static void fill_pieces(const Layout *layout, GArray *pieces)
{
    const uint8_t *bytes = layout->bytes->data;
    for (guint i = 0; i < layout->runs->len; i++) {
        const Extent *run = extent_at(layout->runs, i);
        const ImagePiece *piece =
            bsearch(&run->start, pieces->data, pieces->len, sizeof *piece, compare_with_piece);
        memcpy(piece->bytes->data + (run->start - piece->address), bytes, run->end - run->start);
        bytes += run->end - run->start;
    }
}

static void piece_clear(void *piece)
{
    g_byte_array_unref(((ImagePiece *)piece)->bytes);
}

GArray *layout_pieces(const Layout *layout)
{
    g_autoptr(GArray) extents = find_extents(layout);
    if (!extents)
        return NULL;
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(ImagePiece));
    g_array_set_clear_func(pieces, piece_clear);
    for (guint i = 0; i < extents->len; i++) {
        size_t size = extent_at(extents, i)->end - extent_at(extents, i)->start;
        ImagePiece piece = {extent_at(extents, i)->start,
                            g_byte_array_new_take(g_malloc0(size), size)};
        g_array_append_val(pieces, piece);
    }
    fill_pieces(layout, pieces);
    return pieces;
}
