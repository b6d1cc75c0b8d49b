#include "emu/debuginfo/dies.h"

#include <dwarf.h>
#include <stddef.h>

typedef struct {
    DieVisitor *visit;
    void *context;
    Dwarf_Off reached; /* the last entry visited; offsets must grow, or a corrupt tree could loop */
} Walk;

static void walk_children(Walk *walk, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die die;
    int end = depth == MAX_DIE_DEPTH || dwarf_child(parent, &die);
    for (; !end && dwarf_dieoffset(&die) > walk->reached; end = dwarf_siblingof(&die, &die)) {
        walk->reached = dwarf_dieoffset(&die);
        walk->visit(walk->context, &die, false);
        walk_children(walk, &die, depth + 1);
    }
}

void dies_walk(Dwarf *dwarf, DieVisitor *visit, void *context)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    while (dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
        if (!die.addr) /* libdw does not know this kind of unit */
            continue;
        visit(context, &die, true);
        walk_children(&(Walk){visit, context, 0}, &die, 0);
    }
}

void dies_walk_within(Dwarf_Die *parent, DieVisitor *visit, void *context)
{
    walk_children(&(Walk){visit, context, 0}, parent, 0);
}

bool die_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

Dwarf_Word die_size(Dwarf_Die *type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

bool die_number(Dwarf_Die *die, unsigned name, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), value) == 0;
}
