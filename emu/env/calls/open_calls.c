/* openat. */
#include <unistd.h>

#include "emu/env/calls/path_argument.h"

static bool asks_to_write(int flags)
{
    return (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC);
}

static bool will_create(const HostPath *path, int flags)
{
    return (flags & O_TMPFILE) == O_TMPFILE ||
           (flags & O_CREAT && faccessat(path->folder, path->name, F_OK, AT_EACCESS) != 0 &&
            errno == ENOENT);
}

/* Opening a FIFO waits for its other end, unless it is for both directions. */
static bool must_not_wait_for_fifo(const Host *host, const HostPath *path, int flags)
{
    struct stat status;
    return !call_may_block(host) && !(flags & (O_NONBLOCK | O_PATH)) &&
           (flags & O_ACCMODE) != O_RDWR && fstatat(path->folder, path->name, &status, 0) == 0 &&
           S_ISFIFO(status.st_mode);
}

static int open_on_host(Host *host, const HostPath *path, int flags, mode_t mode)
{
    bool falls_short = file_mask_falls_short(&host->umask, mode) && will_create(path, flags);
    bool hurries = must_not_wait_for_fifo(host, path, flags);
    int host_flags = flags | O_CLOEXEC | O_NOCTTY | (hurries ? O_NONBLOCK : 0);
    int fd = (int)BLOCKING_CALL(host->interrupted, openat(path->folder, path->name, host_flags,
                                                          file_mask_apply(&host->umask, mode)));
    if (hurries && fd == -ENXIO)
        return (int)wait_for(host, UNWATCHABLE, 0);
    if (fd < 0)
        return fd;
    if (hurries)
        fcntl(fd, F_SETFL, flags);
    if (falls_short)
        file_mask_make_up(&host->umask, mode, fd, NULL);
    int number = descriptors_add(&host->descriptors, fd);
    Descriptor *file = descriptors_get(&host->descriptors, number);
    if (file) {
        file->lacks_writer = hurries;
        file->foreign = path->descriptor
                            ? path->descriptor->foreign
                            : path->is_read_only || g_str_equal(path->name, "/dev/null");
    }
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
    if (host->bounds.sandbox >= 0 && file->foreign && (makes_file || !has_access(file, flags)))
        return -EACCES;
    return open_on_host(host, path, flags, mode);
}

static int open_named(Host *host, const uint64_t *args, int flags)
{
    g_autofree char *name = memory_read_string(host->memory, args[1], PATH_MAX);
    bool follows = !(flags & O_NOFOLLOW) && !((flags & O_CREAT) && (flags & O_EXCL));
    HostPath path;
    int status = path_to_use(host, args, follows ? 0 : AT_SYMLINK_NOFOLLOW, &path);
    /* Of the host's proc file system, not even the names of descriptors can be opened. */
    if (name && g_str_has_prefix(name, "/proc/") && (status < 0 || !path.is_made_up))
        return -EACCES;
    if (status < 0)
        return status;
    if (path.is_read_only && (asks_to_write(flags) || will_create(&path, flags)))
        return -EACCES;
    if (path.is_made_up) /* its name for the host is a link */
        flags &= ~O_NOFOLLOW;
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
