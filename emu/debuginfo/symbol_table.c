#include "emu/debuginfo/symbol_table.h"

#include <string.h>

#include "emu/loader/symbols.h"

/* Whether a symbol is one that a user would know an address by. That leaves out thread-local
 * offsets, the assembler's own labels and __global_pointer$. */
static bool names_a_place(const SymbolWalk *walk)
{
    unsigned type = GELF_ST_TYPE(walk->symbol.st_info);
    return (type == STT_FUNC || type == STT_OBJECT || type == STT_NOTYPE) &&
           walk->symbol.st_shndx < SHN_LORESERVE && !strchr(walk->name, '$') &&
           !g_str_has_prefix(walk->name, ".L");
}

/* Of two symbols at one address, the better name comes last, where a search finds it: one with a
 * size, then a global one, then the one with fewer leading underscores. */
static int compare_symbols(const void *first, const void *second)
{
    const Symbol *a = first, *b = second;
    return span_compare(a, b)
               ?: symbol_is_label(b) - symbol_is_label(a)
               ?: a->global - b->global
               ?: (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
}

GArray *symbol_table_new(Elf *elf, GuestAddr load_bias)
{
    GArray *table = g_array_new(FALSE, FALSE, sizeof(Symbol));
    for (SymbolWalk walk = symbols_walk(elf); symbols_next(&walk);) {
        GElf_Shdr section;
        if (!names_a_place(&walk) ||
            !gelf_getshdr(elf_getscn(elf, walk.symbol.st_shndx), &section) ||
            !(section.sh_flags & SHF_ALLOC) || walk.symbol.st_value < section.sh_addr)
            continue;
        GuestAddr start = walk.symbol.st_value + load_bias;
        Symbol symbol = {
            .span = {.start = start, .end = start + walk.symbol.st_size},
            .name = walk.name,
            .section_end = section.sh_addr + section.sh_size + load_bias,
            .global = GELF_ST_BIND(walk.symbol.st_info) != STB_LOCAL,
        };
        if (!symbol_is_label(&symbol) || symbol.span.start < symbol.section_end)
            g_array_append_val(table, symbol);
    }
    spans_index(table, compare_symbols);
    return table;
}

const Symbol *symbol_table_find(const GArray *table, GuestAddr address)
{
    const Symbol *holder = spans_find(table, address);
    size_t count = spans_count_up_to(table, address);
    if (holder || !count)
        return holder;
    /* A label names the bytes up to the next symbol or the end of its section. One that lies within
     * a function or variable does not name anything beyond that. */
    const Symbol *last = &g_array_index(table, Symbol, count - 1);
    return symbol_is_label(last) && !last->span.outer && address < last->section_end ? last : NULL;
}

bool symbol_table_has(const GArray *table, const char *name, GuestAddr address)
{
    for (size_t index = spans_count_up_to(table, address); index-- > 0;) {
        const Symbol *symbol = &g_array_index(table, Symbol, index);
        if (symbol->span.start != address)
            break;
        if (g_str_equal(symbol->name, name))
            return true;
    }
    return false;
}
