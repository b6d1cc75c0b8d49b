/* A warp's lanes against time, as SVG: a column per instruction and a row per lane. */
#include <inttypes.h>

#include "emu/observe/report/page.h"

enum {
    MAX_PIECES = 900,
    HEIGHT = 192,
    LEAST_WIDTH = 900,
    WIDEST_COLUMN = 24,
    NARROWEST_COLUMN = 2
};

/* The first is for a whole warp. They differ in lightness too, for the colour-blind. */
static const char *const colours[] = {"#7a9cc6", "#e69f00", "#009e73", "#cc79a7",
                                      "#d55e00", "#f0e442", "#6a3d9a", "#56e0e9"};

/* Instructions of one line that the same lanes issue in a row. */
typedef struct {
    Stretch stretch;
    const char *location;
} Piece;

static GArray *cut_into_pieces(const Page *page, const GArray *stretches)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (guint i = 0; i < stretches->len && pieces->len < MAX_PIECES; i++) {
        Stretch rest = g_array_index(stretches, Stretch, i);
        for (; rest.length; rest.length--, rest.pc = profile_next_pc(page->machine, rest.pc)) {
            Piece piece = {{rest.pc, rest.lanes, rest.live, 1},
                           debuginfo_location(page->machine->debug_info, rest.pc)};
            Piece *last = pieces->len ? &g_array_index(pieces, Piece, pieces->len - 1) : NULL;
            if (last && last->stretch.lanes == rest.lanes && last->location == piece.location)
                last->stretch.length++;
            else
                g_array_append_val(pieces, piece);
        }
    }
    return pieces;
}

/* A path keeps its colour when it runs again. */
static const char *colour_of(const Stretch *stretch, GHashTable *known)
{
    if (stretch->lanes == stretch->live)
        return colours[0];
    gpointer key = GSIZE_TO_POINTER(stretch->lanes);
    if (!g_hash_table_contains(known, key))
        g_hash_table_insert(
            known, key,
            (char *)colours[1 + g_hash_table_size(known) % (G_N_ELEMENTS(colours) - 1)]);
    return g_hash_table_lookup(known, key);
}

static void draw_lanes(Page *page, uint64_t x, uint64_t length, LaneMask lanes, const char *fill)
{
    page_printf(page, "<path fill=\"%s\" d=\"", fill);
    for (LaneMask run; (run = lanes_first_run(lanes)); lanes &= ~run)
        g_string_append_printf(page->html, "M%" PRIu64 " %uh%" PRIu64 "v%uh-%" PRIu64 "z", x,
                               lanes_first(run), length, lanes_count(run), length);
    g_string_append(page->html, "\"/>");
}

static void draw_piece(Page *page, uint64_t x, const Piece *piece, const char *colour)
{
    const Stretch *stretch = &piece->stretch;
    const char *text =
        page_source_text(page, debuginfo_source_line(page->machine->debug_info, stretch->pc));
    page_printf(page, "<g><title>%.200s: %u lanes, %" PRIu64 " instructions\n%s</title>",
                piece->location, lanes_count(stretch->lanes), stretch->length,
                text ? text + strspn(text, " ") : "");
    draw_lanes(page, x, stretch->length, stretch->live, "#e9ebee");
    draw_lanes(page, x, stretch->length, stretch->lanes, colour);
    g_string_append(page->html, "</g>\n");
}

void page_write_timeline(Page *page, const WarpTimeline *timeline)
{
    const Machine *machine = page->machine;
    g_autoptr(GArray) pieces = cut_into_pieces(page, timeline->stretches);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    uint64_t length = 0;
    for (guint i = 0; i < pieces->len; i++)
        length += g_array_index(pieces, Piece, i).stretch.length;
    if (!length)
        return;
    page_printf(page,
                "<h3>%.200s</h3><p>Warp %" PRIu64 ", its instructions %" PRIu64 " to %" PRIu64
                "%s</p>\n",
                debuginfo_function(machine->debug_info, timeline->kernel), timeline->warp,
                timeline->skipped + 1, timeline->skipped + length,
                timeline->diverged ? "." : ". This kernel never diverged.");
    page_printf(
        page,
        "<div class=\"timeline\"><div class=\"axis\"><span>lane 0</span><span>%u</span></div>"
        "<div class=\"scroll\"><svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%" PRIu64
        "\" height=\"%d\" viewBox=\"0 0 %" PRIu64 " %u\" preserveAspectRatio=\"none\" "
        "shape-rendering=\"crispEdges\">\n",
        machine->config.lanes - 1,
        CLAMP(LEAST_WIDTH, length * NARROWEST_COLUMN, length * WIDEST_COLUMN),
        MIN(HEIGHT, WIDEST_COLUMN * (int)machine->config.lanes), length, machine->config.lanes);
    uint64_t x = 0;
    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        draw_piece(page, x, piece, colour_of(&piece->stretch, known));
        x += piece->stretch.length;
    }
    g_string_append(page->html, "</svg></div></div>\n");
}
