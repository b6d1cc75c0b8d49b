#include "emu/text.h"

#include <glib.h>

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
