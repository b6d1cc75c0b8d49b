/* newlib's calls on files, which name no folder. */
#include <fcntl.h>

#include "emu/env/calls/calls.h"

static int64_t call_here(HostHandler *handler, Host *host, ThreadId thread, const uint64_t *args)
{
    return handler(host, thread, (uint64_t[]){(uint64_t)AT_FDCWD, args[0], args[1], 0});
}

/* Some versions of newlib number the flags as Linux does, and the others as BSD does. Only the
 * first use the bit of GUEST_O_CREAT, and they do whenever they create a file. */
int64_t sys_open(Host *host, ThreadId thread, const uint64_t *args)
{
    static const unsigned from_bsd[][2] = {{0x8, GUEST_O_APPEND},
                                           {0x200, GUEST_O_CREAT},
                                           {0x400, GUEST_O_TRUNC},
                                           {0x800, GUEST_O_EXCL}};
    uint64_t flags = args[1] & O_ACCMODE;
    for (size_t i = 0; i < G_N_ELEMENTS(from_bsd); i++)
        flags |= args[1] & from_bsd[i][0] ? from_bsd[i][1] : 0;
    return sys_openat(host, thread,
                      (uint64_t[]){(uint64_t)AT_FDCWD, args[0],
                                   args[1] & GUEST_O_CREAT ? args[1] : flags, args[2]});
}

int64_t sys_unlink(Host *host, ThreadId thread, const uint64_t *args)
{
    return call_here(sys_unlinkat, host, thread, (uint64_t[]){args[0], 0});
}

int64_t sys_stat(Host *host, ThreadId thread, const uint64_t *args)
{
    return call_here(sys_newfstatat, host, thread, args);
}

int64_t sys_mkdir(Host *host, ThreadId thread, const uint64_t *args)
{
    return call_here(sys_mkdirat, host, thread, args);
}

int64_t sys_access(Host *host, ThreadId thread, const uint64_t *args)
{
    return call_here(sys_faccessat, host, thread, args);
}
