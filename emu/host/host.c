#include "emu/host/host.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "emu/error.h"
#include "emu/host/abi.h"
#include "emu/host/calls.h"
#include "emu/host/journal.h"
#include "emu/linux/numbers.h"

enum { MAX_WARNINGS = 64, NANOSECONDS = 1000000000 };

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

/* For calls that the C library tries, and does without. */
static int64_t sys_absent(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                          const uint64_t *args G_GNUC_UNUSED)
{
    return -ENOSYS;
}

typedef struct {
    uint64_t number;
    SyscallHandler *handler;
    bool manages_memory; /* it depends on nothing but the machine, so a replay simply makes it again
                          */
} Call;

/* Searched in order, so the frequent calls come first. */
static const Call calls[] = {
    {RVSIMT_SYS_PUTC, sys_putc, false},
    {SEMIHOSTING_CALL, sys_semihosting, false},
    {RVSIMT_SYS_WRITE, sys_write, false},
    {RVSIMT_SYS_READ, sys_read, false},
    {RVSIMT_SYS_FLUSH, sys_flush, false},
    {RVSIMT_SYS_CLOCK_GETTIME, sys_clock_gettime, false},
    {RVSIMT_SYS_BRK, sys_brk, true},
    {RVSIMT_SYS_MMAP, sys_mmap, true},
    {RVSIMT_SYS_MUNMAP, sys_munmap, true},
    {RVSIMT_SYS_MPROTECT, sys_mprotect, true},
    {RVSIMT_SYS_LSEEK, sys_lseek, false},
    {RVSIMT_SYS_OPENAT, sys_openat, false},
    {RVSIMT_SYS_CLOSE, sys_close, false},
    {RVSIMT_SYS_FSTAT, sys_fstat, false},
    {RVSIMT_SYS_NEWFSTATAT, sys_newfstatat, false},
    {RVSIMT_SYS_IOCTL, sys_ioctl, false},
    {RVSIMT_SYS_MKDIRAT, sys_mkdirat, false},
    {RVSIMT_SYS_UNLINKAT, sys_unlinkat, false},
    {RVSIMT_SYS_RENAMEAT2, sys_renameat2, false},
    {RVSIMT_SYS_NANOSLEEP, sys_nanosleep, false},
    {RVSIMT_SYS_GETRANDOM, sys_getrandom, false},
    {LINUX_MREMAP, sys_mremap, true},
    {LINUX_MADVISE, sys_madvise, true},
    {LINUX_READV, sys_readv, false},
    {LINUX_WRITEV, sys_writev, false},
    {LINUX_PREAD, sys_pread, false},
    {LINUX_PWRITE, sys_pwrite, false},
    {LINUX_DUP, sys_dup, false},
    {LINUX_DUP3, sys_dup3, false},
    {LINUX_FCNTL, sys_fcntl, false},
    {LINUX_FTRUNCATE, sys_ftruncate, false},
    {LINUX_FSYNC, sys_fsync, false},
    {LINUX_GETDENTS64, sys_getdents64, false},
    {LINUX_FACCESSAT, sys_faccessat, false},
    {LINUX_READLINKAT, sys_readlinkat, false},
    {LINUX_CHDIR, sys_chdir, false},
    {LINUX_GETCWD, sys_getcwd, false},
    {LINUX_CLOCK_GETRES, sys_clock_getres, false},
    {LINUX_GETTIMEOFDAY, sys_gettimeofday, false},
    {LINUX_TIMES, sys_times, false},
    {LINUX_GETRUSAGE, sys_getrusage, false},
    {LINUX_GETPID, sys_getpid, false},
    {LINUX_GETPPID, sys_getppid, false},
    {LINUX_GETUID, sys_getuid, false},
    {LINUX_GETGID, sys_getgid, false},
    {LINUX_UNAME, sys_uname, false},
    {LINUX_PRLIMIT, sys_prlimit, false},
    {LINUX_SYSINFO, sys_sysinfo, false},
    {LINUX_FDATASYNC, sys_fsync, false},
    {LINUX_GETEUID, sys_getuid, false},
    {LINUX_GETEGID, sys_getgid, false},
    {LINUX_CLOCK_GETTIME64, sys_clock_gettime, false},
    {NEWLIB_OPEN, sys_open, false},
    {NEWLIB_STAT, sys_stat, false},
    {NEWLIB_MKDIR, sys_mkdir, false},
    {NEWLIB_UNLINK, sys_unlink, false},
    {NEWLIB_ACCESS, sys_access, false},
    {LINUX_RSEQ, sys_absent, false},
    {LINUX_CLONE3, sys_absent, false},
    {LINUX_FACCESSAT2, sys_absent, false},
};

