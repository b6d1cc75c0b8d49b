/* Keeps a guest out of the proc file system, whose files and magic links would lead it to the
 * emulator's own memory and descriptors; and keeps it within its sandbox. */
#pragma once

typedef enum {
    PATH_FILE,  /* what the path leads to */
    PATH_LINK,  /* the same, but a link in the last name is not followed */
    PATH_ENTRY, /* the last name's entry in its folder */
} PathUse;

/* Retraces the kernel's look-up of `path` from `folder`, with no effect on any file. Returns 0 if
 * the guest may use the path, which need not exist; -EACCES if it enters the proc file system at
 * any step, or ends outside the folder `sandbox` unless that is -1; or the error that kept it from
 * being checked. */
int path_guard_check(int sandbox, int folder, const char *path, PathUse use);
