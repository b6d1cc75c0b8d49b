#include "tools/run/host_program.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool needs_runtime(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header->sh_link, entry.d_un.d_val) : NULL;
        if (name && g_str_has_prefix(name, "librvsimt-cuda.so"))
            return true;
    }
    return false;
}

bool is_host_program(const char *path)
{
    /* Looking into a pipe would use it up. */
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Ehdr file;
    GElf_Shdr header;
    bool found = false, may_be = gelf_getehdr(elf, &file) && file.e_machine != EM_RISCV;
    for (Elf_Scn *section = NULL; may_be && !found && (section = elf_nextscn(elf, section));)
        found = gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC &&
                needs_runtime(elf, section, &header);
    elf_end(elf);
    close(fd);
    return found;
}

bool choose_opencl_driver(void)
{
    static const char *const places[] = {"." /* in the build tree */, SDK_FROM_BINDIR};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ?: ".");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *root = g_canonicalize_filename(places[i], folder);
        g_autofree char *driver = g_build_filename(root, "opencl", "librvsimt-opencl.so", NULL);
        /* ocl-icd reads the first variable, and Khronos's loader both. */
        if (g_file_test(driver, G_FILE_TEST_EXISTS))
            return g_setenv("OCL_ICD_VENDORS", driver, TRUE) &&
                   g_setenv("OCL_ICD_FILENAMES", driver, TRUE);
    }
    return false;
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
