#include "emu/debuginfo/debuginfo.h"

#include <inttypes.h>
#include <string.h>

#include "emu/base/text.h"
#include "emu/debuginfo/state.h"
#include "emu/debuginfo/variables.h"

static void program_info_clear(void *element)
{
    ProgramInfo *own = element;
    g_clear_pointer(&own->variables, g_array_unref);
    unwinder_free(own->unwinder);
    source_map_free(own->sources);
    dwarf_end(own->dwarf);
    g_clear_pointer(&own->symbols, g_array_unref);
}

DebugInfo *debuginfo_new(const DebugTarget *debug)
{
    DebugInfo *info = g_new0(DebugInfo, 1);
    info->debug = debug;
    info->programs = g_array_new(FALSE, FALSE, sizeof(ProgramInfo));
    g_array_set_clear_func(info->programs, program_info_clear);
    info->strings = g_string_chunk_new(4096);
    info->functions = g_hash_table_new(NULL, NULL);
    info->locations = g_hash_table_new(NULL, NULL);
    info->names = g_hash_table_new(NULL, NULL);
    return info;
}

void debuginfo_free(DebugInfo *info)
{
    if (!info)
        return;
    g_array_unref(info->programs);
    g_hash_table_unref(info->names);
    g_hash_table_unref(info->locations);
    g_hash_table_unref(info->functions);
    g_string_chunk_free(info->strings);
    g_free(info);
}

static void forget_answers(DebugInfo *info)
{
    g_hash_table_remove_all(info->names);
    g_hash_table_remove_all(info->locations);
    g_hash_table_remove_all(info->functions);
}

void debuginfo_add(DebugInfo *info, const Program *program)
{
    g_array_append_vals(info->programs, &(ProgramInfo){.program = program}, 1);
    forget_answers(info);
}

void debuginfo_remove(DebugInfo *info, const Program *program)
{
    for (guint i = info->programs->len; i-- > 0;) {
        if (g_array_index(info->programs, ProgramInfo, i).program == program)
            g_array_remove_index(info->programs, i);
    }
    forget_answers(info);
}

ProgramInfo *info_program_at(const DebugInfo *info, GuestAddr address)
{
    ProgramInfo *all = (ProgramInfo *)info->programs->data;
    for (guint i = 0; i < info->programs->len; i++) {
        if (program_spans(all[i].program, address))
            return &all[i];
    }
    return info->programs->len ? all : NULL;
}

static void need_symbols(ProgramInfo *own)
{
    if (!own->symbols)
        own->symbols = symbol_table_new(own->program->elf, own->program->load_bias);
}

void info_need_dwarf(const DebugInfo *info, ProgramInfo *own)
{
    if (own->sources)
        return;
    need_symbols(own);
    own->dwarf = dwarf_begin_elf(own->program->elf, DWARF_C_READ, NULL);
    if (own->dwarf) /* this stops libdw from opening a supplementary file that the guest names */
        dwarf_setalt(own->dwarf, own->dwarf);
    own->sources = source_map_new(own->program, own->dwarf, own->symbols);
    own->unwinder = unwinder_new(own->program, info->debug, own->dwarf, own->symbols);
}

const Symbol *info_find_symbol(DebugInfo *info, GuestAddr address)
{
    ProgramInfo *own = info_program_at(info, address);
    if (!own)
        return NULL;
    need_symbols(own);
    return symbol_table_find(own->symbols, address);
}

unsigned info_find_places(DebugInfo *info, GuestAddr pc, SourcePlace places[MAX_SOURCE_PLACES])
{
    ProgramInfo *own = info_program_at(info, pc);
    if (!own) {
        places[0] = (SourcePlace){0};
        return 1;
    }
    info_need_dwarf(info, own);
    return source_map_find(own->sources, pc, places);
}

/* Text */

const char *info_printable(DebugInfo *info, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *text = text_printable(raw);
    return g_string_chunk_insert_const(info->strings, text);
}

const char *info_format_address(DebugInfo *info, GuestAddr address)
{
    const ProgramInfo *own = info_program_at(info, address);
    const Program *program = own ? own->program : NULL;
    if (!program || program->kind != PROGRAM_LINUX || !program->is_movable ||
        !program_spans(program, address))
        return info_printable(info, "0x%" PRIx64, address);
    g_autofree char *library = g_path_get_basename(program->path);
    return info_printable(info, "%s+0x%" PRIx64, library, address - program->load_bias);
}

const char *info_format_location(DebugInfo *info, const SourcePlace *place, GuestAddr site,
                                 GuestAddr pc)
{
    if (place->file)
        return info_printable(info, "%s:%u", place->file, place->line);
    const Symbol *symbol = info_find_symbol(info, site);
    if (!symbol)
        return info_format_address(info, pc);
    return info_printable(info, "%s+0x%" PRIx64, symbol->name, pc - symbol->span.start);
}

/* Questions about one address */

typedef const char *Describe(DebugInfo *info, GuestAddr address);

static const char *remember(DebugInfo *info, GHashTable *answers, Describe *describe,
                            GuestAddr address)
{
    void *answer;
    if (!g_hash_table_lookup_extended(answers, GSIZE_TO_POINTER(address), NULL, &answer)) {
        answer = (void *)describe(info, address);
        g_hash_table_insert(answers, GSIZE_TO_POINTER(address), answer);
    }
    return answer;
}

/* Whether a symbol is spelled as in the source. A mangled C++ name is not, nor is the name of a
 * compiler's clone, such as scale.constprop.0. */
