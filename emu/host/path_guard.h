/* Keeps a guest out of the proc file system, whose files and magic links would lead it to the
 * emulator's own memory and descriptors. */
#pragma once

#include <stdbool.h>

/* Retraces the kernel's look-up of `path` from `folder`, with no effect on any file. Returns 0 if
 * the guest may use the path, which need not exist; -EACCES if it enters the proc file system at
 * any step; or the error that kept it from being checked. */
int path_guard_check(int folder, const char *path, bool follow_last_link);
