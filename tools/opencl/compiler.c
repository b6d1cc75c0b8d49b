#include "tools/opencl/compiler.h"

#include <dlfcn.h>
#include <glib/gstdio.h>

#include "tools/opencl/driver.h"

#define CLANG "clang-" LLVM_MAJOR
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The driver's folder has the same neighbours in the build tree as when installed. */
static char *neighbour(const char *name)
{
    Dl_info own;
    dladdr(neighbour, &own);
    g_autofree char *path = realpath(own.dli_fname, NULL),
                    *folder = g_path_get_dirname(path ?: own.dli_fname);
    return g_build_filename(folder, "..", name, NULL);
}

static void add_neighbour(GStrvBuilder *command, const char *name)
{
    g_autofree char *path = neighbour(name);
    g_strv_builder_add(command, path);
}

/* ---- Entries of the cache ---- */

static void hash(GChecksum *key, const void *bytes, size_t size)
{
    g_checksum_update(key, (const guchar *)&size, sizeof size);
    g_checksum_update(key, bytes, (gssize)size);
}

/* A tool's size and time stand for its contents. */
static void hash_tool(GChecksum *key, char *path)
{
    GStatBuf status = {0};
    g_stat(path ?: "", &status);
    hash(key, &status.st_size, sizeof status.st_size);
    hash(key, &status.st_mtim, sizeof status.st_mtim);
    g_free(path);
}

/* An entry starts with its checksum, since a crash of the host may leave a file cut short. */
static char *checksum_of(GBytes *bytes)
{
    return g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
}

static GBytes *recall(GChecksum *key)
{
    enum { DIGITS = 32 };
    g_autoptr(GBytes) entry = cache_get(g_checksum_get_string(key));
    if (!entry || g_bytes_get_size(entry) < DIGITS)
        return NULL;
    g_autoptr(GBytes) bytes =
        g_bytes_new_from_bytes(entry, DIGITS, g_bytes_get_size(entry) - DIGITS);
    g_autofree char *checksum = checksum_of(bytes);
    return memcmp(g_bytes_get_data(entry, NULL), checksum, DIGITS) == 0 ? g_steal_pointer(&bytes)
                                                                        : NULL;
}

static GBytes *remember(GChecksum *key, GBytes *bytes)
{
    if (!bytes)
        return NULL;
    g_autofree char *checksum = checksum_of(bytes);
    g_autoptr(GString) entry = g_string_append_len(
        g_string_new(checksum), g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    cache_put(g_checksum_get_string(key), entry->str, entry->len);
    return bytes;
}

/* ---- A name for the source ---- */

static char *find_in_current_folder(const char *source)
{
    g_autoptr(GDir) listing = g_dir_open(".", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *text = NULL;
        GStatBuf status;
        if (g_str_has_suffix(name, ".cl") && g_stat(name, &status) == 0 &&
            S_ISREG(status.st_mode) && (size_t)status.st_size == strlen(source) &&
            g_file_get_contents(name, &text, NULL, NULL) && g_str_equal(text, source))
            return g_strdup(name);
    }
    return NULL;
}

/* Messages, reports and gdb need a file. If the application has not read one from the current
 * folder, the cache gets one. */
static char *name_source(const char *source, char **folder)
{
    char *name = find_in_current_folder(source);
    if (name) {
        *folder = g_get_current_dir();
        return name;
    }
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, source, -1);
    name = g_strdup_printf("%.8s.cl", checksum);
    *folder = cache_folder(name);
    g_autoptr(GBytes) stored = cache_get(name);
    if (!stored || g_bytes_get_size(stored) != strlen(source))
        cache_put(name, source, strlen(source));
    return name;
}

/* ---- Compiling ---- */

#define ENABLE(name) ",+" #name

static GStrv clang_words(const char *source, char **flags, const char *folder)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    /* OpenCL C 1.2 has sub-groups only if the macro says so. The optimiser runs later, for RV64. */
    g_strv_builder_add_many(
        command, CLANG, "-x", "cl", "--target=nvptx64-nvidia-nvcl", "-march=sm_70",
        "--cuda-path=/nonexistent", "-cl-std=CL1.2", "-cl-kernel-arg-info", "-fno-builtin-printf",
        "-D__OPENCL_VERSION__=300", "-D__rvsimt__", "-Xclang",
        "-cl-ext=-all" EACH_EXTENSION(ENABLE) EACH_FEATURE(ENABLE), "-Dcl_khr_subgroups",
        "-Qunused-arguments", "-Xclang", "-disable-llvm-passes", "--cuda-noopt-device-debug",
        "-fdebug-compilation-dir", folder, NULL);
    if (device.is_debugged)
        g_strv_builder_add_many(command, "-O0", "-g", NULL);
    else /* the last option keeps the names of all functions */
        g_strv_builder_add_many(command, "-O2", "-gline-tables-only", "-Xclang",
                                "-fdebug-info-for-profiling", NULL);
    if (device.is_checked)
        g_strv_builder_add_many(command, "-Xclang", "-fsanitize=array-bounds", "-Xclang",
                                "-fsanitize-recover=array-bounds", "-Xclang",
                                "-fsanitize-minimal-runtime", "-fstrict-flex-arrays=1", NULL);
    if (strstr(source, "cl_khr_subgroups"))
        g_strv_builder_add(command, "-Wno-ignored-pragmas");
    g_strv_builder_addv(command, (const char **)flags);
    /* Debian 12's linker crashes on relocations that DWARF 5 needs. */
    g_strv_builder_add_many(command, "-Xclang", "-dwarf-version=4", NULL);
    return g_strv_builder_end(command);
}

