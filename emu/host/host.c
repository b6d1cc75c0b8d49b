#include "emu/host/host.h"

#include <fcntl.h>
#include <unistd.h>

#include "emu/base/error.h"
#include "emu/host/journal.h"
#include "emu/host/resources.h"

static void limits_init(Host *host)
{
    enum { OWN_DESCRIPTORS = 32 }; /* kept for the emulator */
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        getrlimit(resource, &host->limits[resource]);
    rlim_t files = host->limits[RLIMIT_NOFILE].rlim_cur;
    files = MIN(files - MIN(OWN_DESCRIPTORS, files / 2), MAX_DESCRIPTORS);
    host->descriptors.limit = (int)files;
    host->limits[RLIMIT_NOFILE] = (struct rlimit){files, files};
    host->limits[RLIMIT_STACK] = (struct rlimit){MEMORY_MAIN_STACK_SIZE, MEMORY_MAIN_STACK_SIZE};
}

Host *host_new(Memory *memory, const HostConfig *config, GError **error)
{
    static const sig_atomic_t never = 0;
    int sandbox = config->sandbox ? open(config->sandbox, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (config->sandbox && sandbox < 0) {
        error_set(error, ERROR_FILE, "--sandbox %s: %s; name a folder that exists", config->sandbox,
                  g_strerror(errno));
        return NULL;
    }
    size_t page_size = (size_t)getpagesize();
    Host *host = g_new(Host, 1);
    *host = (Host){
        .memory = memory,
        .xlen = config->xlen,
        .interrupted = config->interrupted ? config->interrupted : &never,
        .heap = heap_new(memory, config->heap_start, config->flat_ram, config->memory_cap),
        .argv = config->argv,
        .cpus = config->cpus,
        .folder = AT_FDCWD,
        .bounds = {sandbox, -1},
        .made_up = -1,
        .start_time = g_get_monotonic_time(),
        .staging = g_aligned_alloc(1, STAGING_SIZE + page_size, page_size),
        .cpu_time = cpu_time_new(getpid()),
        .caller = getpid(),
        .flat_ram = config->flat_ram,
        .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    host->console = console_new(config->stdio[1], config->stdio[2], host->interrupted);
    descriptors_init(&host->descriptors, config->stdio);
    descriptors_inherit_named(&host->descriptors, config->argv);
    limits_init(host);
    return host;
}

void host_free(Host *host)
{
    if (!host)
        return;
    descriptors_close_all(&host->descriptors);
    const int held[] = {host->folder, host->bounds.sandbox, host->bounds.libraries, host->made_up};
    for (size_t i = 0; i < G_N_ELEMENTS(held); i++) {
        if (held[i] >= 0)
            close(held[i]);
    }
    g_free(host->sysroot);
    heap_free(host->heap);
    console_free(host->console);
    cpu_time_free(host->cpu_time);
    g_aligned_free(host->staging);
    g_hash_table_unref(host->warnings);
    g_free(host);
}

bool host_check_memory(const Host *host, GError **error)
{
    return heap_check_cap(host->heap, error);
}

void host_use_journal(Host *host, Journal *journal)
{
    host->journal = journal;
}

bool host_is_replaying(const Host *host)
{
    return host->journal && host->journal->replaying;
}

int64_t host_record(Host *host, int64_t value)
{
    if (host->journal)
        journal_add_result(host->journal, value);
    return value;
}

int64_t host_replay(Host *host)
{
    return journal_replay(host->journal, host->memory);
}

void host_archive(Host *host, Archive *archive)
{
    heap_archive(host->heap, archive);
}

void host_note_thread(Host *host, pid_t id, ThreadActivity activity, uint64_t instructions)
{
    if (!host_is_replaying(host))
        cpu_time_note(host->cpu_time, id, activity, instructions);
}

bool host_holds_lines(const Host *host)
{
    return console_holds_lines(host->console);
}

void host_threads_ended(Host *host, ThreadId first, unsigned count)
{
    if (!host_is_replaying(host))
        console_threads_ended(host->console, first, count);
}

void host_flush(Host *host)
{
    console_flush(host->console);
}

void host_flush_all(Host *host)
{
    console_flush_all(host->console);
}

bool host_check_output(const Host *host, GError **error)
{
    return console_check_output(host->console, error);
}

void host_before_output(Host *host, void (*hook)(void *context), void *context)
{
    console_before_output(host->console, hook, context);
}

bool host_mid_line(const Host *host)
{
    return console_mid_line(host->console);
}
