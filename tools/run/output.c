#include "tools/run/output.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emu/error.h"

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

static bool same_file(int a, int b)
{
    struct stat first, second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The file behind stdout or stderr is written through that descriptor, at its offset. */
static int open_descriptor(Output *output)
{
    if (g_str_equal(output->path, "-")) {
        output->begun = true;
        return dup(STDERR_FILENO);
    }
    int fd = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    output->created = fd >= 0;
    if (fd < 0 && errno == EEXIST)
        fd = open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    for (int standard = STDOUT_FILENO; fd >= 0 && standard <= STDERR_FILENO; standard++) {
        if (same_file(fd, standard)) {
            output->begun = true;
            return dup2(standard, fd);
        }
    }
    return fd;
}

bool output_open(Output *output, const char *option, const char *path, GError **error)
{
    *output = (Output){.option = option, .path = path};
    if (!path)
        return true;
    if (holds_elf(path))
        return error_set(error,
                         "%s: '%s' is an ELF file, and would be overwritten; name another file, "
                         "and then the program",
                         option, path);
    int fd = open_descriptor(output);
    output->file = fd < 0 ? NULL : fdopen(fd, "w");
    return output->file ||
           error_set(error,
                     "%s: cannot write '%s': %s; name a file in a folder that you can write to",
                     option, path, g_strerror(errno));
}

static bool is_regular(const Output *output)
{
    struct stat status;
    return fstat(fileno(output->file), &status) == 0 && S_ISREG(status.st_mode);
}

bool output_check_distinct(const Output *a, const Output *b, GError **error)
{
    if (a->file && b->file && !a->begun && is_regular(a) &&
        same_file(fileno(a->file), fileno(b->file)))
        return error_set(error, "%s and %s both name '%s'; give each a file of its own", a->option,
                         b->option, a->path);
    return true;
}

void output_begin(Output *output)
{
    if (!output->begun && is_regular(output) && ftruncate(fileno(output->file), 0) != 0)
        output->failure = errno;
    output->begun = true;
}

void output_write(Output *output, const char *text)
{
    output_begin(output);
    if (fputs(text, output->file) < 0 && !output->failure)
        output->failure = errno;
}

bool output_flush(Output *output, GError **error)
{
    if (!output->file)
        return true;
    errno = 0;
    if ((fflush(output->file) != 0 || ferror(output->file)) && !output->failure)
        output->failure = errno ? errno : EIO;
    return !output->failure || error_set(error, "%s: cannot write '%s': %s", output->option,
                                         output->path, g_strerror(output->failure));
}

void output_close(Output *output)
{
    if (output->file)
        fclose(g_steal_pointer(&output->file));
    if (output->created && !output->begun)
        unlink(output->path);
}

bool output_print(const char *text, GError **error)
{
    return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
           error_set(error, "cannot write to standard output: %s", g_strerror(errno));
}
