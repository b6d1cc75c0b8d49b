/* rvsimt-trim PROGRAM: gcc runs this after a link that has kept its relocations for --check.
 *
 * With those, the linker keeps all of the compiler's labels. That triples the file, and breaks up
 * its disassembly. This takes them out again. Any other file is left alone. */
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OBJCOPY "riscv64-unknown-elf-objcopy"

/* objcopy keeps a label for as long as a relocation names it. Returns whether any did. */
static bool forget_labels(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header, table;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
        !gelf_getshdr(elf_getscn(elf, header.sh_link), &table) || table.sh_type != SHT_SYMTAB)
        return false;
    Elf_Data *entries = elf_getdata(section, NULL),
             *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    GElf_Rela entry;
    GElf_Sym symbol;
    bool found = false;
    for (int index = 0; gelf_getrela(entries, index, &entry); index++) {
        if (!gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol) ||
            strncmp(elf_strptr(elf, table.sh_link, symbol.st_name) ?: "", ".L", strlen(".L")) != 0)
            continue;
        entry.r_info = GELF_R_INFO(0, GELF_R_TYPE(entry.r_info));
        found |= gelf_update_rela(entries, index, &entry);
    }
    return found;
}

/* objcopy takes the linker's own symbols for thread-local ones if they lie at such a section. */
static bool restore_types(Elf *elf G_GNUC_UNUSED, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    bool found = false;
    Elf_Data *symbols = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB
                            ? elf_getdata(section, NULL)
                            : NULL;
    for (int index = 0; gelf_getsym(symbols, index, &symbol); index++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_TLS || symbol.st_size)
            continue;
        symbol.st_info = GELF_ST_INFO(GELF_ST_BIND(symbol.st_info), STT_NOTYPE);
        found |= gelf_update_sym(symbols, index, &symbol);
    }
    return found;
}

static _Noreturn void give_up(const char *path, const char *why)
{
    fprintf(stderr, "rvsimt-cc: cannot take the compiler's labels out of %s: %s\n", path, why);
    exit(EXIT_FAILURE);
}

/* Edits each section of a RISC-V program in place. Returns whether that has changed any. */
static bool edit(const char *path, bool (*change)(Elf *, Elf_Scn *))
{
    GElf_Ehdr header;
    bool has_changed = false;
    int file = open(path, O_RDWR | O_CLOEXEC);
    Elf *elf = elf_begin(file, ELF_C_RDWR, NULL);
    if (gelf_getehdr(elf, &header) && header.e_machine == EM_RISCV && header.e_type == ET_EXEC) {
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
            has_changed |= change(elf, section);
    }
    elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT);
    if (has_changed && elf_update(elf, ELF_C_WRITE) < 0)
        give_up(path, elf_errmsg(-1));
    elf_end(elf);
    if (file >= 0)
        close(file);
    return has_changed;
}

int main(int argc, char **argv)
{
    elf_version(EV_CURRENT);
    if (argc != 2 || !g_file_test(argv[1], G_FILE_TEST_IS_REGULAR) || !edit(argv[1], forget_labels))
        return EXIT_SUCCESS;
    char *command[] = {OBJCOPY, "--discard-locals", "--remove-relocations=.debug*", "--", argv[1],
                       NULL};
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status,
                      &error) ||
        !g_spawn_check_wait_status(status, &error))
        give_up(argv[1], error->message);
    edit(argv[1], restore_types);
    return EXIT_SUCCESS;
}
