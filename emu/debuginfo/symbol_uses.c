#include "emu/debuginfo/symbol_uses.h"

#include <gelf.h>

static void add_use(SymbolUses *uses, const Program *program, const GElf_Rela *entry,
                    const GElf_Sym *symbol, bool is_in_code)
{
    SymbolUse use = {symbol->st_value + program->load_bias,
                     GELF_ST_TYPE(symbol->st_info) == STT_OBJECT ? symbol->st_size : 0};
    bool is_the_linkers = symbol->st_info == GELF_ST_INFO(STB_GLOBAL, STT_NOTYPE);
    if (is_in_code)
        g_hash_table_insert(uses->by_place, GSIZE_TO_POINTER(entry->r_offset + program->load_bias),
                            g_memdup2(&use, sizeof use));
    else if (is_the_linkers || (use.size && (uint64_t)entry->r_addend >= use.size))
        g_array_append_vals(uses->stray_values, &(GuestAddr){use.start + (uint64_t)entry->r_addend},
                            1);
}

static void add_section(SymbolUses *uses, const Program *program, Elf_Scn *section)
{
    GElf_Shdr header, target;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
        !gelf_getshdr(elf_getscn(program->elf, header.sh_info), &target) ||
        !(target.sh_flags & SHF_ALLOC))
        return;
    Elf_Data *entries = elf_getdata(section, NULL),
             *symbols = elf_getdata(elf_getscn(program->elf, header.sh_link), NULL);
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int index = 0; gelf_getrela(entries, index, &entry); index++) {
        uint64_t number = GELF_R_SYM(entry.r_info);
        if (number <= INT_MAX && GELF_R_TYPE(entry.r_info) != R_RISCV_NONE &&
            GELF_R_TYPE(entry.r_info) != R_RISCV_RELAX &&
            GELF_R_TYPE(entry.r_info) != R_RISCV_ALIGN &&
            gelf_getsym(symbols, (int)number, &symbol))
            add_use(uses, program, &entry, &symbol, target.sh_flags & SHF_EXECINSTR);
    }
}

void symbol_uses_init(SymbolUses *uses, const Program *program)
{
    *uses = (SymbolUses){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         g_array_new(FALSE, FALSE, sizeof(GuestAddr))};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));)
        add_section(uses, program, section);
}

void symbol_uses_clear(SymbolUses *uses)
{
    g_hash_table_unref(uses->by_place);
    g_array_unref(uses->stray_values);
}

bool symbol_uses_vouch_for(const SymbolUses *uses, GuestAddr start, GuestAddr end)
{
    for (guint i = 0; i < uses->stray_values->len; i++) {
        if (g_array_index(uses->stray_values, GuestAddr, i) - start < end - start)
            return false;
    }
    return g_hash_table_size(uses->by_place) > 0;
}
