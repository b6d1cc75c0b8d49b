#pragma once

/* A copy of a guest's text that is safe to show: bytes that are not printable UTF-8 are escaped. */
char *text_printable(const char *raw);
