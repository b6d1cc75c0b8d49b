/* Extended attributes. Each call has three forms, for a path, for a link itself and for a
 * descriptor. All become the host's call on a descriptor's name in /proc. */
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "emu/env/calls/path_argument.h"

/* `args` are those that follow the file. */
typedef int64_t Operation(Host *host, const char *file, const uint64_t *args);

static int64_t set(Host *host, const char *file, const uint64_t *args)
{
    char name[PATH_MAX];
    if (args[2] > XATTR_SIZE_MAX)
        return -E2BIG;
    if (args[2] && !copy_in(host, host->staging, args[1], args[2]))
        return -EFAULT;
    int status = path_read_name(host, args[0], name);
    /* As root, the other kinds could give a file powers that reach beyond the sandbox. */
    if (status == 0 && host->bounds.sandbox >= 0 && !g_str_has_prefix(name, "user."))
        return -EOPNOTSUPP;
    return status
               ?: guest_result(setxattr(file, name, host->staging, args[2], int_argument(args[3])));
}

/* A size of 0 asks only how much room is needed. */
static int64_t copy_out_value(Host *host, ssize_t size, const uint64_t *buffer)
{
    return size <= 0 || !buffer[1] ? guest_result(size) : copy_out(host, buffer[0], host->staging, (size_t)size) ?: size;
}

static int64_t get(Host *host, const char *file, const uint64_t *args)
{
    char name[PATH_MAX];
    return path_read_name(host, args[0], name)
               ?: copy_out_value(host,
                                 getxattr(file, name, host->staging, MIN(args[2], XATTR_SIZE_MAX)),
                                 args + 1);
}

static int64_t list(Host *host, const char *file, const uint64_t *args)
{
    return copy_out_value(host, listxattr(file, host->staging, MIN(args[1], XATTR_LIST_MAX)), args);
}

static int64_t discard(Host *host, const char *file, const uint64_t *args)
{
    char name[PATH_MAX];
    return path_read_name(host, args[0], name) ?: guest_result(removexattr(file, name));
}

static bool changes_file(Operation *operation)
{
    return operation == set || operation == discard;
}

static int64_t on_host_descriptor(Host *host, Operation *operation, int fd, const uint64_t *args)
{
    g_autofree char *file = g_strdup_printf("/proc/self/fd/%d", fd);
    return fd < 0 ? fd : operation(host, file, args + 1);
}

static int64_t on_descriptor(Host *host, Operation *operation, const uint64_t *args)
{
    const Descriptor *file = descriptor_argument(host, args[0]);
    if (!file || descriptor_flags(file) & O_PATH)
        return -EBADF;
    return on_host_descriptor(
        host, operation, changes_file(operation) ? fd_to_change(host, args[0]) : file->fd, args);
}

static int64_t on_path(Host *host, Operation *operation, int flags, const uint64_t *args)
{
    HostPath path;
    int fd = (changes_file(operation) ? path_to_change : path_to_use)(
        host, FROM_WORKING_FOLDER(args[0]), flags, &path);
    if (fd < 0)
        return fd;
    bool stops_at_link = flags && !path.descriptor && !path.is_made_up;
    fd = (int)guest_result(
        openat(path.folder, path.name, O_PATH | O_CLOEXEC | (stops_at_link ? O_NOFOLLOW : 0)));
    int64_t result = on_host_descriptor(host, operation, fd, args);
    if (fd >= 0)
        close(fd);
    return result;
}

#define THREE_FORMS(call, operation)                                                               \
    int64_t sys_##call(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)            \
    {                                                                                              \
        return on_path(host, operation, 0, args);                                                  \
    }                                                                                              \
    int64_t sys_l##call(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)           \
    {                                                                                              \
        return on_path(host, operation, AT_SYMLINK_NOFOLLOW, args);                                \
    }                                                                                              \
    int64_t sys_f##call(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)           \
    {                                                                                              \
        return on_descriptor(host, operation, args);                                               \
    }

THREE_FORMS(setxattr, set)
THREE_FORMS(getxattr, get)
THREE_FORMS(listxattr, list)
THREE_FORMS(removexattr, discard)
