/* What the files that implement system calls share. Error numbers pass through unchanged, since
 * x86-64, AArch64 and RISC-V Linux agree on them. */
#pragma once

#include <errno.h>
#include <sys/stat.h>

#include "emu/host/descriptors.h"
#include "emu/mapping/heap.h"

struct Host {
    Memory *memory;
    unsigned xlen;
    Interrupt interrupted;
    Console *console;
    Heap *heap;
    DescriptorTable descriptors;
    Journal *journal; /* or NULL */

    char *const *argv;
    unsigned cpus;
    int folder, sandbox; /* host descriptors: the guest's working folder, and its bound or -1 */
    int64_t start_time;  /* by g_get_monotonic_time */
    bool flat_ram;
    int semihosting_error;

    GHashTable *warnings; /* that have been given */
    void (*warn)(void *context, const char *text);
    void *warn_context;
};

/* Guest buffers are copied in pieces of this size, as those on a stack are not contiguous. */
enum { CHUNK_SIZE = 64 << 10 };

/* The most that one call transfers, as in Linux. The count is then positive at either XLEN. */
enum { MAX_TRANSFER = 0x7ffff000 };

/* Linux numbers these differently from one processor to the next. */
enum {
    GUEST_O_RDONLY = 0x0,
    GUEST_O_WRONLY = 0x1,
    GUEST_O_RDWR = 0x2,
    GUEST_O_CREAT = 0x40,
    GUEST_O_EXCL = 0x80,
    GUEST_O_TRUNC = 0x200,
    GUEST_O_APPEND = 0x400,
    GUEST_O_NONBLOCK = 0x800,
    GUEST_O_DSYNC = 0x1000,
    GUEST_O_DIRECTORY = 0x10000,
    GUEST_O_NOFOLLOW = 0x20000,
    GUEST_O_SYNC = 0x100000,
};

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

/* How every call stores into the guest, so that the journal hears of it. Returns 0 or -EFAULT. */
int64_t copy_out(Host *host, GuestAddr to, const void *from, size_t size);

/* Stores `status` as the guest's struct stat. */
int64_t copy_out_status(Host *host, GuestAddr to, const struct stat *status);

typedef int64_t SyscallHandler(Host *host, ThreadId thread, const uint64_t *args);

/* dispatch.c. For a call that a replay makes again, but which needs something from the world
 * outside. */
int64_t call_through_journal(Host *host, SyscallHandler *handler, ThreadId thread,
                             const uint64_t *args);

/* file_calls.c */
SyscallHandler sys_read, sys_write, sys_putc, sys_flush, sys_lseek, sys_fstat, sys_ioctl, sys_close;

/* descriptor_calls.c */
SyscallHandler sys_readv, sys_writev, sys_pread, sys_pwrite, sys_dup, sys_dup3, sys_fcntl,
    sys_ftruncate, sys_fsync, sys_getdents64;

/* path_calls.c */
SyscallHandler sys_openat, sys_newfstatat, sys_mkdirat, sys_unlinkat, sys_renameat2, sys_faccessat,
    sys_readlinkat, sys_chdir, sys_getcwd;
SyscallHandler sys_open, sys_stat, sys_mkdir, sys_unlink, sys_access;

/* identity_calls.c */
SyscallHandler sys_getpid, sys_getppid, sys_getuid, sys_getgid, sys_uname, sys_prlimit, sys_sysinfo;

/* semihosting.c. No register can hold this number on RV32, and no RV64 program has a use for it. */
#define SEMIHOSTING_CALL ((uint64_t)1 << 40)
SyscallHandler sys_semihosting;

/* call_names.c: NULL if it is not known. */
const char *call_name(uint64_t number);

#define MEMORY_CALL(number, handler) SyscallHandler handler;
#include "emu/mapping/calls.def"
#undef MEMORY_CALL

/* clock_calls.c */
SyscallHandler sys_clock_gettime, sys_nanosleep, sys_getrandom, sys_clock_getres, sys_gettimeofday,
    sys_times, sys_getrusage;
