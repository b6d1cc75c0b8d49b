/* From an address to the static variable there, and the element or member of it, by DWARF. */
#pragma once

#include <elfutils/libdw.h>

#include "emu/loader/program.h"

typedef struct {
    const char *name; /* belongs to the Dwarf */
    GuestAddr start, end;
    Dwarf_Die type;
} StaticVariable;

/* An array of StaticVariable. `dwarf` may be NULL. */
GArray *variables_new(Dwarf *dwarf);

const StaticVariable *variables_find(const GArray *variables, GuestAddr address);

/* Appends the way to the innermost part that holds `address`, as in "[3].mass". Returns the
 * qualifiers on that way; see debuginfo_qualifiers. */
unsigned variable_select(const StaticVariable *variable, GuestAddr address, GString *path);
