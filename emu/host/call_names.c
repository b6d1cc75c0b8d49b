/* The names of system calls that programs may try, and that rvsimt lacks. */
#include "emu/host/calls.h"

/* clang-format off */
static const char *const names[] = {
    [19] = "eventfd2", [20] = "epoll_create1", [26] = "inotify_init1", [32] = "flock",
    [33] = "mknodat", [36] = "symlinkat", [37] = "linkat", [40] = "mount", [43] = "statfs",
    [44] = "fstatfs", [45] = "truncate", [47] = "fallocate", [50] = "fchdir", [51] = "chroot",
    [52] = "fchmod", [53] = "fchmodat", [54] = "fchownat", [55] = "fchown", [59] = "pipe2",
    [71] = "sendfile", [72] = "pselect6", [73] = "ppoll", [81] = "sync", [85] = "timerfd_create",
    [88] = "utimensat", [95] = "waitid", [97] = "unshare", [103] = "setitimer",
    [107] = "timer_create", [117] = "ptrace", [119] = "sched_setscheduler",
    [133] = "rt_sigsuspend", [137] = "rt_sigtimedwait", [140] = "setpriority", [146] = "setuid",
    [154] = "setpgid", [157] = "setsid", [166] = "umask", [167] = "prctl", [194] = "shmget",
    [198] = "socket", [199] = "socketpair", [200] = "bind", [203] = "connect", [220] = "clone",
    [221] = "execve", [223] = "fadvise64", [227] = "msync", [228] = "mlock", [232] = "mincore",
    [235] = "mbind", [241] = "perf_event_open", [260] = "wait4", [270] = "process_vm_readv",
    [271] = "process_vm_writev", [279] = "memfd_create", [280] = "bpf", [281] = "execveat",
    [283] = "membarrier", [291] = "statx", [425] = "io_uring_setup", [434] = "pidfd_open",
    [437] = "openat2",
};
/* clang-format on */

const char *call_name(uint64_t number)
{
    return number < G_N_ELEMENTS(names) ? names[number] : NULL;
}
