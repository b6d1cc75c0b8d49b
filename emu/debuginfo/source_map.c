/* libdw's own look-ups by address need .debug_aranges, which clang omits, and are misled by code
 * that the linker has discarded. So this file keeps its own index of units and functions. */
#include "emu/debuginfo/source_map.h"

#include <dwarf.h>
#include <string.h>

#include "emu/debuginfo/dies.h"
#include "emu/debuginfo/symbol_table.h"

/* One address range of a function or a compilation unit. */
typedef struct {
    Span span;
    Dwarf_Die die;
} Extent;

struct SourceMap {
    const Program *program;
    const GArray *symbols;
    GArray *functions, *units; /* of Extent */
    GHashTable *lambdas;       /* their lines, by the entries of their functions */
};

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* The index */

/* When the linker discards code, it leaves that code's description at address 0 or 1. This tells
 * whether `die` describes code that really lies there. */
static bool owns_address_zero(const SourceMap *map, Dwarf_Die *die)
{
    /* Assemblers give this language code for every processor, not only for MIPS. */
    if (dwarf_tag(die) != DW_TAG_subprogram)
        return dwarf_srclang(die) == DW_LANG_Mips_Assembler;
    const char *name = string_attribute(die, DW_AT_linkage_name);
    name = name ? name : dwarf_diename(die);
    return name && symbol_table_has(map->symbols, name, 0);
}

static void add_extents(SourceMap *map, GArray *extents, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start < end && program_holds_code(map->program, start + map->program->load_bias) &&
            (start > 1 || owns_address_zero(map, die)))
            g_array_append_val(extents, ((Extent){{.start = start, .end = end}, *die}));
    }
}

/* Only its class, which has no name, knows where a lambda begins. */
static void add_lambda(SourceMap *map, Dwarf_Die *type)
{
    Dwarf_Word line;
    Dwarf_Die member;
    if (dwarf_hasattr(type, DW_AT_name) || !die_number(type, DW_AT_decl_line, &line))
        return;
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
        const char *name = dwarf_diename(&member) ?: "";
        if (g_str_has_prefix(name, "operator()") || is_lambda_thunk(name))
            g_hash_table_insert(map->lambdas, member.addr, GUINT_TO_POINTER(line));
    }
}

static void index_die(void *context, Dwarf_Die *die, bool is_unit)
{
    SourceMap *map = context;
    if (is_unit || dwarf_tag(die) == DW_TAG_subprogram)
        add_extents(map, is_unit ? map->units : map->functions, die);
    else if (dwarf_tag(die) == DW_TAG_structure_type || dwarf_tag(die) == DW_TAG_class_type)
        add_lambda(map, die);
}

SourceMap *source_map_new(const Program *program, Dwarf *dwarf, const GArray *symbols)
{
    SourceMap *map = g_new0(SourceMap, 1);
    map->program = program;
    map->symbols = symbols;
    map->functions = g_array_new(FALSE, FALSE, sizeof(Extent));
    map->units = g_array_new(FALSE, FALSE, sizeof(Extent));
    map->lambdas = g_hash_table_new(NULL, NULL);

    dies_walk(dwarf, index_die, map);
    spans_index(map->functions, span_compare);
    spans_index(map->units, span_compare);
    return map;
}

void source_map_free(SourceMap *map)
{
    if (!map)
        return;
    g_array_unref(map->functions);
    g_array_unref(map->units);
    g_hash_table_unref(map->lambdas);
    g_free(map);
}

/* File names */

static bool is_library_unit(Dwarf_Die *unit)
{
    static const char *const trees[] = {
        "../newlib/",    "../picocrt/", "../semihost/",
        "../dummyhost/", "/libgcc/",    "tools/sdk/runtime/",
    };
    const char *name = dwarf_diename(unit);
    for (size_t index = 0; name && index < G_N_ELEMENTS(trees); index++) {
        if (strstr(name, trees[index]))
            return true;
    }
    return false;
}

/* Returns a file's name as the user gave it to the compiler. libdw puts the compilation folder
 * before a relative name, and this takes it off again. */
static const char *name_as_given(Dwarf_Die *unit, const char *path)
{
    const char *folder = string_attribute(unit, DW_AT_comp_dir);
    if (!folder || !g_str_has_prefix(path, folder) || g_strcmp0(path, dwarf_diename(unit)) == 0)
        return path;
    const char *rest = path + strlen(folder);
    return *rest == '/' ? rest + 1 : path;
}

