/* What the files that implement system calls share. Error numbers pass through unchanged, since
 * x86-64, AArch64 and RISC-V Linux agree on them. */
#pragma once

#include <errno.h>
#include <sys/stat.h>

#include "emu/host/descriptors.h"
#include "emu/host/heap.h"

struct Host {
    Memory *memory;
    unsigned xlen;
    Interrupt interrupted;
    Console *console;
    Heap *heap;
    DescriptorTable descriptors;
    Journal *journal; /* or NULL */
};

/* Guest buffers are copied in pieces of this size, as those on a stack are not contiguous. */
enum { CHUNK_SIZE = 64 << 10 };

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

/* How every call stores into the guest, so that the journal hears of it. Returns 0 or -EFAULT. */
int64_t copy_out(Host *host, GuestAddr to, const void *from, size_t size);

/* Stores `status` as the guest's struct stat. */
int64_t copy_out_status(Host *host, GuestAddr to, const struct stat *status);

typedef int64_t SyscallHandler(Host *host, ThreadId thread, const uint64_t *args);

/* file_calls.c */
SyscallHandler sys_read, sys_write, sys_putc, sys_flush, sys_lseek, sys_fstat, sys_ioctl, sys_close;

/* path_calls.c */
SyscallHandler sys_openat, sys_newfstatat, sys_mkdirat, sys_unlinkat, sys_renameat2;

/* memory_calls.c */
SyscallHandler sys_brk, sys_mmap, sys_munmap, sys_mprotect;

/* clock_calls.c */
SyscallHandler sys_clock_gettime, sys_nanosleep, sys_getrandom;
