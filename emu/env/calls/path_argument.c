#include "emu/env/calls/path_argument.h"

#include <unistd.h>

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
    path->is_read_only = path->is_made_up = false;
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
    int status = path_guard_check(host->bounds, path->folder, path->name[0] ? path->name : ".",
                                  flags & AT_SYMLINK_NOFOLLOW ? PATH_LINK : PATH_FILE);
    path->is_read_only = status == PATH_READ_ONLY;
    return MIN(status, 0);
}

static GBytes *make_up_file(const Host *host, const char *name)
{
    static const char *const lists_of_cpus[] = {"/sys/devices/system/cpu/online",
                                                "/sys/devices/system/cpu/possible",
                                                "/sys/devices/system/cpu/present", NULL};
    if (!g_strv_contains(lists_of_cpus, name))
        return host->make_up_file ? host->make_up_file(host->make_up_context, name) : NULL;
    char *list = host->cpus > 1 ? g_strdup_printf("0-%u\n", host->cpus - 1) : g_strdup("0\n");
    return g_bytes_new_take(list, strlen(list));
}

static int name_made_up_file(Host *host, GBytes *contents, HostPath *path)
{
    if (host->made_up >= 0)
        close(host->made_up);
    host->made_up = sealed_file_new(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
    g_snprintf(path->name, sizeof path->name, "/proc/self/fd/%d", host->made_up);
    path->is_read_only = path->is_made_up = true;
    return MIN(host->made_up, 0);
}

/* As in QEMU, a file under the sysroot takes the place of the host's. A sysroot's own /dev, /proc
 * and /sys are empty, and its top is no place to start from. */
static void look_in_sysroot(const Host *host, HostPath *path)
{
    static const char *const hosts_own[] = {"/", "/dev", "/proc", "/sys", NULL};
    if (!host->sysroot || !g_str_has_prefix(path->name, host->sysroot_scope) ||
        g_strv_contains(hosts_own, path->name) || g_str_has_prefix(path->name, "/dev/") ||
        g_str_has_prefix(path->name, "/proc/"))
        return;
    g_autofree char *name = g_strconcat(host->sysroot, path->name, NULL);
    if (access(name, F_OK) == 0)
        g_strlcpy(path->name, name, sizeof path->name);
}

int path_to_use(Host *host, const uint64_t *args, int flags, HostPath *path)
{
    int status = read_path(host, args, flags, path);
    if (status < 0 || g_str_equal(path->name, "/dev/null"))
        return status;
    g_autoptr(GBytes) contents = make_up_file(host, path->name);
    if (contents)
        return name_made_up_file(host, contents, path);
    look_in_sysroot(host, path);
    return resolve_path(host, flags, path);
}

static bool may_change(const Host *host, const Descriptor *file)
{
    return host->bounds.sandbox < 0 || !file->foreign;
}

int path_to_change(Host *host, const uint64_t *args, int flags, HostPath *path)
{
    int status = read_path(host, args, flags, path) ?: resolve_path(host, flags, path);
    bool is_kept = path->is_read_only || (path->descriptor && !may_change(host, path->descriptor));
    return status ?: is_kept ? -EACCES : 0;
}

int fd_to_change(Host *host, uint64_t argument)
{
    const Descriptor *file = descriptor_argument(host, argument);
    return !file ? -EBADF : may_change(host, file) ? file->fd : -EACCES;
}

int path_to_entry(Host *host, const uint64_t *args, HostPath *path)
{
    int status = read_path(host, args, 0, path)
                     ?: path_guard_check(host->bounds, path->folder, path->name, PATH_ENTRY);
    return status == PATH_READ_ONLY ? -EACCES : status;
}

char *host_read_file(Host *host, const char *path, size_t most)
{
    struct stat status;
    char *text = NULL;
    if (path_guard_check(host->bounds, AT_FDCWD, path, PATH_FILE) == 0 &&
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size <= most)
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}
