/* From OpenCL C to a module, by way of clang, rvsimt-lower and the cache. Any thread may call these
 * at any time. What fails returns NULL, and says why in `log`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* ---- options.c ---- */

/* Returns the options for clang. `options` may be NULL. */
GStrv read_compiler_options(const char *options, GString *log);
bool read_linker_options(const char *options, bool *is_library);

/* ---- compiler.c ---- */

/* Returns bitcode. `headers` maps names to texts, or is NULL. */
GBytes *compile_source(const char *source, char **flags, GHashTable *headers, GString *log);

/* Takes bitcode, and returns a module's file. */
GBytes *link_units(const GPtrArray *units, GString *log);

/* ---- workshop.c ---- */

/* A temporary folder in which the tools work. It goes with all that is in it. */
typedef struct {
    char *folder;
    GPtrArray *paths;
    GString *log;
} Workshop;

Workshop *workshop_open(GString *log);
void workshop_close(Workshop *workshop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workshop, workshop_close)

/* The workshop owns the paths that these two return. */
char *workshop_path(Workshop *workshop, const char *name);
char *workshop_put(Workshop *workshop, const char *name, const void *bytes, size_t size);

/* `input` is the path of the tool's standard input. */
bool workshop_run(Workshop *workshop, GStrvBuilder *command, const char *input);

/* NULL if it cannot be read. */
GBytes *read_file(const char *path);

/* ---- cache.c ---- */

/* A name starts with a hexadecimal digit. The cache may lose any entry at any time. */
char *cache_folder(const char *name);
GBytes *cache_get(const char *name);
void cache_put(const char *name, const void *bytes, size_t size);
