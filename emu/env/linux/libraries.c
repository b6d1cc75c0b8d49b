#include "emu/env/linux/libraries.h"

#include <sys/mman.h>
#include <unistd.h>

#include "emu/env/calls/calls.h"
#include "emu/env/linux/process.h"
#include "emu/memory/pages.h"

enum { CALL_MUNMAP = 215, CALL_MMAP = 222 };
enum { ADDRESS, SIZE, PROTECTION, FLAGS, DESCRIPTOR, OFFSET }; /* their arguments */
enum { NO_LIBRARY = -1, MAX_LOADED = 4096 };

static void library_free(void *library)
{
    program_free(((Library *)library)->program);
    g_free(library);
}

void libraries_init(Libraries *libraries)
{
    libraries->known = g_ptr_array_new_with_free_func(library_free);
}

void libraries_clear(Libraries *libraries)
{
    g_ptr_array_unref(libraries->known);
}

static GPtrArray *known_libraries(const Machine *machine)
{
    return process_of(machine)->libraries.known;
}

const GPtrArray *libraries_of(const Machine *machine)
{
    return machine->program && machine->program->interpreter ? known_libraries(machine) : NULL;
}

/* ---- Coming and going ---- */

static void load(Machine *machine, Library *library, GuestAddr bias)
{
    program_shift(library->program, bias - library->program->load_bias);
    library->is_loaded = true;
    debuginfo_add(machine->debug_info, library->program);
    machine_add_program(machine, library->program);
}

static void unload(Machine *machine, Library *library)
{
    library->is_loaded = false;
    machine_remove_program(machine, library->program);
    debuginfo_remove(machine->debug_info, library->program);
}

static Library *remember(Machine *machine, Program *program)
{
    Library *library = g_new0(Library, 1);
    library->program = program;
    g_ptr_array_add(known_libraries(machine), library);
    return library;
}

void libraries_add(Machine *machine, Program *program)
{
    load(machine, remember(machine, program), program->load_bias);
}

void libraries_archive(Machine *machine, Archive *archive)
{
    const GPtrArray *known = known_libraries(machine);
    guint count = archive_count(archive, known->len);
    for (guint i = 0; i < known->len; i++) {
        Library *library = known->pdata[i];
        bool is_loaded = i < count && library->is_loaded;
        GuestAddr bias = library->program->load_bias;
        if (i < count) {
            ARCHIVE(archive, is_loaded);
            ARCHIVE(archive, bias);
        }
        if (library->is_loaded && (!is_loaded || bias != library->program->load_bias))
            unload(machine, library);
        if (is_loaded && !library->is_loaded)
            load(machine, library, bias);
    }
}

/* ---- Watching the dynamic loader ---- */

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* The index of a library that is not loaded and has the contents of this file, or NO_LIBRARY. */
static int64_t read_library(Machine *machine, uint64_t descriptor)
{
    const GPtrArray *known = known_libraries(machine);
    int fd = fd_argument(machine->host, descriptor);
    struct stat file;
    char magic[SELFMAG];
    if (fstat(fd, &file) != 0 || pread(fd, magic, SELFMAG, 0) != SELFMAG ||
        memcmp(magic, ELFMAG, SELFMAG) != 0)
        return NO_LIBRARY;
    for (guint i = 0; i < known->len; i++) {
        const Library *library = known->pdata[i];
        if (!library->is_loaded && is_same_file(&library->file, &file))
            return i;
    }
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    Program *program = program_open_library(link, NULL);
    if (!program)
        return NO_LIBRARY;
    g_free(program->path);
    program->path = g_file_read_link(link, NULL) ?: g_steal_pointer(&link);
    remember(machine, program)->file = file;
    return known->len - 1;
}

/* Finds the bias at which a library's code has been mapped. Fails if that is not what was mapped.
 */
static bool find_bias(const Program *program, const uint64_t *args, GuestAddr start,
                      GuestAddr *bias)
{
    for (guint i = 0; i < program->segments->len; i++) {
        const Segment *segment = &g_array_index(program->segments, Segment, i);
        if (segment->permissions & ACCESS_EXECUTE &&
            page_floor(segment->file_offset) == args[OFFSET] &&
            segment->file_size <= page_ceiling(args[SIZE])) {
            *bias = start - page_floor(segment->address - program->load_bias);
            return program->xlen == 64;
        }
    }
    return false;
}

/* Unloads the libraries whose code begins in a range that has been unmapped or replaced. */
static void unload_within(Machine *machine, GuestAddr start, uint64_t size)
{
    const GPtrArray *known = known_libraries(machine);
    for (guint i = 0; i < known->len; i++) {
        Library *library = known->pdata[i];
        const GArray *code = library->program->code;
        if (library->is_loaded && code->len &&
            g_array_index(code, CodeSegment, 0).address - start < size)
            unload(machine, library);
    }
}

static void forget_unloaded(Machine *machine)
{
    GPtrArray *known = known_libraries(machine);
    for (guint i = known->len; i-- > 0;) {
        if (!((Library *)known->pdata[i])->is_loaded)
            g_ptr_array_remove_index(known, i);
    }
}

static void note_code_mapped(Machine *machine, const uint64_t *args, GuestAddr start)
{
    const GPtrArray *known = known_libraries(machine);
    int64_t index = JOURNALED(machine->host, read_library(machine, args[DESCRIPTOR]));
    Library *library = index >= 0 && index < known->len ? known->pdata[index] : NULL;
    GuestAddr bias;
    if (!library || library->is_loaded || !find_bias(library->program, args, start, &bias))
        return;
    load(machine, library, bias);
    if (machine->config.debugged) /* breakpoints must be set before the new code runs */
        machine_pause(machine);
}

void libraries_note_call(const ThreadCall *call, int64_t result)
{
    Machine *machine = call->machine;
    const uint64_t *args = call->args;
    if (call->number != CALL_MMAP && call->number != CALL_MUNMAP)
        return;
    GuestAddr start = call->number == CALL_MMAP ? (GuestAddr)result : args[ADDRESS];
    unload_within(machine, start, page_ceiling(args[SIZE]));
    if (call->number == CALL_MMAP && args[PROTECTION] & PROT_EXEC &&
        !(args[FLAGS] & MAP_ANONYMOUS) && machine->programs->len < MAX_LOADED)
        note_code_mapped(machine, args, start);
    if (!machine->config.debugged)
        forget_unloaded(machine);
}
