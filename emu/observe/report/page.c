#include "emu/observe/report/page.h"

#include <inttypes.h>

#include "emu/base/text.h"

enum { MAX_FILE_SIZE = 4 << 20, MAX_FILES = 64, MAX_LINE_LENGTH = 160 };

void page_printf(Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page->html, text);
}

static char *tidy_line(const char *line)
{
    g_autofree char *start = g_strchomp(g_strndup(line, MAX_LINE_LENGTH));
    g_autoptr(GString) spaced = g_string_new(start);
    g_string_replace(spaced, "\t", "    ", 0);
    return text_printable(spaced->str);
}

static GPtrArray *read_lines(const Page *page, const char *path)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = host_read_file(page->machine->host, path, MAX_FILE_SIZE);
    g_auto(GStrv) raw = text_split_lines(text ?: "");
    for (GStrv line = raw; *line; line++)
        g_ptr_array_add(lines, tidy_line(*line));
    return lines;
}

const char *page_source_text(Page *page, SourceLine line)
{
    if (!line.file || line.library)
        return NULL;
    g_autofree char *path = g_path_is_absolute(line.file) || !line.folder
                                ? g_strdup(line.file)
                                : g_build_filename(line.folder, line.file, NULL);
    GPtrArray *lines = g_hash_table_lookup(page->sources, path);
    if (!lines && g_hash_table_size(page->sources) < MAX_FILES)
        g_hash_table_insert(page->sources, g_strdup(path), lines = read_lines(page, path));
    return lines && line.line - 1 < lines->len ? lines->pdata[line.line - 1] : NULL;
}

double page_efficiency(const Page *page, const Tally *tally)
{
    double slots = (double)tally->issues * page->machine->config.lanes;
    return slots > 0 ? 100 * (double)tally->lanes / slots : 0;
}

void page_write_place(Page *page, GuestAddr pc, GuestAddr owner)
{
    DebugInfo *info = page->machine->debug_info;
    const char *text = page_source_text(page, debuginfo_charged_line(info, owner)) ?: "";
    const char *place = profile_place(info, owner), *slash = strrchr(place, '/');
    page_printf(page, "<td class=\"text\" title=\"%.200s, at 0x%" PRIx64 "\">%.200s", place, pc,
                slash ? slash + 1 : place);
    if (pc != owner)
        page_printf(page, ", in %.200s", debuginfo_function(info, pc));
    page_printf(page, "</td><td class=\"text source\">%s</td></tr>\n", text + strspn(text, " "));
}
