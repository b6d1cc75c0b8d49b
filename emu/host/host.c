#include "emu/host/host.h"

#include <time.h>

#include "emu/host/abi.h"
#include "emu/host/calls.h"
#include "emu/host/journal.h"

Host *host_new(Memory *memory, const HostConfig *config)
{
    static const sig_atomic_t never = 0;
    Host *host = g_new0(Host, 1);
    host->memory = memory;
    host->xlen = config->xlen;
    host->interrupted = config->interrupted ? config->interrupted : &never;
    host->console = console_new(config->stdio[1], config->stdio[2], host->interrupted);
    host->heap = heap_new(memory, config->heap_start, config->flat_ram);
    descriptors_init(&host->descriptors, config->stdio);
    return host;
}

void host_free(Host *host)
{
    if (!host)
        return;
    descriptors_close_all(&host->descriptors);
    heap_free(host->heap);
    console_free(host->console);
    g_free(host);
}

/* Searched in order, so the frequent calls come first. */
static const struct {
    uint64_t number;
    SyscallHandler *handler;
} calls[] = {
    {RVSIMT_SYS_PUTC, sys_putc},
    {RVSIMT_SYS_WRITE, sys_write},
    {RVSIMT_SYS_READ, sys_read},
    {RVSIMT_SYS_FLUSH, sys_flush},
    {RVSIMT_SYS_CLOCK_GETTIME, sys_clock_gettime},
    {RVSIMT_SYS_BRK, sys_brk},
    {RVSIMT_SYS_MMAP, sys_mmap},
    {RVSIMT_SYS_MUNMAP, sys_munmap},
    {RVSIMT_SYS_MPROTECT, sys_mprotect},
    {RVSIMT_SYS_LSEEK, sys_lseek},
    {RVSIMT_SYS_OPENAT, sys_openat},
    {RVSIMT_SYS_CLOSE, sys_close},
    {RVSIMT_SYS_FSTAT, sys_fstat},
    {RVSIMT_SYS_NEWFSTATAT, sys_newfstatat},
    {RVSIMT_SYS_IOCTL, sys_ioctl},
    {RVSIMT_SYS_MKDIRAT, sys_mkdirat},
    {RVSIMT_SYS_UNLINKAT, sys_unlinkat},
    {RVSIMT_SYS_RENAMEAT2, sys_renameat2},
    {RVSIMT_SYS_NANOSLEEP, sys_nanosleep},
    {RVSIMT_SYS_GETRANDOM, sys_getrandom},
};

static int64_t serve(Host *host, ThreadId thread, const Syscall *call)
{
    for (size_t index = 0; index < G_N_ELEMENTS(calls); index++) {
        if (calls[index].number == call->number)
            return calls[index].handler(host, thread, call->args);
    }
    return -ENOSYS;
}

/* These depend on nothing but the machine, so a replay simply makes them again. */
static bool manages_memory(uint64_t number)
{
    return number == RVSIMT_SYS_BRK || number == RVSIMT_SYS_MMAP || number == RVSIMT_SYS_MUNMAP ||
           number == RVSIMT_SYS_MPROTECT;
}

static int64_t recorded(Host *host, int64_t result)
{
    if (host->journal)
        journal_add_result(host->journal, result);
    return result;
}

int64_t host_syscall(Host *host, ThreadId thread, const Syscall *call)
{
    if (manages_memory(call->number))
        return serve(host, thread, call);
    if (host_is_replaying(host))
        return journal_replay(host->journal, host->memory);
    return recorded(host, serve(host, thread, call));
}

int64_t copy_out(Host *host, GuestAddr to, const void *from, size_t size)
{
    if (!memory_write(host->memory, to, from, size))
        return -EFAULT;
    if (host->journal)
        journal_add_store(host->journal, to, from, size);
    return 0;
}

uint64_t host_nanoseconds(Host *host)
{
    if (host_is_replaying(host))
        return (uint64_t)journal_replay(host->journal, host->memory);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)recorded(host, now.tv_sec * 1000000000 + now.tv_nsec);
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
