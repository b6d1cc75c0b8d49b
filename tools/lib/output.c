#include "tools/lib/output.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "emu/base/error.h"
#include "emu/base/signal_mask.h"

enum { MAX_LINKS = 40, GRACE_MILLISECONDS = 300, NEW_FILE_MODE = 0666 };

/* ---- Files and their names ---- */

/* A forgotten file name, as in `--trace PROGRAM ARGUMENT`, must not cost the user the program. */
static bool holds_elf(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    char magic[SELFMAG] = {0};
    FILE *file = fopen(path, "rbe");
    bool found =
        file && fread(magic, 1, SELFMAG, file) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
    if (file)
        fclose(file);
    return found;
}

static bool is_file(int fd, const struct stat *file)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

static bool same_file(int a, int b)
{
    struct stat status;
    return fstat(b, &status) == 0 && is_file(a, &status);
}

/* Like realpath, but the file need not exist. A link in /proc, where /dev/fd leads, stands for an
 * open file and not for a name, so it is not followed. */
static char *follow_links(const char *path)
{
    g_autofree char *next = g_strdup(path);
    for (unsigned links = 0; links < MAX_LINKS; links++) {
        g_autofree char *given = g_path_get_dirname(next), *name = g_path_get_basename(next);
        g_autofree char *folder = realpath(given, NULL);
        if (!folder)
            return NULL;
        g_autofree char *whole = g_build_filename(folder, name, NULL);
        g_autofree char *link = g_file_read_link(whole, NULL);
        if (!link || g_str_has_prefix(folder, "/proc/"))
            return g_steal_pointer(&whole);
        g_free(next);
        next = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
    errno = ELOOP;
    return NULL;
}

static char *temporary_name(const char *folder)
{
    g_autofree char *unique = g_uuid_string_random();
    return g_strdup_printf("%s/.rvsimt-%s", folder, unique);
}

/* Makes a file without a name, which vanishes if the process dies. Where O_TMPFILE is lacking, as
 * on NFS, the file has a name for a moment. */
static int open_nameless(const char *folder, mode_t mode)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (fd >= 0)
        return fd;
    g_autofree char *name = temporary_name(folder);
    fd = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (fd >= 0)
        unlink(name);
    return fd;
}

