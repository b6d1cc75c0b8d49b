#include "emu/observe/report/report.h"

#include <inttypes.h>

#include "emu/base/text.h"
#include "emu/observe/report/page.h"
#include "emu/observe/stats.h"

enum { TOP_ROWS = 20 };

/* clang-format off */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2128;background:#fff;"
        "max-width:90em;margin:2em auto;padding:0 1em}\n"
    "h2{margin-top:1.8em;border-bottom:1px solid #d0d7de}\n"
    "h3{margin:1em 0 .2em}\n"
    "p{margin:.3em 0 .6em;color:#57606a}\n"
    ".figures{display:flex;flex-wrap:wrap;gap:.6em}\n"
    ".figures div{flex:auto;font-size:13px;background:#f3f5f7;border-radius:6px;padding:.6em .8em}\n"
    ".figures b{display:block;font-size:1.6em}\n"
    "table{font-size:14px;border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:0 .5em;text-align:right}\n"
    "th{font-size:.85em;vertical-align:bottom}\n"
    "tr:hover td{background-color:#fff8c5}\n"
    ".text{text-align:left;white-space:pre}\n"
    "td.text{font:13px ui-monospace,monospace}\n"
    "td.source{white-space:pre-wrap}\n"
    "td{vertical-align:baseline}\n"
    "th[colspan]{text-align:center;border-bottom:1px solid #d0d7de}\n"
    ".costly{background:#f8c9c4;font-weight:600}\n"
    ".unused,.number{color:#6e7781}\n"
    ".bar{background:linear-gradient(90deg,#b9e0c5 var(--full),#f8c9c4 var(--full));"
        "min-width:5em}\n"
    ".timeline{display:flex;gap:.5em;align-items:stretch}\n"
    ".scroll{overflow-x:auto}\n"
    ".axis{display:flex;flex-direction:column;justify-content:space-between;"
        "text-align:right;font-size:12px;white-space:nowrap}\n"
    "svg{display:block}\n"
    "svg g:hover{opacity:.6}\n"
    "</style>\n";
/* clang-format on */

static int costliest_first(const void *first, const void *second)
{
    uint64_t a = ((const InstructionCost *)first)->tally.idle_slots;
    uint64_t b = ((const InstructionCost *)second)->tally.idle_slots;
    return (a < b) - (a > b);
}

static GArray *rank_branches(const Page *page)
{
    const GArray *all = page->results->instructions;
    GArray *branches = g_array_new(FALSE, FALSE, sizeof(InstructionCost));
    for (guint i = 0; i < all->len; i++) {
        const InstructionCost *cost = &g_array_index(all, InstructionCost, i);
        if (cost->tally.splits || cost->tally.idle_slots)
            g_array_append_vals(branches, cost, 1);
    }
    g_array_sort(branches, costliest_first);
    return branches;
}

typedef enum { JOINS_HIGHER, JOINS_LOWER, JOINS_ON_RETURN } Join;

static Join join_of(const Page *page, GuestAddr pc)
{
    GuestAddr join = page->machine->target->join_of(page->machine->warp_engine, pc);
    return join == NO_JOIN ? JOINS_ON_RETURN : join > pc ? JOINS_HIGHER : JOINS_LOWER;
}

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static double percent(uint64_t part, uint64_t whole)
{
    return 100 * ratio(part, whole);
}

static void write_figure(Page *page, const char *id, const char *title, double value, int digits,
                         const char *unit)
{
    g_string_append_printf(page->html, "<div><b id=\"%s\">%.*f%s</b>%s</div>\n", id, digits, value,
                           unit, title);
}

