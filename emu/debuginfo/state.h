/* What the questions about one address share with backtraces. */
#pragma once

#include "emu/debuginfo/debuginfo.h"
#include "emu/debuginfo/source_map.h"
#include "emu/debuginfo/symbol_table.h"
#include "emu/debuginfo/unwinder.h"

/* What has been read of one program. */
typedef struct {
    const Program *program;
    /* NULL until need_symbols() or info_need_dwarf(). */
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

/* The program that holds an address, else the first, which knows labels outside its segments too.
 * NULL only if there is no program. */
ProgramInfo *info_program_at(const DebugInfo *info, GuestAddr address);
void info_need_dwarf(const DebugInfo *info, ProgramInfo *own);
const Symbol *info_find_symbol(DebugInfo *info, GuestAddr address);
unsigned info_find_places(DebugInfo *info, GuestAddr pc, SourcePlace places[MAX_SOURCE_PLACES]);
/* Formats a string that lives as long as `info`. Bytes that are not printable UTF-8 are escaped. */
G_GNUC_PRINTF(2, 3) const char *info_printable(DebugInfo *info, const char *format, ...);
/* In a shared library, which may lie anywhere, this is the address that its file has. */
const char *info_format_address(DebugInfo *info, GuestAddr address);
/* Gives "file:line" if `place` has a line. Otherwise it shows `pc`, as an offset from the symbol at
 * `site`. The two differ for a caller: see frame_site. */
const char *info_format_location(DebugInfo *info, const SourcePlace *place, GuestAddr site,
                                 GuestAddr pc);
/* NULL if the function is none, or has no lines. -g1 omits the line on which a lambda begins. */
const char *info_describe_lambda(DebugInfo *info, const SourcePlace *place);
