/* Which symbol an address belongs to. */
#pragma once

#include "emu/program.h"

typedef struct {
    const char *name;
    GuestAddr start, end; /* a label reaches to the end of its section */
    bool label;           /* has no size, as is usual in assembly */
    bool global;
} Symbol;

/* An array of Symbol, whose names belong to `elf`. */
GArray *symbol_table_new(Elf *elf);

/* The function or variable that holds the address, else the label that it follows, else NULL. */
const Symbol *symbol_table_find(const GArray *table, GuestAddr address);

/* Whether a symbol of this name starts at the address. */
bool symbol_table_has(const GArray *table, const char *name, GuestAddr address);
