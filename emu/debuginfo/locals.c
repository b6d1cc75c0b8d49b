#include "emu/debuginfo/locals.h"

#include <dwarf.h>
#include <stdlib.h>

#include "emu/base/text.h"
#include "emu/debuginfo/dies.h"
#include "emu/debuginfo/spans.h"
#include "emu/debuginfo/variables.h"

/* The type that <simt.h> declares for SIMT_SHARED. */
#define SHARED_STRUCTURE "__simt_one_SIMT_SHARED_per_scope"

enum { MAX_MEMBERS = 1024 };

typedef struct {
    Span span;
    Dwarf_Die die;
    bool has_been_read;
    GArray *frame, *shared;
    StaticVariable structure; /* that of SIMT_SHARED; its size is 0 if there is none */
} Function;

struct Locals {
    const Program *program;
    Dwarf *dwarf;
    Dwarf_CFI *eh_frame;
    GArray *functions; /* of Function, at the addresses of the link */
};

static void add_function(void *context, Dwarf_Die *die, bool is_unit G_GNUC_UNUSED)
{
    Locals *locals = context;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; dwarf_tag(die) == DW_TAG_subprogram &&
                             (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start > 1) /* else the linker has discarded it */
            g_array_append_val(locals->functions,
                               ((Function){{.start = start, .end = end}, .die = *die}));
    }
}

static void clear_function(void *function)
{
    g_clear_pointer(&((Function *)function)->frame, g_array_unref);
    g_clear_pointer(&((Function *)function)->shared, g_array_unref);
}

Locals *locals_new(const Program *program)
{
    Locals *locals = g_new(Locals, 1);
    *locals = (Locals){program, dwarf_begin_elf(program->elf, DWARF_C_READ, NULL),
                       dwarf_getcfi_elf(program->elf), g_array_new(FALSE, FALSE, sizeof(Function))};
    if (locals->dwarf) /* so that libdw opens no other file */
        dwarf_setalt(locals->dwarf, locals->dwarf);
    g_array_set_clear_func(locals->functions, clear_function);
    dies_walk(locals->dwarf, add_function, locals);
    spans_index(locals->functions, span_compare);
    return locals;
}

void locals_free(Locals *locals)
{
    g_array_unref(locals->functions);
    dwarf_cfi_end(locals->eh_frame);
    dwarf_end(locals->dwarf);
    g_free(locals);
}

/* ---- Frames ---- */

/* NULL unless the attribute is an expression of this one operation. */
static const Dwarf_Op *sole_operation(Dwarf_Die *die, unsigned name, unsigned atom)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;
    bool found = dwarf_getlocation(dwarf_attr(die, name, &attribute), &steps, &count) == 0;
    return found && count == 1 && steps->atom == atom ? steps : NULL;
}

static bool is_aggregate(Dwarf_Die type)
{
    int tag = dwarf_peel_type(&type, &type) == 0 ? dwarf_tag(&type) : 0;
    return tag == DW_TAG_array_type || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
           tag == DW_TAG_union_type;
}

static void add_variable(GArray *variables, Dwarf_Die *die, Dwarf_Word place)
{
    Dwarf_Die type;
    if (!die_type(die, &type) || die_size(&type) - 1 >= INT32_MAX || place + INT32_MAX > UINT32_MAX)
        return;
    g_autofree char *name = text_printable(dwarf_diename(die) ?: "an unnamed variable");
    LocalVariable variable = {(int64_t)place, (int64_t)(place + die_size(&type)),
                              g_intern_string(name), is_aggregate(type)};
    g_array_append_val(variables, variable);
}

static void add_local(void *frame, Dwarf_Die *die, bool is_unit G_GNUC_UNUSED)
{
    const Dwarf_Op *place = sole_operation(die, DW_AT_location, DW_OP_fbreg);
    if (place)
        add_variable(frame, die, place->number);
}

static int compare_locals(const void *first, const void *second)
{
    const LocalVariable *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start) ?: (a->end < b->end) - (a->end > b->end);
}

static GArray *read_frame(Dwarf_Die *function)
{
    g_autoptr(GArray) frame = g_array_new(FALSE, FALSE, sizeof(LocalVariable));
    if (sole_operation(function, DW_AT_frame_base, DW_OP_call_frame_cfa))
        dies_walk_within(function, add_local, frame);
    g_array_sort(frame, compare_locals);
    LocalVariable *all = (LocalVariable *)frame->data;
    guint count = 0;
    bool has_aggregate = false;
    for (guint i = 0; i < frame->len; i++) {
        has_aggregate |= all[i].is_aggregate;
        if (count && all[i].start < all[count - 1].end)
            all[count - 1].end = MAX(all[count - 1].end, all[i].end);
        else
            all[count++] = all[i];
    }
    return has_aggregate ? g_array_set_size(g_steal_pointer(&frame), count) : NULL;
}

