#include "emu/host/path_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as many as Linux follows */

/* /dev/mem, /dev/kmem and /dev/port, under any name. */
static bool is_physical_memory(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISCHR(status.st_mode) && major(status.st_rdev) == 1 &&
           minor(status.st_rdev) <= 4 && minor(status.st_rdev) != 3;
}

/* Looks at a path of which only the last name can be a link. Returns 0 and that link's target,
 * which is empty for any other file, or a negative error number. */
static int inspect(int folder, const char *path, char target[PATH_MAX])
{
    int fd = openat(folder, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    struct statfs system;
    bool allowed =
        fstatfs(fd, &system) == 0 && system.f_type != PROC_SUPER_MAGIC && !is_physical_memory(fd);
    ssize_t length = readlinkat(fd, "", target, PATH_MAX - 1);
    target[MAX(length, 0)] = '\0';
    close(fd);
    return allowed ? 0 : -EACCES;
}

/* Replaces each link in the route by its target, and cuts it after the first missing name. */
static int resolve(int folder, GString *route, bool follow_last_link)
{
    unsigned links = 0;
    for (size_t start = 0; start < route->len;) {
        start += strspn(route->str + start, "/");
        size_t end = start + strcspn(route->str + start, "/");
        g_autofree char *prefix = g_strndup(route->str, end);
        char target[PATH_MAX] = "";
        int status = inspect(folder, prefix, target);
        if (status < 0) {
            g_string_truncate(route, end);
            return status == -ENOENT ? 0 : status;
        }

        if (!target[0] || (end == route->len && !follow_last_link)) {
            start = end;
            continue;
        }
        if (++links > MAX_LINKS)
            return -ELOOP;
        if (g_path_is_absolute(target))
            start = 0;
        g_string_erase(route, (gssize)start, (gssize)(end - start));
        g_string_insert(route, (gssize)start, target);
    }
    return 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_open_as(int fd, const struct stat *file)
{
    struct stat status;
    return fstat(fd, &status) == 0 && same_file(&status, file);
}

/* Climbs from a folder towards the root, until it meets a bound. */
static int check_bounds(PathBounds bounds, int folder, const char *path)
{
    struct stat here, below = {0};
    int verdict = -EACCES, fd = openat(folder, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    while (fd >= 0) {
        bool goes_on = fstat(fd, &here) == 0 && !same_file(&here, &below);
        if (goes_on && is_open_as(bounds.sandbox, &here))
            verdict = 0;
        else if (goes_on && is_open_as(bounds.libraries, &here))
            verdict = PATH_READ_ONLY;
        int parent = goes_on && verdict < 0 ? openat(fd, "..", O_PATH | O_CLOEXEC) : -1;
        close(fd);
        fd = parent;
        below = here;
    }
    return verdict;
}

/* The guest makes its calls one at a time, so it cannot change the route after this check. */
int path_guard_check(PathBounds bounds, int folder, const char *path, PathUse use)
{
    g_autoptr(GString) route = g_string_new(path);
    int status = resolve(folder, route, use == PATH_FILE);
    if (bounds.sandbox < 0)
        return status;
    while (route->len > 1 && route->str[route->len - 1] == '/')
        g_string_truncate(route, route->len - 1);
    struct stat found;
    bool is_folder =
        fstatat(folder, route->str, &found, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(found.st_mode);
    g_autofree char *parent =
        is_folder ? g_build_filename(route->str, use == PATH_ENTRY ? ".." : ".", NULL)
                  : g_path_get_dirname(route->str);
    int verdict = check_bounds(bounds, folder, parent);
    return verdict < 0 ? verdict : status ?: verdict;
}
