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
        "max-width:76em;margin:2em auto;padding:0 1em}\n"
    "h2{margin-top:1.8em;border-bottom:1px solid #d0d7de}\n"
    "h3{margin:1em 0 .2em}\n"
    "p{margin:.3em 0 .6em;color:#57606a}\n"
    ".figures{display:grid;grid-auto-flow:column;gap:.8em}\n"
    "@media(max-width:56em){.figures{grid-auto-flow:row;grid-template-columns:repeat(3,auto)}}\n"
    "@media(max-width:32em){.figures{grid-template-columns:repeat(2,auto)}}\n"
    ".figures div{background:#f3f5f7;border-radius:6px;padding:.6em 1em}\n"
    ".figures b{display:block;font-size:1.4em}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:0 .7em;text-align:right}\n"
    "th{font-size:.85em;vertical-align:bottom}\n"
    "tr:hover td{background-color:#fff8c5}\n"
    ".text{text-align:left;white-space:pre}\n"
    "td.text{font:13px ui-monospace,monospace}\n"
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

typedef struct {
    GuestAddr pc;
    Tally tally;
    uint64_t weight;
} RankedSite;

static int heaviest_first(const void *first, const void *second)
{
    const RankedSite *a = first, *b = second;
    return (a->weight < b->weight) - (a->weight > b->weight) ?: (a->pc > b->pc) - (a->pc < b->pc);
}

/* The branches that split, or else the accesses. */
static GArray *rank_entries(const Page *page, bool branches)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(RankedSite));
    GHashTableIter iterator;
    gpointer pc, value;
    for (g_hash_table_iter_init(&iterator, page->tallies);
         g_hash_table_iter_next(&iterator, &pc, &value);) {
        const Tally *tally = value;
        RankedSite entry = {GPOINTER_TO_SIZE(pc), *tally,
                            branches ? tally->idle_slots : tally->blocks};
        if (branches ? tally->splits : tally->accesses)
            g_array_append_val(entries, entry);
    }
    g_array_sort(entries, heaviest_first);
    return entries;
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

static void write_summary(Page *page, const GArray *branches, const GArray *accesses)
{
    Counters total = stats_total(page->machine);
    Tally memory = {0},
          all = {.issues = total.warp_instructions, .lanes = total.thread_instructions};
    unsigned higher = 0;
    for (guint i = 0; i < accesses->len; i++)
        tally_add(&memory, &g_array_index(accesses, RankedSite, i).tally);
    for (guint i = 0; i < branches->len; i++)
        higher += join_of(page, g_array_index(branches, RankedSite, i).pc) == JOINS_HIGHER;
    g_string_append(page->html, "<div class=\"figures\">\n");
    write_figure(page, "simd_efficiency", "SIMD efficiency", page_efficiency(page, &all), 1, "%");
    write_figure(page, "warp_instructions", "warp instructions", (double)all.issues, 0, "");
    write_figure(page, "thread_instructions", "thread instructions", (double)all.lanes, 0, "");
    write_figure(page, "splits", "splits", (double)total.splits, 0, "");
    write_figure(page, "blocks_per_access", "64-byte blocks per access",
                 ratio(memory.blocks, memory.accesses), 2, "");
    if (branches->len)
        write_figure(page, "joins_above", "of divergent branches rejoin at a higher address",
                     percent(higher, branches->len), 0, "%");
    g_string_append(page->html, "</div>\n");
}

#define PLACE_HEADINGS "<th class=\"text\">Address and line</th><th class=\"text\">Source</th>"

static void write_place(Page *page, GuestAddr pc)
{
    DebugInfo *info = page->machine->debug_info;
    const char *text = page_source_text(page, debuginfo_source_line(info, pc)) ?: "";
    page_printf(page,
                "<td class=\"text\">0x%" PRIx64 " %.200s</td><td class=\"text\">%s</td></tr>\n", pc,
                debuginfo_location(info, pc), text + strspn(text, " "));
}

static void write_branch(Page *page, const RankedSite *entry, uint64_t slots)
{
    static const char *const joins[] = {[JOINS_HIGHER] = "at a higher address",
                                        [JOINS_LOWER] = "at a lower address",
                                        [JOINS_ON_RETURN] = "after returning"};
    page_printf(page,
                "<tr class=\"branch\"><td>%" PRIu64 "</td><td>%.1f%%</td><td>%" PRIu64
                "</td><td>%" PRIu64 "</td><td>%s</td>",
                entry->weight, percent(entry->weight, slots), entry->tally.splits,
                entry->tally.issues, joins[join_of(page, entry->pc)]);
    write_place(page, entry->pc);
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
        write_branch(page, &g_array_index(branches, RankedSite, i), slots);
    g_string_append(page->html, "</table>\n");
}

static void write_accesses(Page *page, const GArray *accesses)
{
    g_string_append(
        page->html,
        "<h2>Memory divergence</h2>\n<p>The loads and stores that touch the most 64-byte blocks. "
        "A warp's stacks count as interleaved by word. Frequent accesses are sampled.</p>\n"
        "<table><tr><th>Blocks per access</th><th>Active lanes</th>"
        "<th>Executions</th>" PLACE_HEADINGS "</tr>\n");
    for (guint i = 0; i < MIN(accesses->len, TOP_ROWS); i++) {
        const RankedSite *entry = &g_array_index(accesses, RankedSite, i);
        const Tally *tally = &entry->tally;
        page_printf(page, "<tr class=\"access\"><td>%.1f</td><td>%.1f</td><td>%" PRIu64 "</td>",
                    ratio(tally->blocks, tally->accesses), ratio(tally->lanes, tally->issues),
                    tally->issues);
        write_place(page, entry->pc);
    }
    g_string_append(page->html, "</table>\n");
}

void report_write(GString *html, Machine *machine, Profile *profile)
{
    const MachineConfig *config = &machine->config;
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    Page page = {html, machine, profile_conclude(profile), sources};
    g_autoptr(GArray) branches = rank_entries(&page, true), accesses = rank_entries(&page, false);
    g_autofree char *name = text_printable(machine->program ? machine->program->path : "kernels");

    g_string_append(html, head);
    page_printf(&page,
                "<title>Divergence in %s</title></head><body>\n<h1>Divergence in %s</h1>\n"
                "<p>%u lanes, under %s%s. The main thread is left out.</p>\n",
                name, name, config->lanes, config->mechanism,
                config->shared_sp ? " with a shared stack pointer" : "");
    write_summary(&page, branches, accesses);
    g_string_append(html, "<h2>Timelines</h2>\n<p>Time runs to the right. Blue is a whole warp, "
                          "each other colour a path, "
                          "and grey a lane that waits. Point at one to see its line.</p>\n");
    const GArray *timelines = profile_timelines(profile);
    for (guint i = 0; i < timelines->len; i++)
        page_write_timeline(&page, &g_array_index(timelines, WarpTimeline, i));
    write_branches(&page, branches);
    write_accesses(&page, accesses);
    g_string_append(html, "<h2>Source</h2>\n");
    page_write_listing(&page);
    g_string_append(html, "</body></html>\n");
}
