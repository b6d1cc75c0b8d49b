#include "emu/host/open_flags.h"

#include <fcntl.h>
#include <glib.h>

/* A 64-bit C library defines O_LARGEFILE as 0, yet the kernel reports it. x86-64 and AArch64 give
 * the same four bits, in different orders, to it and to these three flags. */
enum { KERNEL_O_LARGEFILE = 0x3c000 & ~(O_DIRECT | O_DIRECTORY | O_NOFOLLOW) };

static const struct {
    unsigned guest;
    int host;
} bits[] = {
    {GUEST_O_WRONLY, O_WRONLY},
    {GUEST_O_RDWR, O_RDWR},
    {GUEST_O_CREAT, O_CREAT},
    {GUEST_O_EXCL, O_EXCL},
    {GUEST_O_TRUNC, O_TRUNC},
    {GUEST_O_APPEND, O_APPEND},
    {GUEST_O_NONBLOCK, O_NONBLOCK},
    {GUEST_O_DSYNC, O_DSYNC},
    {GUEST_O_ASYNC, O_ASYNC},
    {GUEST_O_DIRECT, O_DIRECT},
    {GUEST_O_LARGEFILE, KERNEL_O_LARGEFILE},
    {GUEST_O_DIRECTORY, O_DIRECTORY},
    {GUEST_O_NOFOLLOW, O_NOFOLLOW},
    {GUEST_O_NOATIME, O_NOATIME},
    {GUEST_O_CLOEXEC, O_CLOEXEC},
    {GUEST_O_SYNC, O_SYNC & ~O_DSYNC},
    {GUEST_O_PATH, O_PATH},
    {GUEST_O_TMPFILE, O_TMPFILE & ~O_DIRECTORY},
};

int open_flags_to_host(unsigned guest_flags)
{
    int flags = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(bits); index++)
        flags |= guest_flags & bits[index].guest ? bits[index].host : 0;
    return flags;
}

unsigned open_flags_to_guest(int host_flags)
{
    unsigned flags = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(bits); index++)
        flags |= host_flags & bits[index].host ? bits[index].guest : 0;
    return flags;
}