static bool is_source_name(const char *name)
{
    return !g_str_has_prefix(name, "_Z") && !strchr(name, '.');
}

const char *info_describe_lambda(DebugInfo *info, const SourcePlace *place)
{
    if (!place->file || !place->function ||
        !(place->lambda_line || is_lambda_thunk(place->function)))
        return NULL;
    g_autofree char *file = g_path_get_basename(place->file);
    return info_printable(info, "lambda at %s:%u", file, place->lambda_line ?: place->line);
}

/* Symbols are much cheaper to read than DWARF, and usually enough. */
static const char *describe_function(DebugInfo *info, GuestAddr pc)
{
    const Symbol *symbol = info_find_symbol(info, pc);
    const char *name = symbol ? symbol->name : NULL;
    if (!name || !is_source_name(name)) {
        SourcePlace places[MAX_SOURCE_PLACES];
        const SourcePlace *outermost = &places[info_find_places(info, pc, places) - 1];
        name = outermost->function ? outermost->function : name;
        const char *lambda = info_describe_lambda(info, outermost);
        if (lambda)
            return lambda;
    }
    return name ? info_printable(info, "%s", name) : info_format_address(info, pc);
}

static const char *describe_location(DebugInfo *info, GuestAddr pc)
{
    SourcePlace places[MAX_SOURCE_PLACES];
    info_find_places(info, pc, places);
    return info_format_location(info, &places[0], pc, pc);
}

static const char *describe_symbol(DebugInfo *info, GuestAddr address)
{
    const Symbol *symbol = info_find_symbol(info, address);
    if (!symbol)
        return NULL;
    if (address == symbol->span.start)
        return info_printable(info, "%s", symbol->name);
    return info_printable(info, "%s+%" PRIu64, symbol->name, address - symbol->span.start);
}

const char *debuginfo_function(DebugInfo *info, GuestAddr pc)
{
    return remember(info, info->functions, describe_function, pc);
}

const char *debuginfo_location(DebugInfo *info, GuestAddr pc)
{
    return remember(info, info->locations, describe_location, pc);
}

SourceLine debuginfo_source_line(DebugInfo *info, GuestAddr pc)
{
    SourcePlace places[MAX_SOURCE_PLACES];
    info_find_places(info, pc, places);
    return (SourceLine){places->file, places->folder, places->line, places->library};
}

static bool is_system_header(const SourcePlace *place)
{
    static const char *const own_folders[] = {"tools/sdk/include/", "tools/cuda/include/",
                                              "/rvsimt/include/", "/rvsimt/cuda/include/"};
    bool has_folder = place->folder && g_path_is_absolute(place->folder);
    g_autofree char *file = g_canonicalize_filename(place->file, has_folder ? place->folder : "/");
    for (size_t index = 0; index < G_N_ELEMENTS(own_folders); index++) {
        if (strstr(file, own_folders[index]))
            return true;
    }
    return g_str_has_prefix(file, "/usr/") && !strstr(file, "/src/") && strstr(file, "/include/");
}

static SourcePlace charged_place(DebugInfo *info, GuestAddr pc)
{
    SourcePlace places[MAX_SOURCE_PLACES];
    unsigned count = info_find_places(info, pc, places);
    for (const SourcePlace *place = places; place < places + count; place++) {
        if (place->file && !place->library && !is_system_header(place))
            return *place;
    }
    places[0].library = true;
    return places[0];
}

SourceLine debuginfo_charged_line(DebugInfo *info, GuestAddr pc)
{
    SourcePlace place = charged_place(info, pc);
    return (SourceLine){place.file, place.folder, place.line, place.library};
}

const char *debuginfo_charged_location(DebugInfo *info, GuestAddr pc)
{
    SourcePlace place = charged_place(info, pc);
    return info_format_location(info, &place, pc, pc);
}

const char *debuginfo_symbol(DebugInfo *info, GuestAddr address)
{
    return remember(info, info->names, describe_symbol, address);
}

static const StaticVariable *find_variable(DebugInfo *info, GuestAddr address, GuestAddr *linked)
{
    ProgramInfo *own = info_program_at(info, address);
    if (!own)
        return NULL;
    info_need_dwarf(info, own);
    if (!own->variables)
        own->variables = variables_new(own->dwarf);
    *linked = address - own->program->load_bias;
    return variables_find(own->variables, *linked);
}

unsigned debuginfo_qualifiers(DebugInfo *info, GuestAddr address)
{
    GuestAddr linked;
    const StaticVariable *found = find_variable(info, address, &linked);
    g_autoptr(GString) path = g_string_new(NULL);
    return found ? variable_select(found, linked, path) : 0;
}

bool debuginfo_extent(DebugInfo *info, GuestAddr address, GuestAddr *start, GuestAddr *end)
{
    const Symbol *symbol = info_find_symbol(info, address);
    if (!symbol || symbol_is_label(symbol))
        return false;
    *start = symbol->span.start;
    *end = symbol->span.end;
    return true;
}

bool debuginfo_variable(DebugInfo *info, GuestAddr address, GString *part)
{
    GuestAddr linked;
    const StaticVariable *found = find_variable(info, address, &linked);
    if (found) {
        g_autoptr(GString) path = g_string_new(found->name);
        variable_select(found, linked, path);
        g_autofree char *text = text_printable(path->str);
        g_string_append(part, text);
        return true;
    }
    const Symbol *symbol = info_find_symbol(info, address);
    if (!symbol)
        return false;
    g_string_append(part, debuginfo_symbol(info, address));
    return true;
}
