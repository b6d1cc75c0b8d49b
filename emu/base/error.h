/* The error domain for all that rvsimt cannot do as asked. A message names the cause and the
 * remedy, starts in lower case and has no full stop; the command adds its own name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets *error and returns false, so that a check can end in `return error_set(...)`. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
