#include "emu/loader/elf_file.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emu/base/error.h"
#include "emu/loader/extensions.h"

#define MAX_FILE_SIZE ((off_t)4 << 30)

/* The start of a file. Both ELF classes agree on the fields up to e_version. */
typedef struct {
    union {
        char text[256];
        Elf32_Ehdr elf;
    };
    size_t size;
} Head;

static bool starts_with(const Head *head, const char *magic)
{
    return head->size >= strlen(magic) && memcmp(head->text, magic, strlen(magic)) == 0;
}

static bool is_source_name(const char *path)
{
    static const char *const suffixes[] = {".c", ".cc", ".cpp", ".cxx", ".s", ".S", NULL};
    const char *suffix = strrchr(path, '.');
    return suffix && g_strv_contains(suffixes, suffix);
}

static bool refuse_other_format(const char *path, const Head *head, GError **error)
{
    if (starts_with(head, ARMAG))
        return error_set(error, ERROR_PROGRAM,
                         "%s is a library archive, not a program; link it into one with rvsimt-cc",
                         path);
    if (is_source_name(path))
        return error_set(error, ERROR_PROGRAM,
                         "%s is source code, not a program; compile it first: "
                         "rvsimt-cc %s -o program",
                         path, path);
    return error_set(error, ERROR_PROGRAM,
                     "%s is %snot an ELF file; build a RISC-V program with rvsimt-cc, or name the "
                     "kind of image with --format",
                     path, memchr(head->text, '\0', head->size) ? "" : "text, ");
}

static const char *machine_name(unsigned machine)
{
    switch (machine) {
    case EM_386:
        return "x86";
    case EM_X86_64:
        return "x86-64";
    case EM_ARM:
        return "Arm";
    case EM_AARCH64:
        return "AArch64";
    default:
        return "another processor";
    }
}

static bool check_machine(const char *path, const Elf32_Ehdr *header, GError **error)
{
    bool big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
    unsigned machine = big_endian ? GUINT16_FROM_BE(header->e_machine) : header->e_machine;
    if (machine != EM_RISCV)
        return error_set(error, ERROR_PROGRAM,
                         "%s is built for %s, not for RISC-V; compile it with rvsimt-cc", path,
                         machine_name(machine));
    if (big_endian)
        return error_set(error, ERROR_PROGRAM,
                         "%s is big-endian; build it again without -mbig-endian", path);
    return true;
}

static bool check_type(const char *path, const Elf32_Ehdr *header, GError **error)
{
    if (header->e_type == ET_REL)
        return error_set(
            error, ERROR_PROGRAM,
            "%s is an object file, not a program; link it first: rvsimt-cc %s -o program", path,
            path);
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return error_set(error, ERROR_PROGRAM,
                         "%s is %s, not a program; name the file that the linker wrote", path,
                         header->e_type == ET_CORE ? "a core dump" : "some other ELF file");
    return true;
}

static bool check_head(const char *path, const Head *head, GError **error)
{
    if (!starts_with(head, ELFMAG))
        return refuse_other_format(path, head, error);

    const unsigned char *ident = head->elf.e_ident;
    if (head->size < (ident[EI_CLASS] == ELFCLASS64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)))
        return error_set(error, ERROR_PROGRAM,
                         "%s is truncated within its ELF header; build or copy it again", path);
    if ((ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
        (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB) ||
        ident[EI_VERSION] != EV_CURRENT)
        return error_set(error, ERROR_PROGRAM,
                         "%s has a corrupt ELF header; build or copy it again", path);
    return check_machine(path, &head->elf, error) && check_type(path, &head->elf, error);
}

static bool refuse_unreadable(const char *path, GError **error)
{
    if (errno == ENOENT)
        return error_set(error, ERROR_FILE,
                         "%s: no such file; check the path, or build it with rvsimt-cc", path);
    return error_set(error, ERROR_FILE, "cannot read %s: %s", path, g_strerror(errno));
}