static SourcePlace place_in(Dwarf_Die *unit, const char *path, unsigned line)
{
    SourcePlace place = {.line = line, .library = is_library_unit(unit)};
    if (!path || line == 0)
        return place;
    place.file = name_as_given(unit, path);
    place.folder = string_attribute(unit, DW_AT_comp_dir);
    /* A library's names are relative to the folder that it was built in, which does not exist. */
    while (place.library && g_str_has_prefix(place.file, "../"))
        place.file += strlen("../");
    return place;
}

/* Places */

/* clang gives line 0 to code that it has merged from several lines; for such code, use the nearest
 * earlier line of the same function. */
static SourcePlace place_of_code(Dwarf_Die *unit, GuestAddr pc, GuestAddr function_start)
{
    for (Dwarf_Line *row; (row = dwarf_getsrc_die(unit, pc)); pc--) {
        int line = 0;
        dwarf_lineno(row, &line);
        if (line > 0 || dwarf_lineaddr(row, &pc) != 0 || pc <= function_start)
            return place_in(unit, dwarf_linesrc(row, NULL, NULL), (unsigned)line);
    }
    return place_in(unit, NULL, 0);
}

static SourcePlace place_of_call(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files;
    Dwarf_Word file, line;
    if (!die_number(inlined, DW_AT_call_file, &file) ||
        !die_number(inlined, DW_AT_call_line, &line) || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return place_in(unit, NULL, 0);
    return place_in(unit, dwarf_filesrc(files, file, NULL, NULL), (unsigned)line);
}

/* Moves `scope` to its block or inlined call that holds `pc`, if there is one. */
static bool enter_scope(Dwarf_Die *scope, GuestAddr pc)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            dwarf_haspc(&child, pc) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

/* Stores the inlined calls that lead from `scope` to `pc`, outermost first, and counts them. */
static unsigned find_inlined_calls(Dwarf_Die scope, GuestAddr pc, Dwarf_Die *calls, unsigned room)
{
    unsigned count = 0;
    for (unsigned depth = 0; depth < MAX_DIE_DEPTH && count < room && enter_scope(&scope, pc);
         depth++) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            calls[count++] = scope;
    }
    return count;
}

/* gcc also marks the body of a C++ lambda as artificial, but that is the user's own code. */
static bool is_artificial(Dwarf_Die *function)
{
    return dwarf_hasattr_integrate(function, DW_AT_artificial) &&
           g_strcmp0(dwarf_diename(function), "operator()") != 0;
}

/* A function's code may refer to an abstract instance, and that to a declaration. */
static unsigned lambda_line(const SourceMap *map, Dwarf_Die function)
{
    for (unsigned step = 0; step < 3; step++) {
        unsigned line = GPOINTER_TO_UINT(g_hash_table_lookup(map->lambdas, function.addr));
        Dwarf_Attribute link;
        if (line || !dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &link)
                                           ?: dwarf_attr(&function, DW_AT_specification, &link),
                                       &function))
            return line;
    }
    return 0;
}

unsigned source_map_find(const SourceMap *map, GuestAddr pc, SourcePlace places[MAX_SOURCE_PLACES])
{
    pc -= map->program->load_bias; /* DWARF has the addresses of the link */
    Extent *function = spans_find(map->functions, pc);
    Dwarf_Die unit;
    if (!function || !dwarf_diecu(&function->die, &unit, NULL, NULL)) {
        Extent *code = spans_find(map->units, pc);
        places[0] = code ? place_of_code(&code->die, pc, code->span.start) : (SourcePlace){0};
        return 1;
    }

    Dwarf_Die calls[MAX_SOURCE_PLACES - 1];
    unsigned depth = find_inlined_calls(function->die, pc, calls, G_N_ELEMENTS(calls)), count = 0;
    places[0] = place_of_code(&unit, pc, function->span.start);
    while (depth-- > 0) {
        if (!is_artificial(&calls[depth]))
            places[count++].function = dwarf_diename(&calls[depth]);
        places[count] = place_of_call(&unit, &calls[depth]);
    }
    places[count].function = dwarf_diename(&function->die);
    places[count].lambda_line = lambda_line(map, function->die);
    return count + 1;
}
