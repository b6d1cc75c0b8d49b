/* The error domain for all that rvsimt cannot do as asked. A message names the cause and the
 * remedy, starts in lower case and has no full stop; the command adds its own name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What is at fault. The library hands these to its callers, as the rvsimt_status of that name. */
typedef enum {
    ERROR_ARGUMENT = 1,
    ERROR_OPTION,
    ERROR_FILE,    /* cannot be read or written */
    ERROR_PROGRAM, /* is damaged, or not one that this machine can run */
    ERROR_SYMBOL,
    ERROR_ADDRESS,
    ERROR_MEMORY, /* the guest's or the host's is used up */
    ERROR_STATE,  /* the request does not fit what the machine is doing */
} ErrorCode;

GQuark error_domain(void);

/* Sets *error and returns false, so that a check can end in `return error_set(...)`. */
bool error_set(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
