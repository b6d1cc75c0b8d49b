/* Finds a system call's handler, and passes what that learns from outside through the journal. */
#include <inttypes.h>
#include <string.h>

#include "emu/base/abi.h"
#include "emu/env/calls/calls.h"
#include "emu/env/calls/coherence.h"
#include "emu/env/calls/numbers.h"
#include "emu/host/journal.h"

/* More than Linux has calls, but a bound for a guest that makes up numbers. */
enum { MAX_WARNINGS = 1024 };

/* For calls that the C library tries, and does without. */
static int64_t sys_absent(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                          const uint64_t *args G_GNUC_UNUSED)
{
    return -ENOSYS;
}

typedef struct {
    uint64_t number;
    SyscallHandler *handler;
    bool manages_memory; /* so it needs only the machine, and a replay makes it again */
} Call;

/* Searched in order, so the frequent calls come first. */
static const Call calls[] = {
    {RVSIMT_SYS_PUTC, sys_putc, false},
    {SEMIHOSTING_CALL, sys_semihosting, false},
    {RVSIMT_SYS_WRITE, sys_write, false},
    {RVSIMT_SYS_READ, sys_read, false},
    {RVSIMT_SYS_FLUSH, sys_flush, false},
    {RVSIMT_SYS_CLOCK_GETTIME, sys_clock_gettime, false},
#define MEMORY_CALL(number, handler) {number, handler, true},
#include "emu/env/calls/memory_calls.def"
#undef MEMORY_CALL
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
    {LINUX_READV, sys_readv, false},
    {LINUX_WRITEV, sys_writev, false},
    {LINUX_PREAD, sys_pread, false},
    {LINUX_PWRITE, sys_pwrite, false},
    {LINUX_PREADV, sys_preadv, false},
    {LINUX_PWRITEV, sys_pwritev, false},
    {LINUX_PREADV2, sys_preadv2, false},
    {LINUX_PWRITEV2, sys_pwritev2, false},
    {LINUX_SENDFILE, sys_sendfile, false},
    {LINUX_COPY_FILE_RANGE, sys_copy_file_range, false},
    {LINUX_DUP, sys_dup, false},
    {LINUX_DUP3, sys_dup3, false},
    {LINUX_CLOSE_RANGE, sys_close_range, false},
    {LINUX_FCNTL, sys_fcntl, false},
    {LINUX_FLOCK, sys_flock, false},
    {LINUX_FTRUNCATE, sys_ftruncate, false},
    {LINUX_FALLOCATE, sys_fallocate, false},
    {LINUX_FADVISE, sys_fadvise, false},
    {LINUX_FSYNC, sys_fsync, false},
    {LINUX_FDATASYNC, sys_fdatasync, false},
    {LINUX_SYNCFS, sys_syncfs, false},
    {LINUX_SYNC, sys_sync, false},
    {LINUX_GETDENTS64, sys_getdents64, false},
    {LINUX_STATX, sys_statx, false},
    {LINUX_STATFS, sys_statfs, false},
    {LINUX_FSTATFS, sys_fstatfs, false},
    {LINUX_FACCESSAT, sys_faccessat, false},
    {LINUX_FACCESSAT2, sys_faccessat2, false},
    {LINUX_FCHMOD, sys_fchmod, false},
    {LINUX_FCHMODAT, sys_fchmodat, false},
    {LINUX_FCHMODAT2, sys_fchmodat2, false},
    {LINUX_FCHOWN, sys_fchown, false},
    {LINUX_FCHOWNAT, sys_fchownat, false},
    {LINUX_UTIMENSAT, sys_utimensat, false},
    {LINUX_UMASK, sys_umask, false},
    {LINUX_MKNODAT, sys_mknodat, false},
    {LINUX_SYMLINKAT, sys_symlinkat, false},
    {LINUX_LINKAT, sys_linkat, false},
    {LINUX_READLINKAT, sys_readlinkat, false},
    {LINUX_TRUNCATE, sys_truncate, false},
    {LINUX_CHDIR, sys_chdir, false},
    {LINUX_FCHDIR, sys_fchdir, false},
    {LINUX_GETCWD, sys_getcwd, false},
    {LINUX_CLOCK_GETRES, sys_clock_getres, false},
    {LINUX_GETTIMEOFDAY, sys_gettimeofday, false},
    {LINUX_TIMES, sys_times, false},
    {LINUX_GETRUSAGE, sys_getrusage, false},
    {LINUX_GETPID, sys_getpid, false},
    {LINUX_GETPPID, sys_getppid, false},
    {LINUX_GETPGID, sys_getpgid, false},
    {LINUX_GETSID, sys_getsid, false},
    {LINUX_GETUID, sys_getuid, false},
    {LINUX_GETEUID, sys_geteuid, false},
    {LINUX_GETRESUID, sys_getresuid, false},
    {LINUX_GETGID, sys_getgid, false},
    {LINUX_GETEGID, sys_getegid, false},
    {LINUX_GETRESGID, sys_getresgid, false},
    {LINUX_GETGROUPS, sys_getgroups, false},
    {LINUX_UNAME, sys_uname, false},
    {LINUX_SYSINFO, sys_sysinfo, false},
    {LINUX_PRLIMIT, sys_prlimit, false},
    {LINUX_GETRLIMIT, sys_getrlimit, false},
    {LINUX_SETRLIMIT, sys_setrlimit, false},
    {LINUX_RISCV_HWPROBE, sys_riscv_hwprobe, false},
    {LINUX_CLOCK_GETTIME64, sys_clock_gettime, false},
    {NEWLIB_OPEN, sys_open, false},
    {NEWLIB_STAT, sys_stat, false},
    {NEWLIB_MKDIR, sys_mkdir, false},
    {NEWLIB_UNLINK, sys_unlink, false},
    {NEWLIB_ACCESS, sys_access, false},
    {LINUX_RSEQ, sys_absent, false},
    {LINUX_CLONE3, sys_absent, false},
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

int64_t host_refuse(Host *host, int error, const char *format, ...)
{
    if (!host->warn || g_hash_table_size(host->warnings) >= MAX_WARNINGS)
        return -error;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *text = g_strdup_printf("warning: %s is not supported, and returns %s\n", what,
                                 strerrorname_np(error));
    if (g_hash_table_add(host->warnings, text))
        host->warn(host->warn_context, text);
    return -error;
}

static int64_t refuse_unknown(Host *host, uint64_t number)
{
    const char *name = call_name(number);
    return name ? host_refuse(host, ENOSYS, "system call %" PRIu64 " (%s)", number, name)
                : host_refuse(host, ENOSYS, "system call %" PRIu64, number);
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
                                 : call_beside_mappings(host, known->handler, thread, call);
}

int64_t host_thread_syscall(Host *host, pid_t id, const Syscall *call)
{
    host->caller = id;
    return host_syscall(host, MAIN_THREAD, call);
}

int64_t copy_out(Host *host, GuestAddr to, const void *from, size_t size)
{
    if (!memory_write(host->memory, to, from, size))
        return -EFAULT;
    if (host->journal)
        journal_add_store(host->journal, to, from, size);
    return 0;
}
