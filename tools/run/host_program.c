#include "tools/run/host_program.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

static HostProgramKind kind_by_runtime(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header->sh_link, entry.d_un.d_val) : NULL;
        if (name && g_str_has_prefix(name, "librvsimt-cuda.so"))
            return CUDA_PROGRAM;
        if (name && g_str_has_prefix(name, "libvortex.so"))
            return VORTEX_PROGRAM;
    }
    return NO_HOST_PROGRAM;
}

HostProgramKind host_program_kind(const char *path)
{
    /* Looking into a pipe would use it up. */
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return NO_HOST_PROGRAM;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Ehdr file;
    GElf_Shdr header;
    HostProgramKind found = NO_HOST_PROGRAM;
    bool may_be = gelf_getehdr(elf, &file) && file.e_machine != EM_RISCV;
    for (Elf_Scn *section = NULL; may_be && !found && (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
            found = kind_by_runtime(elf, section, &header);
    }
    elf_end(elf);
    close(fd);
    return found;
}

/* The two places are relative to this executable. NULL if the file is in neither. */
static char *find_driver(const char *in_build_tree, const char *installed, const char *name)
{
    const char *const places[] = {in_build_tree, installed};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ?: ".");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *root = g_canonicalize_filename(places[i], folder);
        g_autofree char *driver = g_build_filename(root, name, NULL);
        if (g_file_test(driver, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&driver);
    }
    return NULL;
}

/* ocl-icd reads the first variable, and Khronos's loader both. */
bool choose_opencl_driver(void)
{
    g_autofree char *driver = find_driver(".", SDK_FROM_BINDIR, "opencl/librvsimt-opencl.so");
    return driver && g_setenv("OCL_ICD_VENDORS", driver, TRUE) &&
           g_setenv("OCL_ICD_FILENAMES", driver, TRUE);
}

bool choose_vortex_driver(void)
{
    g_autofree char *driver = find_driver("vortex", LIBDIR_FROM_BINDIR, "libvortex-rvsimt.so");
    if (!driver)
        return false;
    const char *old = g_getenv("LD_LIBRARY_PATH") ?: "";
    g_autofree char *folder = g_path_get_dirname(driver);
    g_autofree char *path = g_strconcat(folder, *old ? ":" : "", old, NULL);
    return g_setenv("LD_LIBRARY_PATH", path, TRUE) && g_setenv("VORTEX_DRIVER", "rvsimt", TRUE);
}

char *quote_words(const char *const *words, size_t count)
{
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *word = g_shell_quote(words[i]);
        g_string_append_printf(line, "%s%s", i ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}

void host_program_run(const char *const *options, size_t option_count, const char *const *arguments)
{
    g_autofree char *line = quote_words(options, option_count);
    g_setenv("RVSIMT_OPTIONS", line, TRUE);
    /* Unlike a shell, rvsimt looks in the current folder first. */
    (g_file_test(arguments[0], G_FILE_TEST_IS_REGULAR) ? execv : execvp)(arguments[0],
                                                                         (char *const *)arguments);
}
