/* Lists thread-local variables for the Python commands, which make a macro of each: gdb finds them
 * by itself only under an OS ABI with which it would not let the stub step. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <inttypes.h>

#include "emu/loader/symbols.h"
#include "gdb/control/inferior.h"

enum { MAX_DEPTH = 64 };

static bool is_thread_local(Dwarf_Die *variable)
{
    Dwarf_Attribute location;
    Dwarf_Op *ops;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location))
        return true; /* compilers for RISC-V give most of them none */
    return dwarf_getlocation(&location, &ops, &count) == 0 && count &&
           (ops[count - 1].atom == DW_OP_form_tls_address ||
            ops[count - 1].atom == DW_OP_GNU_push_tls_address);
}

/* A macro would hide whatever else has its name. */
static void find_namesakes(Dwarf_Die *parent, unsigned depth, GHashTable *names, GHashTable *shared)
{
    Dwarf_Die die;
    if (depth == MAX_DEPTH || dwarf_child(parent, &die) != 0)
        return;
    do {
        const char *name = dwarf_diename(&die);
        gpointer known = name ? g_hash_table_lookup(names, name) : NULL;
        bool is_global = depth == 0 || dwarf_hasattr(&die, DW_AT_external);
        if (known && !(dwarf_tag(&die) == DW_TAG_variable && is_global && is_thread_local(&die)))
            g_hash_table_add(shared, known);
        find_namesakes(&die, depth + 1, names, shared);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void find_shared_names(const Program *program, GHashTable *names, GHashTable *shared)
{
    Dwarf *dwarf = dwarf_begin_elf(program->elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return;
    dwarf_setalt(dwarf, dwarf); /* so that libdw opens no file that the guest names */
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;)
        find_namesakes(&root, 0, names, shared);
    dwarf_end(dwarf);
}

/* The identifier, also of a C++ `static`. NULL if the symbol is no thread-local one or has none. */
static const char *name_of(const SymbolWalk *walk)
{
    const char *name = walk->name;
    if (GELF_ST_TYPE(walk->symbol.st_info) != STT_TLS)
        return NULL;
    if (g_str_has_prefix(name, "_ZL"))
        name += 3 + strspn(name + 3, G_CSET_DIGITS);
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return length && !name[length] ? name : NULL;
}

/* ---- Where they lie ---- */

/* Reads what the dynamic loader has filled in for a relocation that concerns the library's own
 * storage: its module's number, or its offset from tp. */
static bool read_own_relocation(const Machine *machine, const Program *library, Elf_Scn *section,
                                unsigned type, uint64_t *value)
{
    GElf_Shdr header;
    GElf_Rela entry;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
        return false;
    Elf_Data *entries = elf_getdata(section, NULL),
             *symbols = elf_getdata(elf_getscn(library->elf, header.sh_link), NULL);
    for (int index = 0; gelf_getrela(entries, index, &entry); index++) {
        GElf_Sym symbol = {0};
        int number = (int)GELF_R_SYM(entry.r_info);
        if (GELF_R_TYPE(entry.r_info) != type ||
            (number && (!gelf_getsym(symbols, number, &symbol) || symbol.st_shndx == SHN_UNDEF)) ||
            !memory_peek(machine->memory, entry.r_offset + library->load_bias, value,
                         sizeof *value))
            continue;
        *value -= type == R_RISCV_TLS_TPREL64 ? symbol.st_value + (uint64_t)entry.r_addend : 0;
        return true;
    }
    return false;
}

/* An expression of gdb's for the start of a program's storage, or NULL. glibc finds that of a
 * module through a table of two words each, whose address lies two words below tp. */
static char *locate_storage(const Machine *machine, const Program *program)
{
    if (!machine->program || program == machine->program)
        return g_strdup("(char*)$tp");
    bool has_glibc = strstr(machine->program->interpreter ?: "ld-linux", "ld-linux");
    uint64_t value;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        if (read_own_relocation(machine, program, section, R_RISCV_TLS_TPREL64, &value))
            return g_strdup_printf("(char*)$tp+%" PRIu64, value);
        if (has_glibc &&
            read_own_relocation(machine, program, section, R_RISCV_TLS_DTPMOD64, &value))
            return g_strdup_printf("((char***)$tp)[-2][%" PRIu64 "]", 2 * value);
    }
    return NULL;
}

/* ---- The list ---- */

static void list_errno(const Machine *machine, const Program *library, GString *text)
{
    for (SymbolWalk walk = symbols_walk(library->elf); library->tls.size && symbols_next(&walk);) {
        g_autofree char *start =
            g_strcmp0(name_of(&walk), "errno") ? NULL : locate_storage(machine, library);
        if (start)
            g_string_append_printf(text, "errno %s+%" PRIu64 "\n", start,
                                   (uint64_t)walk.symbol.st_value);
    }
}

static void list_all(const Machine *machine, const Program *program, GString *text)
{
    g_autofree char *start = locate_storage(machine, program);
    if (!start)
        return;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) ambiguous = g_hash_table_new(g_str_hash, g_str_equal);
    for (SymbolWalk walk = symbols_walk(program->elf); symbols_next(&walk);) {
        char *name = (char *)name_of(&walk);
        if (name && !g_hash_table_add(names, name))
            g_hash_table_add(ambiguous, name);
    }
    if (g_hash_table_size(names))
        find_shared_names(program, names, shared);
    for (SymbolWalk walk = symbols_walk(program->elf); symbols_next(&walk);) {
        const char *name = name_of(&walk);
        if (name && !g_hash_table_contains(ambiguous, name))
            g_string_append_printf(text, "%s %s+%" PRIu64 "%s\n", name, start,
                                   (uint64_t)walk.symbol.st_value,
                                   g_hash_table_contains(shared, name) ? " namesakes" : "");
    }
}

/* The other libraries' names would hide the user's. */
void thread_locals_list(const Machine *machine, GuestAddr pc, GString *text)
{
    for (guint i = 0; i < machine->programs->len; i++) {
        const Program *program = machine->programs->pdata[i];
        if (program == machine->program || program_holds_code(program, pc))
            list_all(machine, program, text);
        else if (machine->program)
            list_errno(machine, program, text);
    }
}
