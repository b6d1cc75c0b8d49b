#include "emu/debuginfo/debuginfo.h"

#include <inttypes.h>
#include <string.h>

#include "emu/base/text.h"
#include "emu/debuginfo/source_map.h"
#include "emu/debuginfo/symbol_table.h"
#include "emu/debuginfo/unwinder.h"
#include "emu/debuginfo/variables.h"

/* What has been read of one program. */
typedef struct {
    const Program *program;
    /* NULL until need_symbols() or need_dwarf(). */
    GArray *symbols;
    Dwarf *dwarf; /* stays NULL in a stripped file */
    SourceMap *sources;
    Unwinder *unwinder;
    GArray *variables; /* NULL until one is asked for */
} ProgramInfo;

struct DebugInfo {
    const DebugTarget *debug;
    GArray *programs; /* of ProgramInfo */
    GStringChunk *strings;
    GHashTable *functions, *locations, *names; /* the answers so far, by address */
};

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

/* The program that holds an address, else the first, which knows labels outside its segments too.
 * NULL only if there is no program. */
static ProgramInfo *program_at(const DebugInfo *info, GuestAddr address)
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

static void need_dwarf(const DebugInfo *info, ProgramInfo *own)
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

static const Symbol *find_symbol(DebugInfo *info, GuestAddr address)
{
    ProgramInfo *own = program_at(info, address);
    if (!own)
        return NULL;
    need_symbols(own);
    return symbol_table_find(own->symbols, address);
}

static unsigned find_places(DebugInfo *info, GuestAddr pc, SourcePlace places[MAX_SOURCE_PLACES])
{
    ProgramInfo *own = program_at(info, pc);
    if (!own) {
        places[0] = (SourcePlace){0};
        return 1;
    }
    need_dwarf(info, own);
    return source_map_find(own->sources, pc, places);
}

/* Text */

/* Formats a string that lives as long as `info`. Bytes that are not printable UTF-8 are escaped. */
G_GNUC_PRINTF(2, 3) static const char *printable(DebugInfo *info, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *text = text_printable(raw);
    return g_string_chunk_insert_const(info->strings, text);
}

/* In a shared library, which may lie anywhere, this is the address that its file has. */
static const char *format_address(DebugInfo *info, GuestAddr address)
{
    const ProgramInfo *own = program_at(info, address);
    const Program *program = own ? own->program : NULL;
    if (!program || program->kind != PROGRAM_LINUX || !program->is_movable ||
        !program_spans(program, address))
        return printable(info, "0x%" PRIx64, address);
    g_autofree char *library = g_path_get_basename(program->path);
    return printable(info, "%s+0x%" PRIx64, library, address - program->load_bias);
}

/* Gives "file:line" if `place` has a line. Otherwise it shows `pc`, as an offset from the symbol at
 * `site`. The two differ for a caller: see frame_site. */
