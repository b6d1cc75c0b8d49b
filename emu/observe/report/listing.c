/* The source, with what each line cost. Code without source is listed by function. */
#include <inttypes.h>

#include "emu/base/text.h"
#include "emu/observe/report/page.h"

enum { MAX_ROWS = 1500, CONTEXT = 2 };

typedef struct {
    const char *name; /* of the file, or of the function if line.line is 0 */
    SourceLine line;
    Tally tally;
    uint64_t executions; /* of its most frequent instruction */
} Row;

static int by_place(const void *first, const void *second)
{
    const Row *a = first, *b = second;
    if (!a->line.line != !b->line.line)
        return a->line.line ? -1 : 1;
    return strcmp(a->name, b->name)
               ?: (a->line.line > b->line.line) - (a->line.line < b->line.line);
}

static int by_issues(const void *first, const void *second)
{
    const Row *a = first, *b = second;
    return (a->tally.issues < b->tally.issues) - (a->tally.issues > b->tally.issues)
               ?: by_place(a, b);
}

static Row row_of(const Page *page, GuestAddr pc, const Tally *tally)
{
    DebugInfo *info = page->machine->debug_info;
    SourceLine line = debuginfo_source_line(info, pc);
    if (line.file && !line.library)
        return (Row){line.file, line, *tally, tally->issues};
    return (Row){debuginfo_function(info, pc), {0}, *tally, tally->issues};
}

static GArray *gather_rows(const Page *page)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    GHashTableIter iterator;
    gpointer pc, tally;
    for (g_hash_table_iter_init(&iterator, page->tallies);
         g_hash_table_iter_next(&iterator, &pc, &tally);) {
        Row row = row_of(page, GPOINTER_TO_SIZE(pc), tally);
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, by_place);
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        Row *last = kept ? &g_array_index(rows, Row, kept - 1) : NULL;
        if (last && by_place(last, row) == 0) {
            tally_add(&last->tally, &row->tally);
            last->executions = MAX(last->executions, row->executions);
        } else {
            g_array_index(rows, Row, kept++) = *row;
        }
    }
    return g_array_set_size(rows, kept);
}

static void write_figures(Page *page, const Row *row)
{
    const Tally *tally = &row->tally;
    double efficiency = page_efficiency(page, tally);
    page_printf(
        page,
        "<tr class=\"line\"><td>%" PRIu64 "</td><td class=\"issues\">%" PRIu64
        "</td><td class=\"bar\" style=\"--full:%.0f%%\">%.1f%%</td><td class=\"splits\">%.0" PRIu64
        "</td><td>",
        row->executions, tally->issues, efficiency, efficiency, tally->splits);
    if (tally->accesses)
        page_printf(page, "%.1f", (double)tally->blocks / (double)tally->accesses);
    g_string_append(page->html, "</td>");
}

static void write_text(Page *page, SourceLine line, const char *otherwise)
{
    page_printf(page, "<td class=\"number\">%.0u</td><td class=\"text\">%.700s</td></tr>\n",
                line.line, page_source_text(page, line) ?: otherwise);
}

static void write_context(Page *page, SourceLine line, unsigned first, unsigned end)
{
    for (line.line = first; line.line < end && page_source_text(page, line); line.line++) {
        g_string_append(page->html, "<tr class=\"unused\"><td colspan=\"5\"></td>");
        write_text(page, line, "");
    }
}

static bool same_table(const Row *a, const Row *b)
{
    return a && b && (a->line.line ? b->line.line && g_str_equal(a->name, b->name) : !b->line.line);
}

static void write_row(Page *page, const Row *before, const Row *row, const Row *after)
{
    unsigned number = row->line.line, first = number - MIN(number - 1, CONTEXT);
    g_autofree char *name = text_printable(row->name);
    if (!same_table(before, row)) {
        page_printf(page, "<h3>%.200s</h3>",
                    number ? name : "Library code, and code without lines");
        g_string_append(page->html, "<table><tr><th>Executions</th><th>Warp instructions</th>"
                                    "<th>Efficiency</th><th>Splits</th><th>Blocks per access</th>"
                                    "<th>Line</th><th class=\"text\">Source</th></tr>\n");
    } else if (number && first > before->line.line + CONTEXT + 1) {
        g_string_append(
            page->html,
            "<tr class=\"unused\"><td colspan=\"6\"></td><td class=\"text\">…</td></tr>\n");
    } else {
        first = before->line.line + CONTEXT + 1;
    }
    write_context(page, row->line, first, number);
    write_figures(page, row);
    write_text(page, row->line, number ? "" : name);
    write_context(page, row->line, number + 1,
                  MIN(number + CONTEXT + 1, same_table(row, after) ? after->line.line : UINT_MAX));
    g_string_append(page->html, same_table(row, after) ? "" : "</table>\n");
}

void page_write_listing(Page *page)
{
    g_autoptr(GArray) rows = gather_rows(page);
    if (rows->len > MAX_ROWS) {
        page_printf(page, "<p>Of %u lines, the %d with the most instructions.</p>\n", rows->len,
                    MAX_ROWS);
        g_array_sort(rows, by_issues);
        g_array_sort(g_array_set_size(rows, MAX_ROWS), by_place);
    }
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        write_row(page, i ? row - 1 : NULL, row, i + 1 < rows->len ? row + 1 : NULL);
    }
}