/* Call this before opening the file, which could block on a pipe or disturb a device. */
static bool check_status(const char *path, struct stat *status, GError **error)
{
    if (stat(path, status) != 0)
        return refuse_unreadable(path, error);
    if (S_ISDIR(status->st_mode))
        return error_set(error, ERROR_FILE, "%s is a folder; name a program built with rvsimt-cc",
                         path);
    if (!S_ISREG(status->st_mode))
        return error_set(error, ERROR_FILE,
                         "%s is a %s, not a regular file; save the program to a file first", path,
                         S_ISFIFO(status->st_mode) ? "pipe" : "device or socket");
    if (status->st_size == 0)
        return error_set(error, ERROR_PROGRAM,
                         "%s is empty; build it again, and look for compiler errors", path);
    return true;
}

/* Reads the first *size bytes, and leaves in *size how many there were. */
static bool read_start(int fd, char *bytes, size_t *size)
{
    size_t done = 0;
    while (done < *size) {
        ssize_t count = TEMP_FAILURE_RETRY(pread(fd, bytes + done, *size - done, (off_t)done));
        if (count < 0)
            return false;
        if (count == 0)
            break;
        done += (size_t)count;
    }
    *size = done;
    return true;
}

static bool check_kind(const char *path, const ImageOptions *image, const Head *head,
                       GError **error)
{
    bool is_elf = starts_with(head, ELFMAG);
    if (!image)
        return is_elf ? check_head(path, head, error)
                      : error_set(error, ERROR_PROGRAM,
                                  "%s is not an ELF file; build a module with rvsimt-cc --module",
                                  path);
    if (is_elf && (image->format || image->xlen || image->address || image->has_entry))
        return error_set(error, ERROR_OPTION, "%s is an ELF file; leave out the options for images",
                         path);
    return (!is_elf && image_is_meant(path, head->text, head->size, image)) ||
           check_head(path, head, error);
}

static char *allocate(const char *path, size_t size, GError **error)
{
    char *bytes = size <= MAX_FILE_SIZE ? g_try_malloc(size) : NULL;
    if (!bytes)
        error_set(error, ERROR_PROGRAM,
                  "%s is too large to load; strip it, or read its data at run time", path);
    return bytes;
}

/* Checks the whole of an ELF file, or replaces an image in *bytes with an ELF file. */
static bool finish(const char *path, const ImageOptions *image, const Head *head, char **bytes,
                   size_t *size, GError **error)
{
    if (starts_with(head, ELFMAG))
        return extensions_check(path, *bytes, *size, error);
    g_autofree char *contents = *bytes;
    *bytes = image_to_elf(path, contents, size, image, error);
    return *bytes != NULL;
}

/* The head is judged first, so that a wrong file of any size is refused at once. */
static bool read_checked(const char *path, const ImageOptions *image, int fd, char **bytes,
                         size_t *size, GError **error)
{
    Head head = {.size = MIN(sizeof head.text, *size)};
    if (!read_start(fd, head.text, &head.size))
        return refuse_unreadable(path, error);
    if (!check_kind(path, image, &head, error) || !(*bytes = allocate(path, *size, error)))
        return false;
    if (!read_start(fd, *bytes, size))
        return refuse_unreadable(path, error);
    return finish(path, image, &head, bytes, size, error);
}

char *elf_file_read(const char *path, const ImageOptions *image, size_t *size, GError **error)
{
    struct stat status;
    if (!check_status(path, &status, error))
        return NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        refuse_unreadable(path, error);
        return NULL;
    }
    g_autofree char *bytes = NULL;
    *size = (size_t)status.st_size;
    bool complete = read_checked(path, image, fd, &bytes, size, error);
    close(fd);
    return complete ? g_steal_pointer(&bytes) : NULL;
}

char *elf_file_copy(const char *name, const void *contents, const ImageOptions *image, size_t *size,
                    GError **error)
{
    if (*size == 0) {
        error_set(error, ERROR_PROGRAM, "%s is empty; give the length of its bytes", name);
        return NULL;
    }
    Head head = {.size = MIN(sizeof head.text, *size)};
    memcpy(head.text, contents, head.size);
    g_autofree char *bytes = NULL;
    if (!check_kind(name, image, &head, error) || !(bytes = allocate(name, *size, error)))
        return NULL;
    memcpy(bytes, contents, *size);
    return finish(name, image, &head, &bytes, size, error) ? g_steal_pointer(&bytes) : NULL;
}
