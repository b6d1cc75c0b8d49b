/* From an address to the source code behind it, by DWARF. */
#pragma once

#include <elfutils/libdw.h>

#include "emu/loader/program.h"

/* A place in one function. The strings belong to the Dwarf, and are not escaped. */
typedef struct {
    const char *function; /* NULL if unknown, as in assembly */
    const char *file;     /* NULL if the line is unknown */
    const char *folder;   /* in which it was compiled, or NULL */
    unsigned line;
    unsigned lambda_line; /* where `function` begins, if it is a lambda and not inlined; else 0 */
    bool library;         /* compiled into picolibc, libgcc or the guest runtime */
} SourcePlace;

/* The function that gcc or clang makes when a lambda becomes a pointer. */
static inline bool is_lambda_thunk(const char *name)
{
    return g_str_has_prefix(name, "_FUN") ? !name[4] || name[4] == '<'
                                          : g_str_equal(name, "__invoke");
}

enum { MAX_SOURCE_PLACES = 64 };

typedef struct SourceMap SourceMap;

/* Borrows its arguments. `dwarf` may be NULL; `symbols` is a symbol table. */
SourceMap *source_map_new(const Program *program, Dwarf *dwarf, const GArray *symbols);
void source_map_free(SourceMap *map);

/* Stores the place of `pc`, then that of each call through which it was inlined. Artificial inlined
 * functions are left out. Returns how many places there are: at least one, which may be empty. */
unsigned source_map_find(const SourceMap *map, GuestAddr pc, SourcePlace places[MAX_SOURCE_PLACES]);
