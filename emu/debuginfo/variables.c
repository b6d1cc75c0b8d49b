#include "emu/debuginfo/variables.h"

#include <dwarf.h>
#include <inttypes.h>

#include "emu/debuginfo/debuginfo.h"
#include "emu/debuginfo/dies.h"

/* The most members that are looked at, so that a corrupt structure cannot take for ever. */
enum { MAX_PARTS = 1 << 16 };

/* The index */

/* 0 for a variable that has no fixed place, or that the linker has discarded. */
static GuestAddr address_of(Dwarf_Die *variable)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Addr address;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &steps, &count) != 0 ||
        count != 1)
        return 0;
    if (steps->atom == DW_OP_addr)
        return steps->number;
    bool found = steps->atom == DW_OP_addrx &&
                 dwarf_getlocation_attr(&location, steps, &indexed) == 0 &&
                 dwarf_formaddr(&indexed, &address) == 0;
    return found ? address : 0;
}

static void add_variable(void *variables, Dwarf_Die *die, bool is_unit G_GNUC_UNUSED)
{
    if (dwarf_tag(die) != DW_TAG_variable)
        return;
    StaticVariable variable = {.name = dwarf_diename(die), .start = address_of(die)};
    if (!variable.name || !variable.start || !die_type(die, &variable.type))
        return;
    variable.end = variable.start + die_size(&variable.type);
    g_array_append_val(variables, variable);
}

GArray *variables_new(Dwarf *dwarf)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(StaticVariable));
    dies_walk(dwarf, add_variable, variables);
    return variables;
}

const StaticVariable *variables_find(const GArray *variables, GuestAddr address)
{
    for (guint index = 0; index < variables->len; index++) {
        const StaticVariable *variable = &g_array_index(variables, StaticVariable, index);
        if (variable->start <= address && address < variable->end)
            return variable;
    }
    return NULL;
}

/* Parts. Each of these moves `type` and `offset` to the part that holds the offset, if it can. */

static bool select_element(Dwarf_Die *type, Dwarf_Word *offset, GString *path)
{
    Dwarf_Word stride = die_size(type);
    Dwarf_Die range;
    for (int end = dwarf_child(type, &range); !end; end = dwarf_siblingof(&range, &range)) {
        Dwarf_Word count = 0;
        if (die_number(&range, DW_AT_upper_bound, &count))
            count++;
        else
            die_number(&range, DW_AT_count, &count);
        if (count == 0 || (stride /= count) == 0)
            return false;
        g_string_append_printf(path, "[%" PRIu64 "]", *offset / stride);
        *offset %= stride;
    }
    return die_type(type, type);
}

/* A bit-field has no DW_AT_data_member_location, so an address in one names the whole structure. */
static bool select_member(Dwarf_Die *type, Dwarf_Word *offset, GString *path)
{
    Dwarf_Die member, member_type;
    int end = dwarf_child(type, &member);
    for (unsigned i = 0; !end && i < MAX_PARTS; i++, end = dwarf_siblingof(&member, &member)) {
        Dwarf_Word start;
        if (!die_number(&member, DW_AT_data_member_location, &start) ||
            !die_type(&member, &member_type) || *offset - start >= die_size(&member_type))
            continue;
        if (dwarf_diename(&member))
            g_string_append_printf(path, ".%s", dwarf_diename(&member));
        *type = member_type;
        *offset -= start;
        return true;
    }
    return false;
}

static bool select_part(Dwarf_Die *type, Dwarf_Word *offset, GString *path)
{
    switch (dwarf_tag(type)) {
    case DW_TAG_array_type:
        return select_element(type, offset, path);
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
        return select_member(type, offset, path);
    case DW_TAG_atomic_type:
    case DW_TAG_const_type:
    case DW_TAG_typedef:
    case DW_TAG_volatile_type:
        return die_type(type, type);
    default:
        return false;
    }
}

static unsigned qualifier_of(Dwarf_Die *type)
{
    if (dwarf_tag(type) == DW_TAG_atomic_type ||
        g_str_has_prefix(dwarf_diename(type) ?: "", "atomic<"))
        return QUALIFIER_ATOMIC;
    return dwarf_tag(type) == DW_TAG_volatile_type ? QUALIFIER_VOLATILE : 0;
}

unsigned variable_select(const StaticVariable *variable, GuestAddr address, GString *path)
{
    Dwarf_Die type = variable->type;
    Dwarf_Word offset = address - variable->start;
    unsigned qualifiers = qualifier_of(&type);
    for (unsigned depth = 0; depth < MAX_DIE_DEPTH && select_part(&type, &offset, path); depth++)
        qualifiers |= qualifier_of(&type);
    return qualifiers;
}
