/* How the library's functions fail, and how they take the structures that callers give them. */
#pragma once

#include <rvsimt.h>

#include "emu/base/error.h"

/* These leave the message for rvsimt_error_message, and return the status. */
rvsimt_status fail(rvsimt_status status, const char *format, ...) G_GNUC_PRINTF(2, 3);
rvsimt_status fail_with(const GError *error);

/* For an argument that must not be NULL. */
rvsimt_status fail_null(const char *name);

/* A caller may have been built with an older or a newer header, so its structures may be shorter
 * or longer than the library's. `type` is the structure's name, for messages. */

/* Copies in a structure. Members that the caller's lacks become zero. It fails for NULL, for a
 * senseless size, and if a member that the library does not know is set. */
rvsimt_status struct_read(void *own, size_t own_size, const void *given, const char *type);

/* Checks a structure that is to be filled in. Call it before doing the work. */
rvsimt_status struct_check(const void *given, const char *type);

/* Fills in a structure that has passed struct_check, and keeps its `size`. */
void struct_write(void *given, const void *own, size_t own_size);
