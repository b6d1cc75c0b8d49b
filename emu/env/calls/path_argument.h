/* Turns the file names that a guest passes into ones for the host, if the guest may use them.
 * `args` are a folder's descriptor and a name's address. All return 0 or a negative error number.
 */
#pragma once

#include <fcntl.h>
#include <limits.h>

#include "emu/env/calls/calls.h"

typedef struct {
    int folder; /* a host descriptor, or AT_FDCWD */
    char name[PATH_MAX];
    /* Set if the path stands for one of the guest's descriptors, as /dev/stdin does. */
    const Descriptor *descriptor;
    bool is_read_only; /* it is made up, or lies among a sandboxed guest's libraries */
    bool is_made_up;
} HostPath;

/* The `args` of a call that takes no folder. */
#define FROM_WORKING_FOLDER(name) ((const uint64_t[]){(uint64_t)AT_FDCWD, (name)})

/* Only copies a name. */
int path_read_name(const Host *host, GuestAddr address, char name[PATH_MAX]);

/* For a call that opens a file or asks about it. Of `flags`, AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH
 * count. */
int path_to_use(Host *host, const uint64_t *args, int flags, HostPath *path);

/* For a call that changes a file without opening it. A sandboxed guest may use the null device and
 * its standard streams, but not change them. */
int path_to_change(Host *host, const uint64_t *args, int flags, HostPath *path);

/* The same for a descriptor. Returns the host's, or a negative error number. */
int fd_to_change(Host *host, uint64_t argument);

/* For a call that makes, renames or removes an entry in a folder. */
int path_to_entry(Host *host, const uint64_t *args, HostPath *path);
