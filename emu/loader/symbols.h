/* A walk over the symbols that an ELF file defines. A stripped or corrupt table just ends early. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    GElf_Sym symbol;

    Elf *elf;
    Elf_Data *table;
    size_t names_section;
    int next;
} SymbolWalk;

SymbolWalk symbols_walk(Elf *elf);

/* Moves `name` and `symbol` to the first or the next symbol, if there is one. */
bool symbols_next(SymbolWalk *walk);
