/* What the files that implement system calls share. Error numbers pass through unchanged, since
 * x86-64, AArch64 and RISC-V Linux agree on them. */
#pragma once

#include <errno.h>

#include "emu/env/syscalls.h"
#include "emu/host/open_flags.h"
#include "emu/host/resources.h"
#include "emu/machine/futex.h"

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

/* Takes the result of a host function that opens a descriptor, and gives the guest's. */
static inline int64_t adopt_descriptor(Host *host, int fd, bool close_on_exec)
{
    DescriptorTable *table = &host->descriptors;
    return fd < 0
               ? -errno
               : descriptors_mark_close_on_exec(table, descriptors_add(table, fd), close_on_exec);
}

/* Copies a structure from the guest and returns `to`. Returns NULL for a bad address, so that the
 * host's kernel, given that, answers EFAULT at the right point among its other checks. */
static inline void *copy_in(const Host *host, void *to, GuestAddr from, size_t size)
{
    return memory_read(host->memory, from, to, size) ? to : NULL;
}

/* How every call stores into the guest, so that the journal hears of it. Returns 0 or -EFAULT. */
int64_t copy_out(Host *host, GuestAddr to, const void *from, size_t size);

/* For a call that a replay makes again, but which needs something from the world
 * outside. */
int64_t call_through_journal(Host *host, HostHandler *handler, ThreadId thread,
                             const uint64_t *args);

/* ---- Calls that wait: see Attempt ---- */

static inline bool call_may_block(const Host *host)
{
    return !host->attempt || host->attempt->may_block;
}

/* The result of a try that has to be followed by another, after `done` bytes in all. Such results
 * lie below the error numbers, so that the journal can hold them. */
enum { MUST_WAIT = -4096 };

static inline int64_t must_wait(uint64_t done)
{
    return MUST_WAIT - (int64_t)done;
}

/* Notes poll's `events` on a descriptor of the guest's as awaited, and returns MUST_WAIT. */
static inline int64_t wait_for(Host *host, int number, short events)
{
    g_array_append_vals(host->attempt->awaited, &(struct pollfd){number, events, 0}, 1);
    return MUST_WAIT;
}

/* ---- The handlers ---- */

/* transfer_calls.c */
HostHandler sys_read, sys_write, sys_readv, sys_writev, sys_pread, sys_pwrite, sys_preadv,
    sys_pwritev, sys_preadv2, sys_pwritev2, sys_putc, sys_flush;

/* file_calls.c */
HostHandler sys_lseek, sys_ftruncate, sys_fallocate, sys_fadvise, sys_fsync, sys_fdatasync,
    sys_syncfs, sys_sync, sys_getdents64, sys_sendfile, sys_splice, sys_copy_file_range,
    sys_readahead, sys_sync_file_range;

/* descriptor_calls.c */
HostHandler sys_close, sys_close_range, sys_dup, sys_dup3, sys_fcntl;

/* channel_calls.c */
HostHandler sys_pipe2, sys_eventfd2, sys_memfd_create, sys_timerfd_create, sys_timerfd_settime,
    sys_timerfd_gettime, sys_socket, sys_on_socket;

/* poll_calls.c. The first three are single tries, which leave time limits and signals to their
 * callers. */
HostHandler try_ppoll, try_pselect, try_epoll_wait, sys_epoll_create1, sys_epoll_ctl;

/* attribute_calls.c */
HostHandler sys_setxattr, sys_lsetxattr, sys_fsetxattr, sys_getxattr, sys_lgetxattr, sys_fgetxattr,
    sys_listxattr, sys_llistxattr, sys_flistxattr, sys_removexattr, sys_lremovexattr,
    sys_fremovexattr;

/* lock_calls.c. The second serves fcntl's commands for record locks. */
HostHandler sys_flock;
int64_t control_record_lock(Host *host, const Descriptor *file, int command, GuestAddr lock);

/* ioctl_calls.c */
HostHandler sys_ioctl;

/* open_calls.c */
HostHandler sys_openat;

/* path_calls.c */
HostHandler sys_umask, sys_mkdirat, sys_mknodat, sys_symlinkat, sys_linkat, sys_unlinkat,
    sys_renameat2, sys_readlinkat, sys_truncate, sys_chdir, sys_fchdir, sys_getcwd;

/* status_calls.c */
HostHandler sys_fstat, sys_newfstatat, sys_statx, sys_statfs, sys_fstatfs, sys_faccessat,
    sys_faccessat2, sys_fchmod, sys_fchmodat, sys_fchmodat2, sys_fchown, sys_fchownat,
    sys_utimensat;

/* newlib_calls.c */
HostHandler sys_open, sys_stat, sys_mkdir, sys_unlink, sys_access;

/* identity_calls.c */
HostHandler sys_getpid, sys_getppid, sys_getpgid, sys_getsid, sys_getuid, sys_geteuid,
    sys_getresuid, sys_getgid, sys_getegid, sys_getresgid, sys_getgroups, sys_uname, sys_sysinfo,
    sys_wait, sys_getpriority, sys_sched_getscheduler, sys_sched_getparam, sys_sched_setscheduler,
    sys_sched_get_priority_max, sys_sched_get_priority_min;
/* Whether an argument that names a process or a thread means the guest. 0 does. */
bool is_own_process(const Host *host, pid_t id);

/* limit_calls.c */
HostHandler sys_prlimit, sys_getrlimit, sys_setrlimit;

/* hwprobe.c */
ThreadHandler sys_riscv_hwprobe;

/* clock_calls.c */
HostHandler sys_clock_gettime, sys_nanosleep, sys_getrandom, sys_clock_getres, sys_gettimeofday,
    sys_times, sys_getrusage;
/* Reads one of Linux's clocks as the guest sees it. Returns nanoseconds, or a negative error
 * number. */
int64_t guest_clock_nanoseconds(Host *host, clockid_t clock);
/* These read and write a struct timespec, and return 0 or a negative error number. */
int guest_time_read(const Memory *memory, GuestAddr at, uint64_t *nanoseconds);
int guest_time_write(Memory *memory, GuestAddr at, uint64_t nanoseconds);

/* memory_calls.c and page_calls.c */
HostHandler sys_brk, sys_mmap, sys_munmap, sys_mprotect, sys_mremap, sys_madvise, sys_msync,
    sys_mlock, sys_mlock2, sys_munlock, sys_mincore, sys_flush_icache, sys_membarrier;

/* semihosting.c */
HostHandler sys_semihosting;

/* futex_calls.c */
ThreadHandler sys_futex, sys_sleep, sys_clock_nanosleep;
/* Sets the waiter's deadline from a struct timespec. Returns 0 or a negative error number. */
int waiter_set_deadline(const ThreadCall *call, Waiter *waiter, GuestAddr at, int clock,
                        bool is_absolute);
/* Parks the caller as the waiter says, and returns 0. */
int64_t park_caller(const ThreadCall *call, Waiter waiter, Interruption interruption);

/* thread_calls.c */
ThreadHandler sys_exit, sys_exit_group, sys_sched_yield, sys_kill, sys_tkill, sys_tgkill;
/* Has the program end by a signal that the caller has raised. */
int64_t end_by_signal(const ThreadCall *call, int signal);

/* simt_calls.c */
ThreadHandler sys_launch, sys_assert, sys_check;
