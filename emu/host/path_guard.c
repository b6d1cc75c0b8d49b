#include "emu/host/path_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as many as Linux follows */

/* Looks at a path of which only the last name can be a link. Returns 0 and that link's target,
 * which is empty for any other file, or a negative error number. */
static int inspect(int folder, const char *path, char target[PATH_MAX])
{
    int fd = openat(folder, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    struct statfs system;
    bool allowed = fstatfs(fd, &system) == 0 && system.f_type != PROC_SUPER_MAGIC;
    ssize_t length = readlinkat(fd, "", target, PATH_MAX - 1);
    target[MAX(length, 0)] = '\0';
    close(fd);
    return allowed ? 0 : -EACCES;
}

int path_guard_check(int folder, const char *path, bool follow_last_link)
{
    /* Each link is replaced by its target, so there is none before `start`. */
    g_autoptr(GString) route = g_string_new(path);
    unsigned links = 0;
    for (size_t start = 0; start < route->len;) {
        start += strspn(route->str + start, "/");
        size_t end = start + strcspn(route->str + start, "/");
        g_autofree char *prefix = g_strndup(route->str, end);
        char target[PATH_MAX] = "";
        int status = inspect(folder, prefix, target);
        if (status < 0)
            return status == -ENOENT ? 0 : status;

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
