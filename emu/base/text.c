#include "emu/base/text.h"

char *text_printable(const char *raw)
{
    GString *text = g_string_new(NULL);
    for (const char *next = raw; *next;) {
        gunichar character = g_utf8_get_char_validated(next, -1);
        if (g_unichar_validate(character) && g_unichar_isprint(character)) {
            g_string_append_unichar(text, character);
            next = g_utf8_next_char(next);
        } else {
            g_string_append_printf(text, "\\x%02x", (unsigned char)*next++);
        }
    }
    return g_string_free(text, FALSE);
}

GStrv text_split_lines(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return g_regex_split_simple(
        "\r\n?|\n", text + (g_str_has_prefix(text, mark) ? strlen(mark) : 0), G_REGEX_RAW, 0);
}

void text_append_mask(GString *text, LaneMask mask, unsigned lanes)
{
    for (unsigned lane = 0; lane < lanes; lane++)
        g_string_append_c(text, mask & lane_bit(lane) ? '1' : '0');
}
