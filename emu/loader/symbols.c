#include "emu/loader/symbols.h"

static SymbolWalk walk_table(Elf *elf, unsigned type)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return (SymbolWalk){
                .elf = elf, .table = elf_getdata(section, NULL), .names_section = header.sh_link};
    }
    return (SymbolWalk){0};
}

/* A stripped library still has the symbols that it exports. */
SymbolWalk symbols_walk(Elf *elf)
{
    SymbolWalk walk = walk_table(elf, SHT_SYMTAB);
    return walk.table ? walk : walk_table(elf, SHT_DYNSYM);
}

bool symbols_next(SymbolWalk *walk)
{
    while (walk->table && gelf_getsym(walk->table, walk->next++, &walk->symbol)) {
        walk->name = elf_strptr(walk->elf, walk->names_section, walk->symbol.st_name);
        if (walk->name && walk->name[0] && walk->symbol.st_shndx != SHN_UNDEF)
            return true;
    }
    return false;
}