static void write_summary(Page *page, const GArray *branches)
{
    Counters total = stats_total(page->machine);
    const Traffic *traffic = page->results->traffic;
    Tally all = {.issues = total.warp_instructions, .lanes = total.thread_instructions};
    unsigned higher = 0;
    for (guint i = 0; i < branches->len; i++)
        higher += join_of(page, g_array_index(branches, InstructionCost, i).pc) == JOINS_HIGHER;
    g_string_append(page->html, "<div class=\"figures\">\n");
    write_figure(page, "simd_efficiency", "SIMD efficiency", page_efficiency(page, &all), 1, "%");
    write_figure(page, "warp_instructions", "warp instructions", (double)all.issues, 0, "");
    write_figure(page, "thread_instructions", "thread instructions", (double)all.lanes, 0, "");
    write_figure(page, "splits", "splits", (double)total.splits, 0, "");
    write_figure(
        page, "excess_sectors", "sectors beyond the ideal",
        (double)(traffic_excess(&traffic[GLOBAL_LOADS]) + traffic_excess(&traffic[GLOBAL_STORES])),
        0, "");
    write_figure(
        page, "bank_conflicts", "bank conflicts",
        (double)(traffic_excess(&traffic[SHARED_LOADS]) + traffic_excess(&traffic[SHARED_STORES])),
        0, "");
    const Traffic *stack = &traffic[STACK_ACCESSES];
    if (stack->accesses)
        write_figure(page, "stack_offsets", "offsets per stack access",
                     ratio(stack->cost, stack->accesses), 2, "");
    if (branches->len)
        write_figure(page, "joins_above", "of branches rejoin higher",
                     percent(higher, branches->len), 0, "%");
    g_string_append(page->html, "</div>\n");
}

static void write_branch(Page *page, const InstructionCost *entry, uint64_t slots)
{
    static const char *const joins[] = {[JOINS_HIGHER] = "at a higher address",
                                        [JOINS_LOWER] = "at a lower address",
                                        [JOINS_ON_RETURN] = "after returning"};
    page_printf(page,
                "<tr class=\"branch\"><td>%" PRIu64 "</td><td>%.1f%%</td><td>%" PRIu64
                "</td><td>%" PRIu64 "</td><td>%s</td>",
                entry->tally.idle_slots, percent(entry->tally.idle_slots, slots),
                entry->tally.splits, entry->tally.issues, joins[join_of(page, entry->pc)]);
    page_write_place(page, entry->pc, entry->owner);
}

static void write_branches(Page *page, const GArray *branches)
{
    g_string_append(page->html,
                    "<h2>The costliest branches</h2>\n"
                    "<p>A lane that is off for one instruction is an idle slot. "
                    "It is charged to the latest branch that parted it from the lanes that ran. "
                    "Mechanisms that run the lowest PC first do best when a branch's sides rejoin "
                    "at a higher address than its own.</p>\n");
    if (!branches->len) {
        g_string_append(page->html, page->machine->config.debugged
                                        ? "<p>These are not recorded under gdb.</p>\n"
                                        : "<p>No split was recorded.</p>\n");
        return;
    }
    uint64_t slots = stats_total(page->machine).warp_instructions * page->machine->config.lanes;
    g_string_append(page->html,
                    "<table><tr><th>Idle slots</th><th>Of all slots</th><th>Splits</th>"
                    "<th>Executions</th><th>Sides rejoin</th>" PLACE_HEADINGS "</tr>\n");
    for (guint i = 0; i < MIN(branches->len, TOP_ROWS); i++)
        write_branch(page, &g_array_index(branches, InstructionCost, i), slots);
    g_string_append(page->html, "</table>\n");
}

void report_write(GString *html, Machine *machine, Profile *profile)
{
    const MachineConfig *config = &machine->config;
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    Page page = {html, machine, profile_conclude(profile), sources};
    g_autoptr(GArray) branches = rank_branches(&page);
    g_autofree char *name = text_printable(machine->program ? machine->program->path : "kernels");

    g_string_append(html, head);
    page_printf(&page,
                "<title>Divergence in %s</title></head><body>\n<h1>Divergence in %s</h1>\n"
                "<p>%u lanes, under %s%s. The main thread is left out.</p>\n",
                name, name, config->lanes, config->mechanism,
                config->shared_sp ? " with a shared stack pointer" : "");
    write_summary(&page, branches);
    page_write_kernels(&page);
    page_write_timelines(&page);
    write_branches(&page, branches);
    page_write_memory(&page);
    g_string_append(html, "<h2>Source</h2>\n<p>A line includes the library code that it calls. "
                          "Memory figures are means per access, over all kernels.</p>\n");
    page_write_listing(&page);
    g_string_append(html, "</body></html>\n");
}
