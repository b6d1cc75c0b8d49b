#include "emu/host/host.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "emu/error.h"
#include "emu/host/calls.h"
#include "emu/host/journal.h"

static uint64_t resident_bytes(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) ? 0 : (uint64_t)usage.ru_maxrss << 10;
}

Host *host_new(Memory *memory, const HostConfig *config, GError **error)
{
    static const sig_atomic_t never = 0;
    int sandbox = config->sandbox ? open(config->sandbox, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (config->sandbox && sandbox < 0) {
        error_set(error, "--sandbox %s: %s; name a folder that exists", config->sandbox,
                  g_strerror(errno));
        return NULL;
    }
    Host *host = g_new(Host, 1);
    *host = (Host){
        .memory = memory,
        .xlen = config->xlen,
        .interrupted = config->interrupted ? config->interrupted : &never,
        .heap = heap_new(memory, config->heap_start, config->flat_ram, config->memory_cap),
        .argv = config->argv,
        .cpus = config->cpus,
        .folder = AT_FDCWD,
        .sandbox = sandbox,
        .start_time = g_get_monotonic_time(),
        .own_memory = resident_bytes(),
        .flat_ram = config->flat_ram,
        .unknown_calls = g_hash_table_new(NULL, NULL),
    };
    host->console = console_new(config->stdio[1], config->stdio[2], host->interrupted);
    descriptors_init(&host->descriptors, config->stdio);
    return host;
}

void host_free(Host *host)
{
    if (!host)
        return;
    descriptors_close_all(&host->descriptors);
    if (host->folder >= 0)
        close(host->folder);
    if (host->sandbox >= 0)
        close(host->sandbox);
    heap_free(host->heap);
    console_free(host->console);
    g_hash_table_unref(host->unknown_calls);
    g_free(host);
}

/* All of a bare-metal guest's memory is there for the touching, so only the host's count tells. */
bool host_check_memory(const Host *host, GError **error)
{
    enum { OVERHEAD = 16 << 20 };
    uint64_t cap = heap_cap(host->heap);
    uint64_t used =
        host->flat_ram ? resident_bytes() - host->own_memory : heap_usable_bytes(host->heap);
    return used <= cap + OVERHEAD || host->memory->guarded ||
           error_set(error,
                     "the guest uses more than its %" PRIu64
                     " MiB of memory; raise that with --memory",
                     cap >> 20);
}

void host_use_journal(Host *host, Journal *journal)
{
    host->journal = journal;
}

bool host_is_replaying(const Host *host)
{
    return host->journal && host->journal->replaying;
}

void host_archive(Host *host, Archive *archive)
{
    heap_archive(host->heap, archive);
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