static bool put_headers(Workshop *workshop, GHashTable *headers)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, headers);
    for (void *name, *text; g_hash_table_iter_next(&each, &name, &text);) {
        g_autofree char *path = g_build_filename("headers", name, NULL);
        if (!workshop_put(workshop, path, text, strlen(text)))
            return false;
    }
    return true;
}

static GBytes *run_clang(char **words, const char *text, GHashTable *headers, GString *log)
{
    g_autoptr(Workshop) workshop = workshop_open(log);
    const char *input = workshop ? workshop_put(workshop, "source", text, strlen(text)) : NULL;
    if (!input || (headers && !put_headers(workshop, headers)))
        return NULL;
    const char *output = workshop_path(workshop, "unit.bc");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, words[0], "-I", workshop_path(workshop, "headers"), NULL);
    g_strv_builder_addv(command, (const char **)words + 1);
    g_strv_builder_add_many(command, "-I.", "-emit-llvm", "-c", "-", "-o", output, NULL);
    return workshop_run(workshop, command, input) ? read_file(output) : NULL;
}

/* What reads other files or the clock is compiled every time, and so is what gives warnings. The
 * slower half, linking, is cached all the same. */
GBytes *compile_source(const char *source, char **flags, GHashTable *headers, GString *log)
{
    g_autofree char *folder = NULL, *name = name_source(source, &folder),
                    *quoted = g_strescape(name, NULL);
    g_autofree char *text = g_strdup_printf(
        "#line 1 \"%s\"\n%s", quoted,
        source + (g_str_has_prefix(source, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    g_auto(GStrv) words = clang_words(source, flags, folder);
    g_autofree char *line = g_strjoinv("\n", words), *all = g_strconcat(line, text, NULL);
    if (g_regex_match_simple("#[\\s\\\\]*(/\\*.*\\*/"
                             "\\s*)?(include|import|embed)|__has_(include|embed)|__DATE__|__TIME",
                             all, G_REGEX_RAW, 0))
        return run_clang(words, text, headers, log);

    g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
    hash_tool(key, g_find_program_in_path(CLANG));
    hash(key, all, strlen(all));
    GBytes *unit = recall(key);
    if (unit)
        return unit;
    unit = run_clang(words, text, headers, log);
    return log->len ? unit : remember(key, unit);
}

/* ---- Linking ---- */

static GBytes *run_linkers(const GPtrArray *units, GString *log)
{
    g_autoptr(Workshop) workshop = workshop_open(log);
    if (!workshop)
        return NULL;
    const char *object = workshop_path(workshop, "program.o"),
               *module = workshop_path(workshop, "program");
    g_autoptr(GStrvBuilder) lower = g_strv_builder_new();
    add_neighbour(lower, "lower/rvsimt-lower");
    g_strv_builder_add_many(lower, "opencl", object, NULL);
    add_neighbour(lower, "devlib/devlib.bc");
    add_neighbour(lower, "devlib/opencl.bc");
    for (guint i = 0; i < units->len; i++) {
        g_autofree char *name = g_strdup_printf("%u.bc", i);
        const char *path = workshop_put(workshop, name, g_bytes_get_data(units->pdata[i], NULL),
                                        g_bytes_get_size(units->pdata[i]));
        if (!path)
            return NULL;
        g_strv_builder_add(lower, path);
    }
    g_autoptr(GStrvBuilder) link = g_strv_builder_new();
    add_neighbour(link, "rvsimt-cc");
    g_strv_builder_add_many(link, "--rv64", "--module", "-Wl,--no-relax", object, "-o", module,
                            NULL);
    return workshop_run(workshop, lower, "/dev/null") && workshop_run(workshop, link, "/dev/null")
               ? read_file(module)
               : NULL;
}

GBytes *link_units(const GPtrArray *units, GString *log)
{
    static const char *const tools[] = {"lower/rvsimt-lower", "devlib/devlib.bc",
                                        "devlib/opencl.bc", "rvsimt-cc"};
    g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        hash_tool(key, neighbour(tools[i]));
    hash_tool(key, g_strdup(LIBCLC));
    for (guint i = 0; i < units->len; i++)
        hash(key, g_bytes_get_data(units->pdata[i], NULL), g_bytes_get_size(units->pdata[i]));
    return recall(key) ?: remember(key, run_linkers(units, log));
}
