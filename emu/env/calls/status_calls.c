/* System calls that read or change what is known about a file: its mode, owner and times. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "emu/env/calls/path_argument.h"

/* Every architecture has this number, but older C libraries have no name for it. */
enum { HOST_FCHMODAT2 = 452 };

typedef struct {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t special_device, unused1;
    int64_t size;
    int32_t block_size, unused2;
    int64_t blocks;
    int64_t accessed[2], modified[2], changed[2]; /* seconds and nanoseconds */
    uint32_t unused3[2];
} GuestStat;

static int64_t copy_out_status(Host *host, GuestAddr to, const struct stat *status)
{
    GuestStat guest = {
        .device = status->st_dev,
        .inode = status->st_ino,
        .mode = status->st_mode,
        .links = (uint32_t)status->st_nlink,
        .user = status->st_uid,
        .group = status->st_gid,
        .special_device = status->st_rdev,
        .size = status->st_size,
        .block_size = (int32_t)status->st_blksize,
        .blocks = status->st_blocks,
        .accessed = {status->st_atim.tv_sec, status->st_atim.tv_nsec},
        .modified = {status->st_mtim.tv_sec, status->st_mtim.tv_nsec},
        .changed = {status->st_ctim.tv_sec, status->st_ctim.tv_nsec},
    };
    return copy_out(host, to, &guest, sizeof guest);
}

int64_t sys_fstat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct stat found;
    return guest_result(fstat(fd_argument(host, args[0]), &found))
               ?: copy_out_status(host, args[1], &found);
}

enum {
    LOOKUP_FLAGS = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH,
    STATUS_FLAGS = LOOKUP_FLAGS | AT_NO_AUTOMOUNT | AT_STATX_SYNC_TYPE,
};

int64_t sys_newfstatat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[3]);
    HostPath path;
    struct stat found;
    if (flags & ~STATUS_FLAGS)
        return -EINVAL;
    return path_to_use(host, args, flags, &path)
               ?: guest_result(fstatat(path.folder, path.name, &found, flags))
                      ?: copy_out_status(host, args[2], &found);
}

/* struct statx has one layout on all processors. */
int64_t sys_statx(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[2]);
    HostPath path;
    struct statx found;
    if (flags & ~STATUS_FLAGS)
        return -EINVAL;
    return path_to_use(host, args, flags, &path)
               ?: guest_result(statx(path.folder, path.name, flags, (unsigned)args[3], &found))
                      ?: copy_out(host, args[4], &found, sizeof found);
}

static int64_t copy_out_file_system(Host *host, int fd, GuestAddr to)
{
    struct statfs found;
    G_STATIC_ASSERT(sizeof found == 120);
    return guest_result(fstatfs(fd, &found)) ?: copy_out(host, to, &found, sizeof found);
}

int64_t sys_fstatfs(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return copy_out_file_system(host, fd_argument(host, args[0]), args[1]);
}

int64_t sys_statfs(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    HostPath path;
    int64_t fd = path_to_use(host, FROM_WORKING_FOLDER(args[0]), 0, &path)
                     ?: guest_result(openat(path.folder, path.name, O_PATH | O_CLOEXEC));
    if (fd < 0)
        return fd;
    int64_t result = copy_out_file_system(host, (int)fd, args[1]);
    close((int)fd);
    return result;
}

static int64_t check_access(Host *host, const uint64_t *args, int flags)
{
    int mode = int_argument(args[2]);
    HostPath path;
    if ((mode & ~(R_OK | W_OK | X_OK)) || (flags & ~(LOOKUP_FLAGS | AT_EACCESS)))
        return -EINVAL;
    int status = path_to_use(host, args, flags, &path)
                     ?: (int)guest_result(faccessat(path.folder, path.name, mode, flags));
    return status ?: path.is_read_only && mode & W_OK ? -EACCES : 0;
}

int64_t sys_faccessat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return check_access(host, args, 0);
}

int64_t sys_faccessat2(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return check_access(host, args, int_argument(args[3]));
}

int64_t sys_fchmod(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int fd = fd_to_change(host, args[0]);
    return fd < 0 ? fd : guest_result(fchmod(fd, args[1] & ALLPERMS));
}

int64_t sys_fchmodat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    HostPath path;
    return path_to_change(host, args, 0, &path)
               ?: guest_result(fchmodat(path.folder, path.name, args[2] & ALLPERMS, 0));
}

/* The call has one number on all processors. Before Linux 6.6 the host answers ENOSYS, and the
 * guest's C library does without. */
int64_t sys_fchmodat2(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[3]);
    HostPath path;
    if (flags & ~LOOKUP_FLAGS)
        return -EINVAL;
    return path_to_change(host, args, flags, &path)
               ?: guest_result(
                      syscall(HOST_FCHMODAT2, path.folder, path.name, args[2] & ALLPERMS, flags));
}

int64_t sys_fchown(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int fd = fd_to_change(host, args[0]);
    return fd < 0 ? fd : guest_result(fchown(fd, (uid_t)args[1], (gid_t)args[2]));
}

int64_t sys_fchownat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[4]);
    HostPath path;
    if (flags & ~LOOKUP_FLAGS)
        return -EINVAL;
    return path_to_change(host, args, flags, &path)
               ?: guest_result(
                      fchownat(path.folder, path.name, (uid_t)args[2], (gid_t)args[3], flags));
}

/* With no name at all, the descriptor is the file. */
int64_t sys_utimensat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[3]);
    struct timespec times[2] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_NOW}};
    if (args[2] && !copy_in(host, times, args[2], sizeof times))
        return -EFAULT;
    if (times[0].tv_nsec == UTIME_OMIT && times[1].tv_nsec == UTIME_OMIT)
        return 0;
    if (!args[1] && int_argument(args[0]) != AT_FDCWD) {
        int fd = flags ? -EINVAL : fd_to_change(host, args[0]);
        return fd < 0 ? fd : guest_result(futimens(fd, times));
    }
    HostPath path;
    if (flags & ~LOOKUP_FLAGS)
        return -EINVAL;
    return path_to_change(host, args, flags, &path)
               ?: guest_result(utimensat(path.folder, path.name, times, flags));
}
