/* Finds and loads a dynamic executable's interpreter, the loader that then finds its libraries. */
#include <fcntl.h>

#include "emu/base/error.h"
#include "emu/base/text.h"
#include "emu/env/linux/process.h"
#include "emu/memory/pages.h"
#include "emu/memory/space.h"

/* Where Debian's packages for cross compilers put RISC-V libraries. */
#define CROSS_FOLDER "/usr/riscv64-linux-gnu"

/* ---- Finding it ---- */

static bool lies_under(const char *sysroot, const char *name)
{
    g_autofree char *path = g_strconcat(sysroot, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The cross folder also has the host's own tools in its /bin, so it stands in only for /lib. */
static bool choose_sysroot(Host *host, const char *given, const char *interpreter, GError **error)
{
    if (given && !g_file_test(given, G_FILE_TEST_IS_DIR))
        return error_set(error, ERROR_FILE,
                         "-L %s: no such folder; name the one that holds the program's /lib",
                         given);
    const char *variable = g_getenv("QEMU_LD_PREFIX"), *chosen = given
                                                                     ?: variable && *variable
                                                                        ? variable
                                                                        : NULL;
    host->sysroot_scope = chosen ? "/" : "/lib/";
    if (!chosen && interpreter && lies_under(CROSS_FOLDER, interpreter))
        chosen = CROSS_FOLDER;
    host->sysroot = chosen ? g_canonicalize_filename(chosen, NULL) : NULL;
    return true;
}

static bool refuse_missing(const Machine *machine, GError **error)
{
    const Program *program = machine->program;
    g_autofree char *name = text_printable(program->interpreter);
    const char *sysroot = machine->host->sysroot;
    return error_set(error, ERROR_FILE,
                     "%s needs the dynamic loader %s, which is %s%s; name the folder that holds it "
                     "with -L DIR, %sor link with -static",
                     program->path, name, sysroot ? "not under " : "not installed", sysroot ?: "",
                     strstr(name, "ld-linux") ? "install libc6-riscv64-cross, " : "");
}

/* A sandboxed program names its interpreter itself, and so must not get any other file read that
 * way. */
static bool check_reach(const Machine *machine, const char *path, GError **error)
{
    g_autofree char *name = text_printable(path);
    return path_guard_check(machine->host->bounds, AT_FDCWD, path, PATH_FILE) >= 0 ||
           error_set(error, ERROR_FILE,
                     "%s needs the dynamic loader %s, which is out of its reach; name the folder "
                     "of its libraries with -L DIR",
                     machine->program->path, name);
}

static Program *open_interpreter(const Machine *machine, GError **error)
{
    const char *name = machine->program->interpreter, *sysroot = machine->host->sysroot;
    bool is_in_sysroot = sysroot && g_path_is_absolute(name) && lies_under(sysroot, name);
    g_autofree char *path = g_strconcat(is_in_sysroot ? sysroot : "", name, NULL);
    if (!(g_file_test(path, G_FILE_TEST_EXISTS) || refuse_missing(machine, error)) ||
        !check_reach(machine, path, error))
        return NULL;
    g_autoptr(Program) interpreter = program_open_library(path, error);
    if (!interpreter || (interpreter->is_movable && interpreter->xlen == machine->program->xlen &&
                         program_holds_code(interpreter, interpreter->entry)))
        return g_steal_pointer(&interpreter);
    error_set(error, ERROR_PROGRAM,
              "%s is not a dynamic loader for %s; name another folder with -L DIR", path,
              machine->program->path);
    return NULL;
}

/* ---- Loading it ---- */

/* Segments may share a page, so all are mapped before any is filled. */
static bool place_in_memory(Machine *machine, Program *interpreter)
{
    Heap *heap = host_heap(machine->host);
    GuestAddr lowest = page_floor(interpreter->start);
    uint64_t size = page_ceiling(interpreter->end) - lowest;
    GuestAddr start = heap_find_room(heap, size);
    if (!start)
        return false;
    program_shift(interpreter, start - lowest);
    const Segment *first = (const Segment *)interpreter->segments->data,
                  *end = first + interpreter->segments->len;
    for (const Segment *segment = first; segment < end; segment++) {
        Mapping pages = {page_floor(segment->address),
                         page_ceiling(segment->address + segment->size),
                         .permissions = segment->permissions};
        if (heap_map(heap, pages) != 0)
            return false;
    }
    for (const Segment *segment = first; segment < end; segment++)
        memory_poke(machine->memory, segment->address, segment->bytes, segment->file_size);
    return true;
}

static ProbeVerdict on_program_entry(void *machine, GuestAddr pc G_GNUC_UNUSED,
                                     LaneMask lanes G_GNUC_UNUSED)
{
    process_of(machine)->is_loading = false;
    return PROBE_CONTINUE;
}

static void watch_for_entry(Machine *machine)
{
    Process *process = process_of(machine);
    process->is_loading = true;
    process->start_probe = (Probe){
        .hit = on_program_entry, .context = machine, .addresses = g_hash_table_new(NULL, NULL)};
    probes_add(&machine->probes, &process->start_probe);
    probes_extend(&machine->probes, &process->start_probe, machine->program->entry);
}

bool interpreter_load(Machine *machine, const char *sysroot, const Program **interpreter,
                      GError **error)
{
    /* This is where a host that has RISC-V packages beside its own keeps their libraries. */
    static const char multiarch_folder[] = "/usr/lib/riscv64-linux-gnu";
    Host *host = machine->host;
    *interpreter = NULL;
    if (!choose_sysroot(host, sysroot, machine->program->interpreter, error))
        return false;
    if (host->bounds.sandbox >= 0 && (sysroot || machine->program->interpreter))
        host->bounds.libraries =
            open(host->sysroot ?: multiarch_folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (!machine->program->interpreter)
        return true;
    g_autoptr(Program) loader = open_interpreter(machine, error);
    if (!loader)
        return false;
    if (!place_in_memory(machine, loader))
        return space_refuse(error, "the program's dynamic loader");
    *interpreter = loader;
    libraries_add(machine, g_steal_pointer(&loader));
    watch_for_entry(machine);
    return true;
}

/* The loader has named what it lacks, but knows nothing of the remedy. */
void interpreter_note_exit(Machine *machine)
{
    const char *sysroot = machine->host->sysroot;
    if (process_of(machine)->is_loading && machine->stop.kind == STOP_EXITED &&
        machine->stop.status)
        host_warn(machine->host,
                  "the dynamic loader could not start the program%s%s; for a library that is "
                  "missing or too old, "
                  "install its riscv64 package, name a folder that has it with -L DIR, or set "
                  "LD_LIBRARY_PATH",
                  sysroot ? " with the libraries under " : "", sysroot ?: "");
}
