#include "emu/env/calls/path_argument.h"

#include "emu/host/path_guard.h"

int path_read_name(const Host *host, GuestAddr address, char name[PATH_MAX])
{
    for (size_t length = 0; length < PATH_MAX; length++) {
        if (!copy_in(host, &name[length], address + length, 1))
            return -EFAULT;
        if (!name[length])
            return 0;
    }
    return -ENAMETOOLONG;
}

static int read_path(Host *host, const uint64_t *args, int flags, HostPath *path)
{
    console_flush(host->console); /* the file may be where the output goes */
    path->folder = host->folder;
    path->descriptor = NULL;
    int status = path_read_name(host, args[1], path->name);
    if (status < 0)
        return status;
    if (!path->name[0] && !(flags & AT_EMPTY_PATH))
        return -ENOENT;
    if (int_argument(args[0]) == AT_FDCWD || g_path_is_absolute(path->name))
        return 0;
    const Descriptor *folder = descriptor_argument(host, args[0]);
    if (!folder)
        return -EBADF;
    path->folder = folder->fd;
    path->descriptor = path->name[0] ? NULL : folder;
    return 0;
}

/* The guest's descriptor that a name stands for, or -1. */
static int named_descriptor(const char *name)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (int number = 0; number < (int)G_N_ELEMENTS(standard); number++) {
        if (g_str_equal(name, standard[number]))
            return number;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(folders); index++) {
        guint64 number;
        if (g_str_has_prefix(name, folders[index]) &&
            g_ascii_string_to_unsigned(name + strlen(folders[index]), 10, 0, INT_MAX, &number,
                                       NULL))
            return (int)number;
    }
    return -1;
}

/* Gives the name of a guest's descriptor the host's number, and guards any other name. */
static int resolve_path(Host *host, int flags, HostPath *path)
{
    int number = named_descriptor(path->name);
    if (number >= 0) {
        path->descriptor = descriptors_get(&host->descriptors, number);
        if (!path->descriptor)
            return -ENOENT;
        g_snprintf(path->name, sizeof path->name, "/proc/self/fd/%d", path->descriptor->fd);
    }
    if (path->descriptor)
        return 0;
    return path_guard_check(host->sandbox, path->folder, path->name[0] ? path->name : ".",
                            flags & AT_SYMLINK_NOFOLLOW ? PATH_LINK : PATH_FILE);
}

int path_to_use(Host *host, const uint64_t *args, int flags, HostPath *path)
{
    return read_path(host, args, flags, path)
               ?: g_str_equal(path->name, "/dev/null") ? 0
                                                       : resolve_path(host, flags, path);
}

static bool may_change(const Host *host, const Descriptor *file)
{
    return host->sandbox < 0 || !file->foreign;
}

int path_to_change(Host *host, const uint64_t *args, int flags, HostPath *path)
{
    int status = read_path(host, args, flags, path) ?: resolve_path(host, flags, path);
    return status == 0 && path->descriptor && !may_change(host, path->descriptor) ? -EACCES
                                                                                  : status;
}

int fd_to_change(Host *host, uint64_t argument)
{
    const Descriptor *file = descriptor_argument(host, argument);
    return !file ? -EBADF : may_change(host, file) ? file->fd : -EACCES;
}

int path_to_entry(Host *host, const uint64_t *args, HostPath *path)
{
    return read_path(host, args, 0, path)
               ?: path_guard_check(host->sandbox, path->folder, path->name, PATH_ENTRY);
}

char *host_read_file(Host *host, const char *path, size_t most)
{
    struct stat status;
    char *text = NULL;
    if (path_guard_check(host->sandbox, AT_FDCWD, path, PATH_FILE) == 0 &&
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size <= most)
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}
