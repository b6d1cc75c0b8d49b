/* Which symbol an address belongs to. */
#pragma once

#include "emu/debuginfo/spans.h"
#include "emu/loader/program.h"

typedef struct {
    Span span; /* empty for a label, which has no size, as is usual in assembly */
    const char *name;
    GuestAddr section_end;
    bool global;
} Symbol;

static inline bool symbol_is_label(const Symbol *symbol)
{
    return symbol->span.start == symbol->span.end;
}

/* An array of Symbol, whose names belong to `elf`. */
GArray *symbol_table_new(Elf *elf, GuestAddr load_bias);

/* The function or variable that holds the address, else the label that it follows, else NULL. */
const Symbol *symbol_table_find(const GArray *table, GuestAddr address);

/* Whether a symbol of this name starts at the address. */
bool symbol_table_has(const GArray *table, const char *name, GuestAddr address);
