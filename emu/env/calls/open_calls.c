/* openat, and the names that mean something else to the guest than to the emulator. */
#include <unistd.h>

#include "emu/env/calls/path_argument.h"

static bool is_list_of_cpus(const char *name)
{
    static const char *const names[] = {"/sys/devices/system/cpu/online",
                                        "/sys/devices/system/cpu/possible",
                                        "/sys/devices/system/cpu/present", NULL};
    return g_strv_contains(names, name);
}

static bool asks_to_write(int flags)
{
    return (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC);
}

static int open_list_of_cpus(Host *host, int flags)
{
    if (flags & O_DIRECTORY)
        return -ENOTDIR;
    if (asks_to_write(flags))
        return -EACCES;
    g_autofree char *list =
        host->cpus > 1 ? g_strdup_printf("0-%u\n", host->cpus - 1) : g_strdup("0\n");
    return descriptors_add_text(&host->descriptors, list);
}

static bool will_create(const HostPath *path, int flags)
{
    return (flags & O_TMPFILE) == O_TMPFILE ||
           (flags & O_CREAT && faccessat(path->folder, path->name, F_OK, AT_EACCESS) != 0 &&
            errno == ENOENT);
}

/* Opening a FIFO waits for its other end. */
static int open_on_host(Host *host, const HostPath *path, int flags, mode_t mode)
{
    bool falls_short = file_mask_falls_short(&host->umask, mode) && will_create(path, flags);
    int fd = (int)BLOCKING_CALL(host->interrupted,
                                openat(path->folder, path->name, flags | O_CLOEXEC | O_NOCTTY,
                                       file_mask_apply(&host->umask, mode)));
    if (fd >= 0 && falls_short)
        file_mask_make_up(&host->umask, mode, fd, NULL);
    int number = fd < 0 ? fd : descriptors_add(&host->descriptors, fd);
    if (number >= 0)
        descriptors_get(&host->descriptors, number)->foreign =
            path->descriptor ? path->descriptor->foreign : g_str_equal(path->name, "/dev/null");
    return number;
}

/* Whether `flags` ask for no more than a descriptor can do already. */
static bool has_access(const Descriptor *file, int flags)
{
    int had = descriptor_flags(file);
    bool reads = (flags & O_ACCMODE) != O_WRONLY;
    return (flags & O_PATH) || (!(had & O_PATH) && !(reads && (had & O_ACCMODE) == O_WRONLY) &&
                                !(asks_to_write(flags) && (had & O_ACCMODE) == O_RDONLY));
}

/* Linux opens the file afresh. A standard stream is shared instead if it is output, which then
 * stays in order and is never cut short, or if it is no regular file, as a socket cannot be opened
 * and another user's pipe or terminal may not. */
static bool is_shared_when_opened(const Descriptor *file, int flags)
{
    struct stat status;
    return file->inherited && has_access(file, flags) &&
           !(flags & (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_EXCL)) &&
           ((file->stream != STREAM_NONE && asks_to_write(flags)) ||
            (fstat(file->fd, &status) == 0 && !S_ISREG(status.st_mode)));
}

static int share_stream(Host *host, const Descriptor *file, int flags)
{
    DescriptorTable *table = &host->descriptors;
    int number = descriptors_duplicate(table, (int)(file - table->entries), 0);
    if (number < 0)
        return number;
    Descriptor *copy = descriptors_get(table, number);
    g_rc_box_release(copy->inherited);
    copy->inherited = g_rc_box_new(Inherited);
    copy->inherited->nonblocking = flags & O_NONBLOCK;
    return number;
}

static int open_descriptor_again(Host *host, const HostPath *path, int flags, mode_t mode)
{
    const Descriptor *file = path->descriptor;
    if (is_shared_when_opened(file, flags))
        return share_stream(host, file, flags);
    bool makes_file = (flags & O_TMPFILE) == O_TMPFILE;
    if (host->sandbox >= 0 && file->foreign && (makes_file || !has_access(file, flags)))
        return -EACCES;
    return open_on_host(host, path, flags, mode);
}

static int open_named(Host *host, const uint64_t *args, int flags)
{
    g_autofree char *name = memory_read_string(host->memory, args[1], PATH_MAX);
    if (name && is_list_of_cpus(name))
        return open_list_of_cpus(host, flags);
    if (name && g_str_has_prefix(name, "/proc/")) /* not even the names of descriptors */
        return -EACCES;

    bool follows = !(flags & O_NOFOLLOW) && !((flags & O_CREAT) && (flags & O_EXCL));
    HostPath path;
    int status = path_to_use(host, args, follows ? 0 : AT_SYMLINK_NOFOLLOW, &path);
    if (status < 0)
        return status;
    if (descriptors_full(&host->descriptors)) /* before anything is created or emptied */
        return -EMFILE;
    /* This would give the guest the link itself, which is in the proc file system. */
    if (path.descriptor && (flags & O_PATH) && (flags & O_NOFOLLOW))
        return -EACCES;
    return (path.descriptor ? open_descriptor_again : open_on_host)(host, &path, flags,
                                                                    args[3] & ALLPERMS);
}

int64_t sys_openat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = open_flags_to_host((unsigned)args[2]);
    if (flags & O_PATH) /* Linux ignores the others */
        flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    return descriptors_mark_close_on_exec(&host->descriptors, open_named(host, args, flags),
                                          flags & O_CLOEXEC);
}