static const char *format_location(DebugInfo *info, const SourcePlace *place, GuestAddr site,
                                   GuestAddr pc)
{
    if (place->file)
        return printable(info, "%s:%u", place->file, place->line);
    const Symbol *symbol = find_symbol(info, site);
    if (!symbol)
        return format_address(info, pc);
    return printable(info, "%s+0x%" PRIx64, symbol->name, pc - symbol->span.start);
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

/* NULL if the function is none, or has no lines. -g1 omits the line on which a lambda begins. */
static const char *describe_lambda(DebugInfo *info, const SourcePlace *place)
{
    if (!place->file || !place->function ||
        !(place->lambda_line || is_lambda_thunk(place->function)))
        return NULL;
    g_autofree char *file = g_path_get_basename(place->file);
    return printable(info, "lambda at %s:%u", file, place->lambda_line ?: place->line);
}

/* Symbols are much cheaper to read than DWARF, and usually enough. */
static const char *describe_function(DebugInfo *info, GuestAddr pc)
{
    const Symbol *symbol = find_symbol(info, pc);
    const char *name = symbol ? symbol->name : NULL;
    if (!name || !is_source_name(name)) {
        SourcePlace places[MAX_SOURCE_PLACES];
        const SourcePlace *outermost = &places[find_places(info, pc, places) - 1];
        name = outermost->function ? outermost->function : name;
        const char *lambda = describe_lambda(info, outermost);
        if (lambda)
            return lambda;
    }
    return name ? printable(info, "%s", name) : format_address(info, pc);
}

static const char *describe_location(DebugInfo *info, GuestAddr pc)
{
    SourcePlace places[MAX_SOURCE_PLACES];
    find_places(info, pc, places);
    return format_location(info, &places[0], pc, pc);
}

static const char *describe_symbol(DebugInfo *info, GuestAddr address)
{
    const Symbol *symbol = find_symbol(info, address);
    if (!symbol)
        return NULL;
    if (address == symbol->span.start)
        return printable(info, "%s", symbol->name);
    return printable(info, "%s+%" PRIu64, symbol->name, address - symbol->span.start);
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
    find_places(info, pc, places);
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
    unsigned count = find_places(info, pc, places);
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
    return format_location(info, &place, pc, pc);
}

const char *debuginfo_symbol(DebugInfo *info, GuestAddr address)
{
    return remember(info, info->names, describe_symbol, address);
}

static const StaticVariable *find_variable(DebugInfo *info, GuestAddr address, GuestAddr *linked)
{
    ProgramInfo *own = program_at(info, address);
    if (!own)
        return NULL;
    need_dwarf(info, own);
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
    const Symbol *symbol = find_symbol(info, address);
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
    const Symbol *symbol = find_symbol(info, address);
    if (!symbol)
        return false;
    g_string_append(part, debuginfo_symbol(info, address));
    return true;
}

/* Backtraces */

/* Whether a frame belongs to the C library or the runtime. Without DWARF only its name can tell, so
 * any that begins with two underscores counts: C reserves those for the implementation. */
static bool is_library(const SourcePlace *place, const char *function)
{
    static const char *const names[] = {"abort", "raise", "__assert_func", NULL};
    return place->library || g_strv_contains(names, function) ||
           g_str_has_prefix(function, place->file ? RUNTIME_PREFIX : "__");
}

static const char *frame_function(DebugInfo *info, const SourcePlace *place,
                                  const FrameState *state)
{
    const char *lambda = describe_lambda(info, place);
    if (lambda)
        return lambda;
    if (place->function)
        return printable(info, "%s", place->function);
    if (find_symbol(info, frame_site(state)))
        return debuginfo_function(info, frame_site(state));
    return format_address(info, state->pc);
}

/* Appends the function of one stack frame, after those that are inlined into it. */
static void append_frames(DebugInfo *info, const FrameState *state, GArray *frames)
{
    SourcePlace places[MAX_SOURCE_PLACES];
    unsigned count = find_places(info, frame_site(state), places);
    for (unsigned index = 0; index < count; index++) {
        const SourcePlace *place = &places[index];
        Frame frame = {
            .pc = state->pc,
            .function = frame_function(info, place, state),
            .location = format_location(info, place, frame_site(state), state->pc),
            .inlined = index + 1 < count,
        };
        frame.library = is_library(place, frame.function);
        frame.has_line = place->file != NULL;
        g_array_append_val(frames, frame);
    }
}

/* Debian's static glibc has no line tables, and many of its names look like a user's. So a frame
 * without a line counts as the library's if one of its callers has a line. */
static void mark_glibc(GArray *frames)
{
    bool line_seen = false;
    for (guint index = frames->len; index-- > 0;) {
        Frame *frame = &g_array_index(frames, Frame, index);
        frame->library |= line_seen && !frame->has_line;
        line_seen |= frame->has_line;
    }
}

static bool ends_in_main(const GArray *frames)
{
    return g_str_equal(g_array_index(frames, Frame, frames->len - 1).function, "main");
}

/* Moves *own to the caller's program as well. */
static bool step_to_caller(DebugInfo *info, ProgramInfo **own, const Memory *memory,
                           FrameState *state)
{
    if (!unwinder_step((*own)->unwinder, memory, state))
        return false;
    if ((*own)->program->kind == PROGRAM_LINUX)
        unwinder_leave_handler(memory, state);
    *own = program_at(info, frame_site(state));
    need_dwarf(info, *own);
    return program_holds_code((*own)->program, frame_site(state));
}

GArray *debuginfo_backtrace(DebugInfo *info, const Memory *memory, GuestAddr pc,
                            const uint64_t registers[UNWIND_REGISTERS], unsigned max_frames)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    ProgramInfo *own = program_at(info, pc);
    if (!own)
        return frames;
    if (!program_spans(own->program, pc)) /* after a wild jump, only the caller is known */
        own = program_at(info, registers[REGISTER_RA] & UINT64_MAX >> (64 - own->program->xlen));
    need_dwarf(info, own);
    FrameState state = {.pc = pc, .known = UINT32_MAX};
    for (unsigned number = 0; number < UNWIND_REGISTERS; number++)
        state.registers[number] = registers[number] & UINT64_MAX >> (64 - own->program->xlen);

    do {
        append_frames(info, &state, frames);
    } while (frames->len < max_frames && !ends_in_main(frames) &&
             step_to_caller(info, &own, memory, &state));
    if (own->program->kind == PROGRAM_LINUX)
        mark_glibc(frames);
    return g_array_set_size(frames, MIN(frames->len, max_frames));
}
