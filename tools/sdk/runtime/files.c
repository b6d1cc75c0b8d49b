/* POSIX's file calls. */
#include "runtime.h"
#include "syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LINUX_AT_FDCWD = -100,
    LINUX_AT_SYMLINK_NOFOLLOW = 0x100,
    LINUX_AT_REMOVEDIR = 0x200,
    LINUX_TCGETS = 0x5401,
    LINUX_TERMIOS_SIZE = 64, /* at most */
    MAX_ENTROPY = 256,
};

typedef struct {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t special_device, padding1;
    int64_t size;
    int32_t block_size, padding2;
    int64_t blocks;
    struct {
        int64_t seconds, nanoseconds;
    } accessed, modified, changed;
    uint32_t padding3[2];
} LinuxStat;

_Static_assert(sizeof(LinuxStat) == 128, "RV64's struct stat");

static int open_flags_to_linux(int flags)
{
    static const struct {
        int picolibc, linux_kernel;
    } pairs[] = {
        {O_CREAT, 00100},      {O_EXCL, 00200},       {O_NOCTTY, 00400},  {O_TRUNC, 01000},
        {O_APPEND, 02000},     {O_NONBLOCK, 04000},   {O_SYNC, 04010000}, {O_DIRECTORY, 0200000},
        {O_NOFOLLOW, 0400000}, {O_CLOEXEC, 02000000},
    };
    int result = flags & O_ACCMODE;

    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (flags & pairs[i].picolibc)
            result |= pairs[i].linux_kernel;
    return result;
}

int __simt_open(const char *path, int flags, int mode)
{
    return CHECKED_SYSCALL(OPENAT, LINUX_AT_FDCWD, path, open_flags_to_linux(flags), mode);
}

REPLACEABLE int open(const char *path, int flags, ...)
{
    va_list arguments;

    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    return __simt_open(path, flags, mode);
}

REPLACEABLE int creat(const char *path, mode_t mode)
{
    return __simt_open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

REPLACEABLE int close(int fd)
{
    return CHECKED_SYSCALL(CLOSE, fd);
}

REPLACEABLE ssize_t read(int fd, void *buffer, size_t size)
{
    return CHECKED_SYSCALL(READ, fd, buffer, size);
}

REPLACEABLE ssize_t write(int fd, const void *data, size_t size)
{
    return CHECKED_SYSCALL(WRITE, fd, data, size);
}

REPLACEABLE off_t lseek(int fd, off_t offset, int whence)
{
    return CHECKED_SYSCALL(LSEEK, fd, offset, whence);
}

REPLACEABLE int isatty(int fd)
{
    char termios[LINUX_TERMIOS_SIZE];

    return CHECKED_SYSCALL(IOCTL, fd, LINUX_TCGETS, termios) == 0;
}

static int convert_stat(const LinuxStat *from, struct stat *to)
{
    *to = (struct stat){
        .st_dev = from->device,
        .st_ino = from->inode,
        .st_mode = from->mode,
        .st_nlink = from->links,
        .st_uid = from->user,
        .st_gid = from->group,
        .st_rdev = from->special_device,
        .st_size = from->size,
        .st_blksize = from->block_size,
        .st_blocks = from->blocks,
        .st_atim = {from->accessed.seconds, from->accessed.nanoseconds},
        .st_mtim = {from->modified.seconds, from->modified.nanoseconds},
        .st_ctim = {from->changed.seconds, from->changed.nanoseconds},
    };
    if (to->st_size != from->size) {
        errno = EOVERFLOW;
        return -1;
    }
    return 0;
}

static int stat_path(const char *path, struct stat *status, int flags)
{
    LinuxStat raw;

    if (CHECKED_SYSCALL(NEWFSTATAT, LINUX_AT_FDCWD, path, &raw, flags) < 0)
        return -1;
    return convert_stat(&raw, status);
}

REPLACEABLE int stat(const char *restrict path, struct stat *restrict status)
{
    return stat_path(path, status, 0);
}

REPLACEABLE int lstat(const char *restrict path, struct stat *restrict status)
{
    return stat_path(path, status, LINUX_AT_SYMLINK_NOFOLLOW);
}

REPLACEABLE int fstat(int fd, struct stat *status)
{
    LinuxStat raw;

    return CHECKED_SYSCALL(FSTAT, fd, &raw) < 0 ? -1 : convert_stat(&raw, status);
}

REPLACEABLE int mkdir(const char *path, mode_t mode)
{
    return CHECKED_SYSCALL(MKDIRAT, LINUX_AT_FDCWD, path, mode);
}

REPLACEABLE int rmdir(const char *path)
{
    return CHECKED_SYSCALL(UNLINKAT, LINUX_AT_FDCWD, path, LINUX_AT_REMOVEDIR);
}

REPLACEABLE int unlink(const char *path)
{
    return CHECKED_SYSCALL(UNLINKAT, LINUX_AT_FDCWD, path, 0);
}

REPLACEABLE int remove(const char *path)
{
    long result = SYSCALL(UNLINKAT, LINUX_AT_FDCWD, path, 0);

    if (result == -EISDIR)
        result = SYSCALL(UNLINKAT, LINUX_AT_FDCWD, path, LINUX_AT_REMOVEDIR);
    return __simt_check_result(result);
}

REPLACEABLE int rename(const char *from, const char *to)
{
    return CHECKED_SYSCALL(RENAMEAT2, LINUX_AT_FDCWD, from, LINUX_AT_FDCWD, to, 0);
}

/* Linux never cuts a request of up to MAX_ENTROPY bytes short. */
REPLACEABLE int getentropy(void *buffer, size_t size)
{
    if (size > MAX_ENTROPY) {
        errno = EIO;
        return -1;
    }
    return CHECKED_SYSCALL(GETRANDOM, buffer, size, 0) < 0 ? -1 : 0;
}
