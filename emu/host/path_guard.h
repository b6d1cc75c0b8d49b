/* Keeps a guest out of the proc file system, whose files and magic links would lead it to the
 * emulator's own memory and descriptors; and keeps it within its sandbox. */
#pragma once

typedef enum {
    PATH_FILE,  /* what the path leads to */
    PATH_LINK,  /* the same, but a link in the last name is not followed */
    PATH_ENTRY, /* the last name's entry in its folder */
} PathUse;

/* Host descriptors of folders, or -1. Without a sandbox, the other does not count. */
typedef struct {
    int sandbox;
    int libraries; /* may be read; where one lies within the other, the inner one decides */
} PathBounds;

enum { PATH_READ_ONLY = 1 };

/* Retraces the kernel's look-up of `path` from `folder`, with no effect on any file. Returns 0 if
 * the guest may use the path, which need not exist; PATH_READ_ONLY if it may only read there;
 * -EACCES if it enters the proc file system at any step, or ends out of bounds; or the error that
 * kept it from being checked. */
int path_guard_check(PathBounds bounds, int folder, const char *path, PathUse use);
