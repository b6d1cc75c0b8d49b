/* System calls that take a file's name. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "emu/host/calls.h"
#include "emu/host/path_guard.h"

typedef struct {
    int folder; /* a host descriptor, or AT_FDCWD */
    char name[PATH_MAX];
} Path;

/* Reads a folder's descriptor and a name from two arguments. Returns 0 or a negative error. */
static int read_path(const Host *host, const uint64_t *args, Path *path)
{
    size_t length = 0;
    do {
        if (length == sizeof path->name)
            return -ENAMETOOLONG;
        if (!memory_read(host->memory, args[1] + length, &path->name[length], 1))
            return -EFAULT;
    } while (path->name[length++]);

    path->folder = AT_FDCWD;
    if (int_argument(args[0]) == AT_FDCWD || g_path_is_absolute(path->name))
        return 0;
    const Descriptor *folder = descriptors_get(&host->descriptors, int_argument(args[0]));
    if (!folder)
        return -EBADF;
    path->folder = folder->fd;
    return 0;
}

/* The same for a call that acts on a folder's entry, and so follows no link in the last name. */
static int read_entry_path(const Host *host, const uint64_t *args, Path *path)
{
    int status = read_path(host, args, path);
    return status < 0 ? status : path_guard_check(path->folder, path->name, false);
}

/* The guest's descriptor that a name such as /dev/stdout stands for, or -1. */
static int named_descriptor(const char *name)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (int number = 0; number < (int)G_N_ELEMENTS(standard); number++) {
        if (g_str_equal(name, standard[number]))
            return number;
    }
    static const char prefix[] = "/dev/fd/";
    guint64 number;
    bool numbered =
        g_str_has_prefix(name, prefix) &&
        g_ascii_string_to_unsigned(name + strlen(prefix), 10, 0, INT_MAX, &number, NULL);
    return numbered ? (int)number : -1;
}

/* Linux numbers these flags differently from one processor to the next. Others are ignored, and
 * O_NONBLOCK bears only on the opening itself. */
static int host_open_flags(uint64_t guest_flags)
{
    static const struct {
        unsigned guest;
        int host;
    } flags[] = {
        {0x1, O_WRONLY},    {0x2, O_RDWR},          {0x40, O_CREAT},       {0x80, O_EXCL},
        {0x200, O_TRUNC},   {0x400, O_APPEND},      {0x800, O_NONBLOCK},   {0x1000, O_DSYNC},
        {0x100000, O_SYNC}, {0x10000, O_DIRECTORY}, {0x20000, O_NOFOLLOW},
    };
    int host_flags = O_CLOEXEC | O_NOCTTY;
    for (size_t index = 0; index < G_N_ELEMENTS(flags); index++)
        host_flags |= guest_flags & flags[index].guest ? flags[index].host : 0;
    return host_flags;
}

/* Opening a FIFO waits for its other end. */
static int open_patiently(Host *host, const Path *path, int flags, mode_t mode)
{
    console_flush(host->console);
    while (!*host->interrupted) {
        int fd = openat(path->folder, path->name, flags, mode);
        if (fd >= 0 || errno != EINTR)
            return (int)guest_result(fd);
    }
    return -EINTR;
}

int64_t sys_openat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path path;
    int status = read_path(host, args, &path);
    if (status < 0)
        return status;
    if (descriptors_full(&host->descriptors))
        return -EMFILE;
    int named = named_descriptor(path.name);
    if (named >= 0)
        return descriptors_duplicate(&host->descriptors, named);

    int flags = host_open_flags(args[2]);
    status = path_guard_check(path.folder, path.name, !(flags & O_NOFOLLOW));
    if (status < 0)
        return status;
    int fd = open_patiently(host, &path, flags, args[3] & ALLPERMS);
    return fd < 0 ? fd : descriptors_add(&host->descriptors, fd, STREAM_NONE);
}

int64_t sys_newfstatat(Host *host, ThreadId thread, const uint64_t *args)
{
    Path path;
    int status = read_path(host, args, &path);
    if (status < 0)
        return status;
    int named = named_descriptor(path.name);
    if (named >= 0)
        return sys_fstat(host, thread, (const uint64_t[]){(uint64_t)named, args[2]});

    int flags = int_argument(args[3]);
    status = path_guard_check(path.folder, path.name, !(flags & AT_SYMLINK_NOFOLLOW));
    if (status < 0)
        return status;
    struct stat found;
    if (fstatat(path.folder, path.name, &found, flags) != 0)
        return -errno;
    return copy_out_status(host, args[2], &found);
}

int64_t sys_mkdirat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path path;
    int status = read_entry_path(host, args, &path);
    return status < 0 ? status : guest_result(mkdirat(path.folder, path.name, args[2] & ALLPERMS));
}

int64_t sys_unlinkat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path path;
    int status = read_entry_path(host, args, &path);
    if (status < 0)
        return status;
    return guest_result(unlinkat(path.folder, path.name, int_argument(args[2])));
}

int64_t sys_renameat2(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path from, to;
    int status = read_entry_path(host, args, &from);
    if (status >= 0)
        status = read_entry_path(host, args + 2, &to);
    if (status < 0)
        return status;
    return guest_result(renameat2(from.folder, from.name, to.folder, to.name, (unsigned)args[4]));
}
