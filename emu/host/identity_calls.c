/* Calls that ask about the process and its machine. The answers are the guest's, not the host's. */
#include <unistd.h>

#include "emu/host/calls.h"
#include "emu/linux/numbers.h"

int64_t sys_getpid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                   const uint64_t *args G_GNUC_UNUSED)
{
    return GUEST_PID;
}

int64_t sys_getppid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                    const uint64_t *args G_GNUC_UNUSED)
{
    return 1;
}

int64_t sys_getuid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                   const uint64_t *args G_GNUC_UNUSED)
{
    return getuid();
}

int64_t sys_getgid(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                   const uint64_t *args G_GNUC_UNUSED)
{
    return getgid();
}

int64_t sys_uname(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    static const char names[6][65] = {"Linux",        "rvsimt",  "6.1.0",
                                      RVSIMT_VERSION, "riscv64", "(none)"};
    return copy_out(host, args[0], names, sizeof names);
}

/* Limits cannot be changed, and asking to is no error. */
int64_t sys_prlimit(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    enum { STACK = 3, FILES = 7 };
    uint64_t limit = args[1] == STACK   ? MEMORY_MAIN_STACK_SIZE
                     : args[1] == FILES ? MAX_DESCRIPTORS
                                        : UINT64_MAX;
    return args[3] ? copy_out(host, args[3], (uint64_t[]){limit, limit}, 2 * sizeof limit) : 0;
}

int64_t sys_sysinfo(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    enum { TOTAL_RAM = 4, FREE_RAM, PROCESSES = 10, UNIT = 13, WORDS };
    uint64_t cap = heap_cap(host->heap);
    const uint64_t info[WORDS] = {[TOTAL_RAM] = cap, [FREE_RAM] = cap, [PROCESSES] = 1, [UNIT] = 1};
    return copy_out(host, args[0], info, sizeof info);
}
