/* Refuses code that would run as other instructions than those it was built from. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Fails if an ELF file's attributes name an extension that takes over the encodings of C. */
bool extensions_check(const char *path, char *file, size_t size, GError **error);
