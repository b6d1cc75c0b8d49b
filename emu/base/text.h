/* Pieces of text that need no machine. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"

/* A copy of a guest's text that is safe to show: bytes that are not printable UTF-8 are escaped. */
char *text_printable(const char *raw);
/* The lines of a file, without a byte order mark. LF, CRLF and CR each end one. */
GStrv text_split_lines(const char *text);
/* One digit per lane, lane 0 leftmost. */
void text_append_mask(GString *text, LaneMask mask, unsigned lanes);
