#include "emu/debuginfo/symbol_table.h"

#include <string.h>

#include "emu/symbols.h"

/* Not so thread-local offsets, the assembler's own marks or __global_pointer$. */
static bool names_a_place(const SymbolWalk *walk)
{
    unsigned type = GELF_ST_TYPE(walk->symbol.st_info);
    return (type == STT_FUNC || type == STT_OBJECT || type == STT_NOTYPE) &&
           walk->symbol.st_shndx < SHN_LORESERVE && !strchr(walk->name, '$') &&
           !g_str_has_prefix(walk->name, ".L");
}

GArray *symbol_table_new(Elf *elf)
{
    GArray *table = g_array_new(FALSE, FALSE, sizeof(Symbol));
    for (SymbolWalk walk = symbols_walk(elf); symbols_next(&walk);) {
        GElf_Shdr section;
        if (!names_a_place(&walk) ||
            !gelf_getshdr(elf_getscn(elf, walk.symbol.st_shndx), &section) ||
            !(section.sh_flags & SHF_ALLOC) || walk.symbol.st_value < section.sh_addr)
            continue;
        uint64_t size = walk.symbol.st_size;
        Symbol symbol = {
            .name = walk.name,
            .start = walk.symbol.st_value,
            .end = size ? walk.symbol.st_value + size : section.sh_addr + section.sh_size,
            .label = size == 0,
            .global = GELF_ST_BIND(walk.symbol.st_info) != STB_LOCAL,
        };
        g_array_append_val(table, symbol);
    }
    return table;
}

/* Of two symbols that hold an address, whether the first names it better. */
static bool is_better(const Symbol *symbol, const Symbol *rival)
{
    if (symbol->label != rival->label)
        return rival->label;
    if (symbol->start != rival->start)
        return symbol->start > rival->start;
    if (symbol->global != rival->global)
        return symbol->global;
    return strspn(symbol->name, "_") < strspn(rival->name, "_");
}

const Symbol *symbol_table_find(const GArray *table, GuestAddr address)
{
    const Symbol *best = NULL;
    GuestAddr last_end = 0; /* no label reaches past a function or variable */
    for (guint index = 0; index < table->len; index++) {
        const Symbol *symbol = &g_array_index(table, Symbol, index);
        if (symbol->start > address)
            continue;
        if (address < symbol->end && (!best || is_better(symbol, best)))
            best = symbol;
        if (address >= symbol->end && !symbol->label)
            last_end = MAX(last_end, symbol->end);
    }
    return best && best->label && best->start < last_end ? NULL : best;
}

bool symbol_table_has(const GArray *table, const char *name, GuestAddr address)
{
    for (guint index = 0; index < table->len; index++) {
        const Symbol *symbol = &g_array_index(table, Symbol, index);
        if (symbol->start == address && g_str_equal(symbol->name, name))
            return true;
    }
    return false;
}
