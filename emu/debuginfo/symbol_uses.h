/* Which variable an address in the code was meant for, by the relocations that the linker has kept.
 * The address alone does not tell: a compiler may make `table - 1` a constant. */
#pragma once

#include "emu/loader/program.h"

typedef struct {
    GuestAddr start;
    uint64_t size; /* 0 if the symbol is no variable, or has no size */
} SymbolUse;

typedef struct {
    GHashTable *by_place; /* of SymbolUse; empty if the file has no relocations */
    /* The initial values of pointers in the data that lie outside their own variables. */
    GArray *stray_values;
} SymbolUses;

void symbol_uses_init(SymbolUses *uses, const Program *program);
void symbol_uses_clear(SymbolUses *uses);

/* Whether a pointer into this variable can be taken for one that was derived from it. */
bool symbol_uses_vouch_for(const SymbolUses *uses, GuestAddr start, GuestAddr end);