/* ---- SIMT_SHARED ---- */

typedef struct {
    Dwarf_Die type;
    unsigned count;
} SharedSearch;

static void find_shared(void *context, Dwarf_Die *die, bool is_unit G_GNUC_UNUSED)
{
    SharedSearch *search = context;
    Dwarf_Die type;
    if (dwarf_tag(die) == DW_TAG_variable && die_type(die, &type) &&
        dwarf_peel_type(&type, &type) == 0 && dwarf_tag(&type) == DW_TAG_pointer_type &&
        die_type(&type, &type) && g_strcmp0(dwarf_diename(&type), SHARED_STRUCTURE) == 0 &&
        type.addr != search->type.addr)
        *search = (SharedSearch){type, search->count + 1};
}

static void read_shared(Function *function)
{
    SharedSearch search = {0};
    Dwarf_Die member;
    Dwarf_Word start;
    dies_walk_within(&function->die, find_shared, &search);
    if (search.count != 1)
        return;
    function->structure = (StaticVariable){.end = die_size(&search.type), .type = search.type};
    function->shared = g_array_new(FALSE, FALSE, sizeof(LocalVariable));
    int end = dwarf_child(&search.type, &member);
    for (unsigned i = 0; !end && i < MAX_MEMBERS; i++, end = dwarf_siblingof(&member, &member)) {
        if (die_number(&member, DW_AT_data_member_location, &start))
            add_variable(function->shared, &member, start);
    }
}

/* ---- Questions ---- */

static Function *function_at(const Locals *locals, GuestAddr pc)
{
    Function *function = spans_find(locals->functions, pc - locals->program->load_bias);
    if (function && !function->has_been_read) {
        function->frame = read_frame(&function->die);
        read_shared(function);
        function->has_been_read = true;
    }
    return function;
}

GArray *locals_frame(Locals *locals, GuestAddr pc)
{
    const Function *function = function_at(locals, pc);
    return function ? function->frame : NULL;
}

GArray *locals_shared(Locals *locals, GuestAddr pc)
{
    const Function *function = function_at(locals, pc);
    return function ? function->shared : NULL;
}

static bool scope_has(Dwarf_Die *scope, GuestAddr pc, const LocalVariable *variable, unsigned depth)
{
    Dwarf_Die child;
    Dwarf_Off reached = 0; /* offsets must grow, or a corrupt tree could loop */
    for (int end = depth == MAX_DIE_DEPTH || dwarf_child(scope, &child);
         !end && dwarf_dieoffset(&child) > reached; end = dwarf_siblingof(&child, &child)) {
        const Dwarf_Op *place = sole_operation(&child, DW_AT_location, DW_OP_fbreg);
        reached = dwarf_dieoffset(&child);
        if (place && (int64_t)place->number >= variable->start &&
            (int64_t)place->number < variable->end)
            return true;
        if (dwarf_haspc(&child, pc) > 0 && scope_has(&child, pc, variable, depth + 1))
            return true;
    }
    return false;
}

bool locals_in_scope(Locals *locals, GuestAddr pc, const LocalVariable *variable)
{
    Function *function = function_at(locals, pc);
    return function && scope_has(&function->die, pc - locals->program->load_bias, variable, 0);
}

bool locals_frame_offset(Locals *locals, GuestAddr pc, unsigned base, int64_t *offset)
{
    Dwarf_Frame *rules;
    Dwarf_Op *steps;
    size_t count;
    pc -= locals->program->load_bias;
    if (dwarf_cfi_addrframe(dwarf_getcfi(locals->dwarf), pc, &rules) != 0 &&
        dwarf_cfi_addrframe(locals->eh_frame, pc, &rules) != 0)
        return false;
    bool found = dwarf_frame_cfa(rules, &steps, &count) == 0 && count == 1 &&
                 steps->atom == DW_OP_bregx && steps->number == base;
    *offset = found ? (int64_t)steps->number2 : 0;
    free(rules);
    return found;
}

bool locals_name_shared(Locals *locals, GuestAddr pc, uint64_t offset, GString *name)
{
    const Function *function = function_at(locals, pc);
    g_autoptr(GString) path = g_string_new(NULL);
    if (function && function->shared && offset < function->structure.end)
        variable_select(&function->structure, offset, path);
    if (path->str[0] != '.')
        return false;
    g_autofree char *text = text_printable(path->str + 1);
    g_string_append(name, text);
    return true;
}
