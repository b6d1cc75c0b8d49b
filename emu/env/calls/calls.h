/* What the files that implement system calls share. Error numbers pass through unchanged, since
 * x86-64, AArch64 and RISC-V Linux agree on them. */
#pragma once

#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "emu/host/cpu_time.h"
#include "emu/host/descriptors.h"
#include "emu/host/heap/heap.h"
#include "emu/host/open_flags.h"

struct Host {
    Memory *memory;
    unsigned xlen;
    Interrupt interrupted;
    Console *console;
    Heap *heap;
    DescriptorTable descriptors;
    Journal *journal; /* or NULL */
    char *staging;    /* STAGING_SIZE bytes and a page more, aligned to a page */

    char *const *argv;
    unsigned cpus;
    int folder, sandbox; /* host descriptors: the guest's working folder, and its bound or -1 */
    int64_t start_time;  /* by g_get_monotonic_time */
    /* The guest has its own of these two, so that they do not bear on the emulator's outputs. */
    mode_t umask;
    struct rlimit limits[RLIM_NLIMITS];
    CpuTime *cpu_time;
    pid_t caller; /* the id of the thread that is making a call */
    bool flat_ram;
    int semihosting_error;

    GHashTable *warnings; /* that have been given */
    void (*warn)(void *context, const char *text);
    void *warn_context;
};

/* Guest buffers pass through host->staging, as those on a stack are not contiguous. A transfer of
 * up to this size is one call of the host's, and so is as atomic as on Linux. */
enum { STAGING_SIZE = 1 << 20 };

/* The most that one call transfers, as in Linux. The count is then positive at either XLEN. */
enum { MAX_TRANSFER = 0x7ffff000 };

/* An argument of C's type int. */
static inline int int_argument(uint64_t argument)
{
    return (int32_t)argument;
}

/* An argument of C's type long. */
static inline int64_t long_argument(const Host *host, uint64_t argument)
{
    return host->xlen == 32 ? (int32_t)argument : (int64_t)argument;
}

/* The guest's result for that of a host function which sets errno. */
static inline int64_t guest_result(int64_t host_result)
{
    return host_result < 0 ? -errno : host_result;
}

/* The result of a transfer that an error has stopped: only one that moved nothing fails. */
static inline int64_t transfer_result(uint64_t done, int64_t error)
{
    return done > 0 ? (int64_t)done : error;
}

/* The open descriptor that an argument names, or NULL. Buffered output is written out first: the
 * call could notice that it is missing, and a prompt must show before the wait for its answer. */
static inline Descriptor *descriptor_argument(Host *host, uint64_t argument)
{
    console_flush(host->console);
    return descriptors_get(&host->descriptors, int_argument(argument));
}

/* The host's descriptor behind it, or else -1, for which the host's kernel answers EBADF. */
static inline int fd_argument(Host *host, uint64_t argument)
{
    const Descriptor *file = descriptor_argument(host, argument);
    return file ? file->fd : -1;
}

/* Copies a structure from the guest and returns `to`. Returns NULL for a bad address, so that the
 * host's kernel, given that, answers EFAULT at the right point among its other checks. */
static inline void *copy_in(const Host *host, void *to, GuestAddr from, size_t size)
{
    return memory_read(host->memory, from, to, size) ? to : NULL;
}

/* How every call stores into the guest, so that the journal hears of it. Returns 0 or -EFAULT. */
int64_t copy_out(Host *host, GuestAddr to, const void *from, size_t size);

typedef int64_t SyscallHandler(Host *host, ThreadId thread, const uint64_t *args);

/* dispatch.c. For a call that a replay makes again, but which needs something from the world
 * outside. */
int64_t call_through_journal(Host *host, SyscallHandler *handler, ThreadId thread,
                             const uint64_t *args);

/* transfer_calls.c */
SyscallHandler sys_read, sys_write, sys_readv, sys_writev, sys_pread, sys_pwrite, sys_preadv,
    sys_pwritev, sys_preadv2, sys_pwritev2, sys_putc, sys_flush;

/* file_calls.c */
SyscallHandler sys_lseek, sys_ftruncate, sys_fallocate, sys_fadvise, sys_fsync, sys_fdatasync,
    sys_syncfs, sys_sync, sys_getdents64, sys_sendfile, sys_copy_file_range;

/* descriptor_calls.c */
SyscallHandler sys_close, sys_close_range, sys_dup, sys_dup3, sys_fcntl;

/* lock_calls.c. The second serves fcntl's commands for record locks. */
SyscallHandler sys_flock;
int64_t control_record_lock(Host *host, const Descriptor *file, int command, GuestAddr lock);

/* ioctl_calls.c */
SyscallHandler sys_ioctl;

/* open_calls.c */
SyscallHandler sys_openat;

/* path_calls.c */
SyscallHandler sys_umask, sys_mkdirat, sys_mknodat, sys_symlinkat, sys_linkat, sys_unlinkat,
    sys_renameat2, sys_readlinkat, sys_truncate, sys_chdir, sys_fchdir, sys_getcwd;

/* status_calls.c */
SyscallHandler sys_fstat, sys_newfstatat, sys_statx, sys_statfs, sys_fstatfs, sys_faccessat,
    sys_faccessat2, sys_fchmod, sys_fchmodat, sys_fchmodat2, sys_fchown, sys_fchownat,
    sys_utimensat;

/* newlib_calls.c */
SyscallHandler sys_open, sys_stat, sys_mkdir, sys_unlink, sys_access;

/* identity_calls.c */
SyscallHandler sys_getpid, sys_getppid, sys_getpgid, sys_getsid, sys_getuid, sys_geteuid,
    sys_getresuid, sys_getgid, sys_getegid, sys_getresgid, sys_getgroups, sys_uname, sys_sysinfo;
/* Whether an argument that names a process or a thread means the guest. 0 does. */
bool is_own_process(const Host *host, pid_t id);

/* limit_calls.c */
SyscallHandler sys_prlimit, sys_getrlimit, sys_setrlimit;
void limits_init(Host *host);

/* hwprobe.c */
SyscallHandler sys_riscv_hwprobe;

/* semihosting.c. No register can hold this number on RV32, and no RV64 program has a use for it. */
#define SEMIHOSTING_CALL ((uint64_t)1 << 40)
SyscallHandler sys_semihosting;

/* call_names.c: NULL if it is not known. */
const char *call_name(uint64_t number);

#define MEMORY_CALL(number, handler) SyscallHandler handler;
#include "emu/env/calls/memory_calls.def"
#undef MEMORY_CALL

/* clock_calls.c */
SyscallHandler sys_clock_gettime, sys_nanosleep, sys_getrandom, sys_clock_getres, sys_gettimeofday,
    sys_times, sys_getrusage;
