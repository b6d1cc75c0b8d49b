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

void thread_locals_list(const Program *program, GString *text)
{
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
            g_string_append_printf(text, "%s tp+%" PRIu64 "%s\n", name,
                                   (uint64_t)walk.symbol.st_value,
                                   g_hash_table_contains(shared, name) ? " namesakes" : "");
    }
}
