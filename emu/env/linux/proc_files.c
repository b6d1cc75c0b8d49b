/* The files of /proc that runtimes read. They are made up from the guest's own state, in the forms
 * of proc(5); the host's would lead to the emulator. */
#include <inttypes.h>
#include <unistd.h>

#include "emu/env/linux/process.h"
#include "emu/memory/pages.h"

typedef void Writer(const Machine *machine, GString *text);

static const GArray *mappings_of(const Machine *machine)
{
    return heap_mappings(host_heap(machine->host));
}

static const char *name_of_mapping(const Machine *machine, const Mapping *mapping)
{
    if (mapping->start >= memory_program_end(machine->memory))
        return "[stack]";
    for (guint i = 0; i < machine->programs->len; i++) {
        const Program *program = machine->programs->pdata[i];
        if (mapping->start < program->end && program->start < mapping->end)
            return program->path;
    }
    return NULL;
}

static void write_maps(const Machine *machine, GString *text)
{
    for (guint i = 0; i < mappings_of(machine)->len; i++) {
        const Mapping *mapping = mappings_at(mappings_of(machine), i);
        const char *name = name_of_mapping(machine, mapping);
        g_autofree char *path =
            name && *name != '[' ? g_canonicalize_filename(name, NULL) : g_strdup(name ?: "");
        unsigned allowed = mapping->permissions;
        g_string_append_printf(
            text, "%08" PRIx64 "-%08" PRIx64 " %c%c%c%c %08" PRIx64 " 00:00 0 %s\n", mapping->start,
            mapping->end, allowed & ACCESS_READ ? 'r' : '-', allowed & ACCESS_WRITE ? 'w' : '-',
            allowed & ACCESS_EXECUTE ? 'x' : '-', mapping->flags & MAPPING_SHARED ? 's' : 'p',
            mapping->file ? mapping->start + mapping->shift : 0, g_strdelimit(path, "\n", '?'));
    }
}

typedef struct {
    uint64_t mapped, resident; /* in bytes */
} Usage;

/* Pages of zeros are not counted as resident, and nor are those of files. */
static Usage usage_of(const Machine *machine)
{
    Usage usage = {0};
    for (guint i = 0; i < mappings_of(machine)->len; i++) {
        const Mapping *mapping = mappings_at(mappings_of(machine), i);
        GuestAddr start = page_ceiling(mapping->start), end = page_floor(mapping->end);
        usage.mapped += mapping_size(mapping);
        if (!mapping->file && mapping->flags & MAPPING_USED && start < end)
            usage.resident += memory_used_bytes(machine->memory, start, end - start);
    }
    return usage;
}

static void write_statm(const Machine *machine, GString *text)
{
    Usage usage = usage_of(machine);
    g_string_printf(text, "%" PRIu64 " %" PRIu64 " 0 0 0 0 0\n", usage.mapped / GUEST_PAGE_SIZE,
                    usage.resident / GUEST_PAGE_SIZE);
}

static void write_status(const Machine *machine, GString *text)
{
    const Process *process = process_of(machine);
    Usage usage = usage_of(machine);
    g_string_printf(
        text,
        "Name:\t%s\nState:\tR (running)\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\nTracerPid:\t0\n"
        "VmSize:\t%8" PRIu64 " kB\nVmRSS:\t%8" PRIu64 " kB\nThreads:\t%u\n"
        "SigIgn:\t%016" PRIx64 "\nSigCgt:\t%016" PRIx64 "\n",
        process->threads->name, getpid(), getpid(), getppid(), usage.mapped >> 10,
        usage.resident >> 10, process->thread_count, process->signals.ignored,
        process->signals.handled);
}

