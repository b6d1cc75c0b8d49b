/* Reading DWARF's tree of entries, which may be corrupt. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

enum { MAX_DIE_DEPTH = 128 };

typedef void DieVisitor(void *context, Dwarf_Die *die, bool is_unit);

/* Visits every unit and all within it, parents first. `dwarf` may be NULL. */
void dies_walk(Dwarf *dwarf, DieVisitor *visit, void *context);
void dies_walk_within(Dwarf_Die *parent, DieVisitor *visit, void *context);

bool die_type(Dwarf_Die *die, Dwarf_Die *type);
Dwarf_Word die_size(Dwarf_Die *type); /* 0 if it is unknown */

/* Reads an attribute that is an unsigned number. Fails if the entry has none. */
bool die_number(Dwarf_Die *die, unsigned name, Dwarf_Word *value);
