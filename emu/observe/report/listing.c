/* The source, with what each line cost. Code without source is listed by function. */
#include <inttypes.h>

#include "emu/base/text.h"
#include "emu/observe/report/page.h"

enum { MAX_ROWS = 1500, CONTEXT = 2 };

typedef struct {
    const char *name; /* of the file, or of the function if line.line is 0 */
    SourceLine line;
    Tally tally;
    uint64_t executions; /* of the most frequent of its own instructions */
    Traffic traffic[TRAFFIC_KINDS];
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

static Row *add_row(const Page *page, GArray *rows, GuestAddr owner)
{
    DebugInfo *info = page->machine->debug_info;
    SourceLine line = debuginfo_charged_line(info, owner);
    Row row = line.library ? (Row){.name = debuginfo_function(info, owner)}
                           : (Row){.name = line.file, .line = line};
    g_array_append_val(rows, row);
    return &g_array_index(rows, Row, rows->len - 1);
}

static GArray *gather_rows(const Page *page)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    const ProfileResults *results = page->results;
    for (guint i = 0; i < results->instructions->len; i++) {
        const InstructionCost *cost = &g_array_index(results->instructions, InstructionCost, i);
        Row *row = add_row(page, rows, cost->owner);
        row->tally = cost->tally;
        row->executions = cost->owner == cost->pc ? cost->tally.issues : 0;
    }
    for (guint i = 0; i < results->kernels->len; i++) {
        const GArray *lines = ((const KernelProfile *)results->kernels->pdata[i])->lines;
        for (guint j = 0; j < lines->len; j++) {
            const LineTraffic *line = &g_array_index(lines, LineTraffic, j);
            traffic_add(add_row(page, rows, line->owner)->traffic, line->traffic);
        }
    }
    g_array_sort(rows, by_place);
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        Row *last = kept ? &g_array_index(rows, Row, kept - 1) : NULL;
        if (last && by_place(last, row) == 0) {
            tally_add(&last->tally, &row->tally);
            traffic_add(last->traffic, row->traffic);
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
        "</td>",
        row->executions, tally->issues, efficiency, efficiency, tally->splits);
    for (TrafficKind kind = 0; kind < STACK_ACCESSES; kind++)
        page_write_traffic(page, kind, &row->traffic[kind]);
}

static void write_text(Page *page, SourceLine line, const char *otherwise)
{
    page_printf(page, "<td class=\"number\">%.0u</td><td class=\"text source\">%.700s</td></tr>\n",
                line.line, page_source_text(page, line) ?: otherwise);
}

static void write_context(Page *page, SourceLine line, unsigned first, unsigned end)
{
    for (line.line = first; line.line < end && page_source_text(page, line); line.line++) {
        g_string_append(page->html, "<tr class=\"unused\"><td colspan=\"10\"></td>");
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
        g_string_append(page->html,
                        "<table><tr><th rowspan=\"2\">Executions</th>"
                        "<th rowspan=\"2\">Warp instructions</th><th rowspan=\"2\">Efficiency</th>"
                        "<th rowspan=\"2\">Splits</th>" TRAFFIC_HEADINGS
                        "<th rowspan=\"2\">Line</th>"
                        "<th rowspan=\"2\" class=\"text\">Source</th></tr>\n" TRAFFIC_SUBHEADINGS);
    } else if (number && first > before->line.line + CONTEXT + 1) {
        g_string_append(
            page->html,
            "<tr class=\"unused\"><td colspan=\"11\"></td><td class=\"text\">…</td></tr>\n");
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