static const Call *find_call(uint64_t number)
{
    for (size_t index = 0; index < G_N_ELEMENTS(calls); index++) {
        if (calls[index].number == number)
            return &calls[index];
    }
    return NULL;
}

bool host_serves(uint64_t number)
{
    return find_call(number) != NULL;
}

void host_on_warning(Host *host, void (*warn)(void *context, const char *text), void *context)
{
    host->warn = warn;
    host->warn_context = context;
}

static int64_t refuse_unknown(Host *host, uint64_t number)
{
    if (host->warn && g_hash_table_size(host->unknown_calls) < MAX_WARNINGS &&
        g_hash_table_add(host->unknown_calls, GSIZE_TO_POINTER(number))) {
        const char *name = call_name(number);
        g_autofree char *text = g_strdup_printf(
            "warning: system call %" PRIu64 "%s%s%s is not supported, and returns ENOSYS\n", number,
            name ? " (" : "", name ?: "", name ? ")" : "");
        host->warn(host->warn_context, text);
    }
    return -ENOSYS;
}

static int64_t recorded(Host *host, int64_t result)
{
    if (host->journal)
        journal_add_result(host->journal, result);
    return result;
}

int64_t call_through_journal(Host *host, SyscallHandler *handler, ThreadId thread,
                             const uint64_t *args)
{
    if (host_is_replaying(host))
        return journal_replay(host->journal, host->memory);
    return recorded(host, handler(host, thread, args));
}

int64_t host_syscall(Host *host, ThreadId thread, const Syscall *call)
{
    const Call *known = find_call(call->number);
    if (!known)
        return refuse_unknown(host, call->number);
    return known->manages_memory ? known->handler(host, thread, call->args)
                                 : call_through_journal(host, known->handler, thread, call->args);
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

int64_t copy_out(Host *host, GuestAddr to, const void *from, size_t size)
{
    if (!memory_write(host->memory, to, from, size))
        return -EFAULT;
    if (host->journal)
        journal_add_store(host->journal, to, from, size);
    return 0;
}

static int64_t read_clock(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                          const uint64_t *clock)
{
    struct timespec now;
    clock_gettime((clockid_t)*clock, &now);
    return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

uint64_t host_nanoseconds(Host *host)
{
    return (uint64_t)call_through_journal(host, read_clock, MAIN_THREAD,
                                          &(uint64_t){CLOCK_MONOTONIC});
}

uint64_t host_deadline(Host *host, int clock, uint64_t time, bool is_absolute)
{
    uint64_t id = clock == CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    uint64_t now =
        is_absolute ? (uint64_t)call_through_journal(host, read_clock, MAIN_THREAD, &id) : 0;
    return host_nanoseconds(host) + (time - MIN(time, now));
}

void host_doze(Host *host, uint64_t deadline)
{
    enum { LONGEST = NANOSECONDS / 20 };
    uint64_t now = (uint64_t)read_clock(host, MAIN_THREAD, &(uint64_t){CLOCK_MONOTONIC});
    if (now >= deadline || *host->interrupted || host_is_replaying(host))
        return;
    console_flush(host->console);
    nanosleep(&(struct timespec){.tv_nsec = (long)MIN(deadline - now, LONGEST)}, NULL);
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