static void write_stat(const Machine *machine, GString *text)
{
    enum { NANOSECONDS_PER_TICK = 10000000, FIELDS_WRITTEN = 24, FIELDS = 52 };
    const Process *process = process_of(machine);
    Usage usage = usage_of(machine);
    g_string_printf(text,
                    "%d (%s) R %d %d %d 0 -1 0 0 0 0 0 %" PRId64 " 0 0 0 20 0 %u 0 0 %" PRIu64
                    " %" PRIu64,
                    getpid(), process->threads->name, getppid(), getpgrp(), getsid(0),
                    cpu_time_of_process() / NANOSECONDS_PER_TICK, process->thread_count,
                    usage.mapped, usage.resident / GUEST_PAGE_SIZE);
    for (unsigned field = FIELDS_WRITTEN; field < FIELDS; field++)
        g_string_append(text, " 0");
    g_string_append_c(text, '\n');
}

static void write_cmdline(const Machine *machine, GString *text)
{
    for (char *const *word = machine->host->argv; *word; word++)
        g_string_append_len(text, *word, (gssize)strlen(*word) + 1);
}

static void write_comm(const Machine *machine, GString *text)
{
    g_string_printf(text, "%s\n", process_of(machine)->threads->name);
}

static void write_exe(const Machine *machine, GString *text)
{
    g_string_append_len(text, machine->program->file_bytes, (gssize)machine->program->file_size);
}

static char *isa_string(const Isa *isa)
{
    static const char *const names[] = {
#define EXTENSION(identifier, name, companions) name,
#include "emu/cpu/extensions.def"
    };
    GString *text = g_string_new("rv64");
    for (const char *letter = "IEMAFDC"; *letter; letter++) {
        if (isa_letters(isa) >> (*letter - 'A') & 1)
            g_string_append_c(text, *letter);
    }
    for (Extension extension = 0; extension < G_N_ELEMENTS(names); extension++) {
        if (*names[extension] == 'Z' && isa_has(isa, extension))
            g_string_append_printf(text, "_%s", names[extension]);
    }
    return g_string_free(g_string_ascii_down(text), FALSE);
}

static void write_cpuinfo(const Machine *machine, GString *text)
{
    g_autofree char *isa = isa_string(&machine->isa);
    for (unsigned cpu = 0; cpu < process_of(machine)->cpus; cpu++)
        g_string_append_printf(
            text, "processor\t: %u\nhart\t\t: %u\nisa\t\t: %s\nmmu\t\t: sv39\n\n", cpu, cpu, isa);
}

static void write_meminfo(const Machine *machine, GString *text)
{
    uint64_t total = heap_cap(host_heap(machine->host));
    uint64_t unused = total - MIN(total, usage_of(machine).resident);
    g_string_printf(text,
                    "MemTotal:       %8" PRIu64 " kB\nMemFree:        %8" PRIu64
                    " kB\nMemAvailable:   %8" PRIu64
                    " kB\nSwapTotal:             0 kB\nSwapFree:              0 kB\n",
                    total >> 10, unused >> 10, unused >> 10);
}

static const struct {
    const char *name;
    Writer *write;
} files[] = {
    {"/proc/self/maps", write_maps},       {"/proc/self/statm", write_statm},
    {"/proc/self/status", write_status},   {"/proc/self/stat", write_stat},
    {"/proc/self/comm", write_comm},       {"/proc/self/exe", write_exe},
    {"/proc/self/cmdline", write_cmdline}, {"/proc/cpuinfo", write_cpuinfo},
    {"/proc/meminfo", write_meminfo},
};

GBytes *proc_file_new(void *machine, const char *name)
{
    if (!g_str_has_prefix(name, "/proc/"))
        return NULL;
    g_autofree char *own_folder = g_strdup_printf("/proc/%d/", getpid());
    g_autoptr(GString) usual_name = g_string_new(name);
    g_string_replace(usual_name, own_folder, "/proc/self/", 1);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (g_str_equal(usual_name->str, files[i].name)) {
            GString *text = g_string_new(NULL);
            files[i].write(machine, text);
            return g_string_free_to_bytes(text);
        }
    }
    return NULL;
}
