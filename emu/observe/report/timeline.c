/* A warp's lanes against time, as SVG: a column per instruction and a row per lane. */
#include <inttypes.h>

#include "emu/observe/report/page.h"

enum {
    MAX_TIMELINES = 6,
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
                           debuginfo_charged_location(page->machine->debug_info, rest.pc)};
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
        page_source_text(page, debuginfo_charged_line(page->machine->debug_info, stretch->pc));
    page_printf(page, "<g><title>%.200s: %u lanes, %" PRIu64 " instructions\n%s</title>",
                piece->location, lanes_count(stretch->lanes), stretch->length,
                text ? text + strspn(text, " ") : "");
    draw_lanes(page, x, stretch->length, stretch->live, "#e9ebee");
    draw_lanes(page, x, stretch->length, stretch->lanes, colour);
    g_string_append(page->html, "</g>\n");
}

static void write_timeline(Page *page, const KernelProfile *kernel)
{
    const WarpTimeline *timeline = &kernel->timeline;
    const Machine *machine = page->machine;
    g_autoptr(GArray) pieces = cut_into_pieces(page, timeline->stretches);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    uint64_t length = 0;
    for (guint i = 0; i < pieces->len; i++)
        length += g_array_index(pieces, Piece, i).stretch.length;
    if (!length)
        return;
    page_printf(page,
                "<h3>%.200s</h3><p>Warp %" PRIu64 " of launch %" PRIu64
                ", its instructions %" PRIu64 " to %" PRIu64 ". It left %" PRIu64
                " slots idle in all.</p>\n",
                kernel->name, timeline->warp, timeline->launch, timeline->skipped + 1,
                timeline->skipped + length, timeline->idle_slots);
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

static int most_divergent_first(const void *first, const void *second)
{
    uint64_t a = (*(KernelProfile *const *)first)->timeline.idle_slots;
    uint64_t b = (*(KernelProfile *const *)second)->timeline.idle_slots;
    return (a < b) - (a > b);
}

void page_write_timelines(Page *page)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    for (guint i = 0; i < page->results->kernels->len; i++) {
        KernelProfile *kernel = page->results->kernels->pdata[i];
        if (kernel->timeline.idle_slots)
            g_ptr_array_add(kernels, kernel);
    }
    g_ptr_array_sort(kernels, most_divergent_first);
    g_string_append(page->html, "<h2>Timelines</h2>\n");
    g_string_append(
        page->html,
        kernels->len
            ? "<p>Each kernel's most divergent warp. Time runs to the right. Blue is a whole warp, "
              "each other colour a path, and grey a lane that waits. Point at one to see its "
              "line.</p>\n"
            : "<p>No warp diverged.</p>\n");
    for (guint i = 0; i < MIN(kernels->len, MAX_TIMELINES); i++)
        write_timeline(page, kernels->pdata[i]);
}
