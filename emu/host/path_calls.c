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

    path->folder = host->folder;
    if (int_argument(args[0]) == AT_FDCWD || g_path_is_absolute(path->name))
        return 0;
    const Descriptor *folder = descriptors_get(&host->descriptors, int_argument(args[0]));
    if (!folder)
        return -EBADF;
    path->folder = folder->fd;
    return 0;
}

/* The same, and checks that the guest may use it so. */
static int read_allowed_path(const Host *host, const uint64_t *args, Path *path, PathUse use)
{
    int status = read_path(host, args, path);
    return status < 0 ? status : path_guard_check(host->sandbox, path->folder, path->name, use);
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

static bool is_list_of_cpus(const char *name)
{
    static const char *const names[] = {"/sys/devices/system/cpu/online",
                                        "/sys/devices/system/cpu/possible",
                                        "/sys/devices/system/cpu/present", NULL};
    return g_strv_contains(names, name);
}

/* Other flags are ignored, and O_NONBLOCK bears only on the opening itself. */
static int host_open_flags(uint64_t guest_flags)
{
    static const struct {
        unsigned guest;
        int host;
    } flags[] = {
        {GUEST_O_WRONLY, O_WRONLY},     {GUEST_O_RDWR, O_RDWR},
        {GUEST_O_CREAT, O_CREAT},       {GUEST_O_EXCL, O_EXCL},
        {GUEST_O_TRUNC, O_TRUNC},       {GUEST_O_APPEND, O_APPEND},
        {GUEST_O_NONBLOCK, O_NONBLOCK}, {GUEST_O_DSYNC, O_DSYNC},
        {GUEST_O_SYNC, O_SYNC},         {GUEST_O_DIRECTORY, O_DIRECTORY},
        {GUEST_O_NOFOLLOW, O_NOFOLLOW},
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
        return descriptors_duplicate(&host->descriptors, named, 0);
    if (is_list_of_cpus(path.name)) {
        g_autofree char *list = g_strdup_printf("0-%u\n", host->cpus - 1);
        return descriptors_add_text(&host->descriptors, list);
    }

    int flags = host_open_flags(args[2]);
    status = path_guard_check(host->sandbox, path.folder, path.name,
                              flags & O_NOFOLLOW ? PATH_LINK : PATH_FILE);
    if (status < 0)
        return status;
    int fd = open_patiently(host, &path, flags, args[3] & ALLPERMS);
    return fd < 0 ? fd : descriptors_add(&host->descriptors, fd);
}

int64_t sys_newfstatat(Host *host, ThreadId thread, const uint64_t *args)
{
    Path path;
    int status = read_path(host, args, &path);
    if (status < 0)
        return status;
    bool is_descriptor = !path.name[0] && (args[3] & AT_EMPTY_PATH);
    int named = is_descriptor ? int_argument(args[0]) : named_descriptor(path.name);
    if (named >= 0)
        return sys_fstat(host, thread, (const uint64_t[]){(uint64_t)named, args[2]});

    int flags = int_argument(args[3]);
    status = path_guard_check(host->sandbox, path.folder, path.name,
                              flags & AT_SYMLINK_NOFOLLOW ? PATH_LINK : PATH_FILE);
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
    int status = read_allowed_path(host, args, &path, PATH_ENTRY);
    return status < 0 ? status : guest_result(mkdirat(path.folder, path.name, args[2] & ALLPERMS));
}

int64_t sys_unlinkat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path path;
    int status = read_allowed_path(host, args, &path, PATH_ENTRY);
    if (status < 0)
        return status;
    return guest_result(unlinkat(path.folder, path.name, int_argument(args[2])));
}

int64_t sys_renameat2(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path from, to;
    int status = read_allowed_path(host, args, &from, PATH_ENTRY);
    if (status >= 0)
        status = read_allowed_path(host, args + 2, &to, PATH_ENTRY);
    if (status < 0)
        return status;
    return guest_result(renameat2(from.folder, from.name, to.folder, to.name, (unsigned)args[4]));
}

int64_t sys_faccessat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path path;
    int status = read_allowed_path(host, args, &path, PATH_FILE);
    return status < 0 ? status
                      : guest_result(faccessat(path.folder, path.name, int_argument(args[2]), 0));
}

int64_t sys_readlinkat(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path path = {0};
    char target[PATH_MAX];
    int64_t length = read_allowed_path(host, args, &path, PATH_LINK);
    if (strncmp(path.name, "/proc/self/exe", sizeof path.name) == 0)
        length = realpath(host->argv[0], target) ? (int64_t)strlen(target) : -errno;
    else if (length == 0)
        length = guest_result(readlinkat(path.folder, path.name, target, sizeof target));
    if (length < 0)
        return length;
    length = (int64_t)MIN((uint64_t)length, args[3]);
    return copy_out(host, args[2], target, (size_t)length) ?: length;
}

/* The emulator's own working folder stays as it is. */
int64_t sys_chdir(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Path path;
    int status =
        read_allowed_path(host, (uint64_t[]){(uint64_t)AT_FDCWD, args[0]}, &path, PATH_FILE);
    if (status < 0)
        return status;
    int fd = openat(path.folder, path.name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    if (host->folder >= 0)
        close(host->folder);
    host->folder = fd;
    return 0;
}

int64_t sys_getcwd(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", host->folder);
    g_autofree char *name = host->folder >= 0 ? g_file_read_link(link, NULL) : g_get_current_dir();
    if (!name)
        return -ENOENT;
    size_t size = strlen(name) + 1;
    return size > args[1] ? -ERANGE : copy_out(host, args[0], name, size) ?: (int64_t)size;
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

/* ---- newlib's calls, which name no folder ---- */

static int64_t call_here(SyscallHandler *handler, Host *host, ThreadId thread, const uint64_t *args)
{
    return handler(host, thread, (uint64_t[]){(uint64_t)AT_FDCWD, args[0], args[1], 0});
}

/* Some versions of newlib number the flags as Linux does, and the others as BSD does. Only the
 * first use the bit of GUEST_O_CREAT, and they do whenever they create a file. */
int64_t sys_open(Host *host, ThreadId thread, const uint64_t *args)
{
    static const unsigned from_bsd[][2] = {{0x8, GUEST_O_APPEND},
                                           {0x200, GUEST_O_CREAT},
                                           {0x400, GUEST_O_TRUNC},
                                           {0x800, GUEST_O_EXCL}};
    uint64_t flags = args[1] & O_ACCMODE;
    for (size_t i = 0; i < G_N_ELEMENTS(from_bsd); i++)
        flags |= args[1] & from_bsd[i][0] ? from_bsd[i][1] : 0;
    return sys_openat(host, thread,
                      (uint64_t[]){(uint64_t)AT_FDCWD, args[0],
                                   args[1] & GUEST_O_CREAT ? args[1] : flags, args[2]});
}

int64_t sys_unlink(Host *host, ThreadId thread, const uint64_t *args)
{
    return call_here(sys_unlinkat, host, thread, (uint64_t[]){args[0], 0});
}

int64_t sys_stat(Host *host, ThreadId thread, const uint64_t *args)
{
    return call_here(sys_newfstatat, host, thread, args);
}

int64_t sys_mkdir(Host *host, ThreadId thread, const uint64_t *args)
{
    return call_here(sys_mkdirat, host, thread, args);
}

int64_t sys_access(Host *host, ThreadId thread, const uint64_t *args)
{
    return call_here(sys_faccessat, host, thread, args);
}