/* Works only for a file from O_TMPFILE. */
static bool give_name(int fd, const char *name)
{
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* ---- Opening and writing ---- */

/* Returns the descriptor to write to: a draft for a regular file, and otherwise the file itself.
 * The file behind stdout or stderr is written through that descriptor, so the two share an offset.
 */
static int open_descriptor(Output *output)
{
    if (g_str_equal(output->path, "-"))
        return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    bool exists = stat(output->path, &status) == 0;
    if (!exists && (errno != ENOENT || g_str_has_suffix(output->path, "/")))
        return -1;
    for (int standard = STDOUT_FILENO; exists && standard <= STDERR_FILENO; standard++) {
        if (is_file(standard, &status) && (fcntl(standard, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return fcntl(standard, F_DUPFD_CLOEXEC, 0);
    }
    if (exists) {
        int fd = open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        if (fd < 0 || !S_ISREG(status.st_mode))
            return fd;
        output->earlier = fd;
    }
    if (!(output->target = follow_links(output->path)))
        return -1;
    g_autofree char *folder = g_path_get_dirname(output->target);
    int draft = open_nameless(folder, exists ? S_IRUSR | S_IWUSR : NEW_FILE_MODE);
    return draft < 0 && exists ? open_nameless(g_get_tmp_dir(), S_IRUSR | S_IWUSR) : draft;
}

/* Once the run has been interrupted, a slow reader gets only a moment to take what is left. Returns
 * whether more can be written. */
static bool await_reader(Output *output)
{
    int64_t now = g_get_monotonic_time() / 1000;
    output->deadline = output->deadline ?: now + GRACE_MILLISECONDS;
    return now < output->deadline &&
           blocking_ready(output->fd, POLLOUT, (int)(output->deadline - now));
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
    Output *output = cookie;
    for (size_t done = 0, written = 0; done < size && !output->failure; done += written) {
        int result =
            blocking_write(output->fd, bytes + done, size - done, &written, output->ending);
        if (result != -EINTR || !await_reader(output))
            output->failure = -result;
    }
    return output->failure ? 0 : (ssize_t)size;
}

bool output_open(Output *output, const char *option, const char *path, Interrupt ending,
                 GError **error)
{
    *output = (Output){.option = option, .path = path, .fd = -1, .earlier = -1, .ending = ending};
    if (!path)
        return true;
    if (holds_elf(path))
        return error_set(error, ERROR_FILE,
                         "%s: '%s' is an ELF file, and would be overwritten; name another file, "
                         "and then the program",
                         option, path);
    if ((output->fd = open_descriptor(output)) < 0 ||
        !(output->file = fopencookie(output, "w", (cookie_io_functions_t){.write = write_bytes})))
        return error_set(error, ERROR_FILE,
                         "%s: cannot write '%s': %s; name a file in a folder that you can write to",
                         option, path, g_strerror(errno));
    if (isatty(output->fd))
        setlinebuf(output->file);
    return true;
}

bool output_check_distinct(const Output *a, const Output *b, GError **error)
{
    if (a->target && b->target &&
        (g_str_equal(a->target, b->target) || same_file(a->earlier, b->earlier)))
        return error_set(error, ERROR_FILE, "%s and %s both name '%s'; give each a file of its own",
                         a->option, b->option, a->path);
    return true;
}

bool output_check_spares(const Output *output, const char *input, const char *role, GError **error)
{
    struct stat status;
    if (input && stat(input, &status) == 0 && S_ISREG(status.st_mode) &&
        (is_file(output->earlier, &status) || is_file(output->fd, &status)))
        return error_set(error, ERROR_FILE,
                         "%s: '%s' is %s, and would be overwritten; name another file",
                         output->option, output->path, role);
    return true;
}

bool output_replaces(const Output *output)
{
    return output->earlier >= 0;
}

void output_show_early(Output *output)
{
    if (output->target && !output_replaces(output))
        output->is_early = give_name(output->fd, output->target);
}

bool output_flush(Output *output, GError **error)
{
    if (output->file)
        fflush(output->file); /* write_bytes notes a failure */
    return !output->failure || error_set(error, ERROR_FILE, "%s: cannot write '%s': %s",
                                         output->option, output->path, g_strerror(output->failure));
}

/* ---- Putting a draft in its place. These leave the cause of a failure in errno. ---- */

static bool copy_draft(const Output *output, int to)
{
    ssize_t count;
    for (off_t offset = 0; (count = sendfile(to, output->fd, &offset, INT32_MAX));) {
        if (count < 0 && errno != EINTR)
            return false;
    }
    return true;
}

/* Copies the draft into the earlier file, where renaming would lose its links or its owner. The
 * space is reserved first, so that a full disk leaves the earlier contents whole. */
static bool overwrite(const Output *output)
{
    struct stat old, new;
    if (fstat(output->earlier, &old) != 0 || fstat(output->fd, &new) != 0)
        return false;
    off_t growth = new.st_size - old.st_size;
    int failure = growth > 0 ? posix_fallocate(output->earlier, old.st_size, growth) : 0;
    if (failure) {
        errno = ftruncate(output->earlier, old.st_size) == 0 ? failure : errno;
        return false;
    }
    return copy_draft(output, output->earlier) && ftruncate(output->earlier, new.st_size) == 0;
}

/* Gives a new file the earlier one's owner and permissions, and gets it onto the disk. Fails with
 * EPERM if that is not allowed, or if the earlier file has hard links or an ACL. */
static bool inherit_attributes(const Output *output, int fd)
{
    struct stat status;
    if (!output_replaces(output))
        return true;
    if (fstat(output->earlier, &status) != 0 || status.st_nlink != 1 ||
        fgetxattr(output->earlier, "system.posix_acl_access", NULL, 0) > 0 ||
        fchown(fd, status.st_uid, status.st_gid) != 0 ||
        fchmod(fd, status.st_mode & ALLPERMS) != 0) {
        errno = EPERM;
        return false;
    }
    return fsync(fd) == 0;
}

static bool save_draft_as(const Output *output, const char *name)
{
    if (give_name(output->fd, name))
        return inherit_attributes(output, output->fd);
    int fd = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC,
                  output_replaces(output) ? S_IRUSR | S_IWUSR : NEW_FILE_MODE);
    if (fd < 0)
        return false;
    bool saved = copy_draft(output, fd) && inherit_attributes(output, fd);
    return close(fd) == 0 && saved;
}

/* Renames the draft into place, which is atomic. Failing that, it overwrites the earlier file. */
static bool replace(const Output *output)
{
    signal_mask_prepare();
    g_autofree char *folder = g_path_get_dirname(output->target), *name = temporary_name(folder);
    if (save_draft_as(output, name) && rename(name, output->target) == 0)
        return true;
    int failure = errno;
    unlink(name);
    errno = failure;
    bool is_disks_fault = failure == ENOSPC || failure == EDQUOT || failure == EIO;
    return output_replaces(output) && !is_disks_fault && overwrite(output);
}

bool output_commit(Output *output, GError **error)
{
    if (output_flush(output, NULL) && output->target && !output->is_early && !replace(output))
        output->failure = errno;
    return output_flush(output, error);
}

void output_close(Output *output)
{
    if (!output->path)
        return;
    if (output->file)
        fclose(output->file);
    if (output->is_early && output->failure)
        unlink(output->target);
    if (output->fd >= 0)
        close(output->fd);
    if (output->earlier >= 0)
        close(output->earlier);
    g_free(output->target);
    *output = (Output){0};
}
