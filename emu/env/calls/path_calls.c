/* System calls on the entries of folders, and on the guest's working folder. */
#include <stdio.h>
#include <unistd.h>

#include "emu/env/calls/path_argument.h"

int64_t sys_umask(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return file_mask_set(&host->umask, (mode_t)args[0]);
}

/* Makes a folder, or else a node whose kind is in `mode`. */
static int64_t make_entry(Host *host, const HostPath *path, mode_t mode, bool is_folder)
{
    mode_t masked = file_mask_apply(&host->umask, mode);
    int64_t result = guest_result(is_folder ? mkdirat(path->folder, path->name, masked)
                                            : mknodat(path->folder, path->name, masked, 0));
    if (result == 0)
        file_mask_make_up(&host->umask, mode, path->folder, path->name);
    return result;
}

int64_t sys_mkdirat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    HostPath path;
    return path_to_entry(host, args, &path) ?: make_entry(host, &path, args[2] & ALLPERMS, true);
}

/* A device would lead past the sandbox and the path guard. */
int64_t sys_mknodat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    mode_t mode = args[2] & (S_IFMT | ALLPERMS);
    HostPath path;
    if (S_ISCHR(mode) || S_ISBLK(mode))
        return host_refuse(host, EPERM, "mknodat for a device");
    return path_to_entry(host, args, &path) ?: make_entry(host, &path, mode, false);
}

static bool only_descends(const char *target)
{
    g_auto(GStrv) names = g_strsplit(target, "/", -1);
    return !g_path_is_absolute(target) && !g_strv_contains((const char *const *)names, "..");
}

/* The guest could not follow a link out of its sandbox, but the emulator might, when it writes its
 * outputs. A link that only descends stays inside wherever it is moved. */
int64_t sys_symlinkat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    char target[PATH_MAX];
    HostPath path;
    int status = path_read_name(host, args[0], target) ?: path_to_entry(host, args + 1, &path);
    if (status < 0)
        return status;
    if (host->bounds.sandbox >= 0 && !only_descends(target))
        return host_refuse(host, EPERM,
                           "under --sandbox, symlinkat to an absolute path or through ..");
    return guest_result(symlinkat(target, path.folder, path.name));
}

/* Whoever has a second name for a file can change it. */
int64_t sys_linkat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[4]);
    HostPath from, to;
    if (flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH))
        return -EINVAL;
    int lookup = flags | (flags & AT_SYMLINK_FOLLOW ? 0 : AT_SYMLINK_NOFOLLOW);
    int status = path_to_change(host, args, lookup, &from) ?: path_to_entry(host, args + 2, &to);
    return status ?: guest_result(linkat(from.folder, from.name, to.folder, to.name, flags));
}

int64_t sys_unlinkat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[2]);
    HostPath path;
    if (flags & ~AT_REMOVEDIR)
        return -EINVAL;
    return path_to_entry(host, args, &path)
               ?: guest_result(unlinkat(path.folder, path.name, flags));
}

int64_t sys_renameat2(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    unsigned flags = (unsigned)args[4];
    HostPath from, to;
    if (flags & ~(RENAME_NOREPLACE | RENAME_EXCHANGE | RENAME_WHITEOUT))
        return -EINVAL;
    int status = path_to_entry(host, args, &from) ?: path_to_entry(host, args + 2, &to);
    return status ?: guest_result(renameat2(from.folder, from.name, to.folder, to.name, flags));
}

/* Returns the target's length, or a negative error number. */
static int64_t read_link(Host *host, const uint64_t *args, char target[PATH_MAX])
{
    static const char *const on_the_way[] = {"/proc", "/proc/self", "/proc/self/fd", NULL};
    int status = path_read_name(host, args[1], target);
    if (status == 0 && g_str_equal(target, "/proc/self/exe"))
        return realpath(host->argv[0], target) ? (int64_t)strlen(target) : -errno;
    if (status == 0 && g_strv_contains(on_the_way, target)) /* as realpath asks */
        return -EINVAL;
    HostPath path;
    status = path_to_use(host, args, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, &path);
    return status
               ?: path.is_made_up
                  ? -EINVAL
                  : guest_result(readlinkat(path.folder, path.name, target, PATH_MAX));
}

int64_t sys_readlinkat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    char target[PATH_MAX];
    int room = int_argument(args[3]);
    int64_t length = room > 0 ? read_link(host, args, target) : -EINVAL;
    if (length < 0)
        return length;
    length = MIN(length, room);
    return copy_out(host, args[2], target, (size_t)length) ?: length;
}

/* truncate takes no folder, so the file is found first. Opening it for writing would not do:
 * closing it again would release the guest's record locks. */
int64_t sys_truncate(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    HostPath path;
    off_t size = (off_t)args[1];
    int64_t fd = size < 0 ? -EINVAL : path_to_change(host, FROM_WORKING_FOLDER(args[0]), 0, &path);
    fd = fd ?: guest_result(openat(path.folder, path.name, O_PATH | O_CLOEXEC));
    if (fd < 0)
        return fd;
    g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", (int)fd);
    int64_t result = guest_result(truncate(name, size));
    close((int)fd);
    return result;
}

/* The emulator's own working folder stays as it is. Looking up "." in the new one tests that the
 * guest may search it. */
static int64_t enter_folder(Host *host, int folder, const char *name)
{
    g_autofree char *within = g_strconcat(name, "/.", NULL);
    int fd = openat(folder, within, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    if (host->folder >= 0)
        close(host->folder);
    host->folder = fd;
    return 0;
}

int64_t sys_chdir(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    HostPath path;
    return path_to_use(host, FROM_WORKING_FOLDER(args[0]), 0, &path)
               ?: enter_folder(host, path.folder, path.name);
}

int64_t sys_fchdir(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return enter_folder(host, fd_argument(host, args[0]), ".");
}

/* NULL if the folder has been removed. */
static char *working_folder_name(const Host *host)
{
    struct stat status;
    if (host->folder < 0)
        return getcwd(NULL, 0);
    if (fstat(host->folder, &status) != 0 || status.st_nlink == 0)
        return NULL;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", host->folder);
    return g_file_read_link(link, NULL);
}

int64_t sys_getcwd(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    g_autofree char *name = working_folder_name(host);
    if (!name)
        return -ENOENT;
    size_t size = strlen(name) + 1;
    return size > args[1] ? -ERANGE : copy_out(host, args[0], name, size) ?: (int64_t)size;
}
