/* Getting memory from rvsimt: the program break, and mappings. */
#include "lock.h"
#include "runtime.h"
#include "syscall.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static Lock break_lock STATIC_LOCK;

REPLACEABLE void *sbrk(ptrdiff_t increment)
{
    uintptr_t wanted;

    __simt_lock(&break_lock);
    uintptr_t old = SYSCALL(BRK, 0);
    bool moved = !__builtin_add_overflow(old, increment, &wanted) &&
                 (uintptr_t)SYSCALL(BRK, wanted) == wanted;
    __simt_unlock(&break_lock);

    if (!moved) {
        errno = ENOMEM;
        return (void *)-1;
    }
    return (void *)old;
}

REPLACEABLE void *mmap(void *address, size_t length, int protection, int flags, int fd,
                       off_t offset)
{
    return (void *)CHECKED_SYSCALL(MMAP, address, length, protection, flags, fd, offset);
}

REPLACEABLE int munmap(void *address, size_t length)
{
    return CHECKED_SYSCALL(MUNMAP, address, length);
}

REPLACEABLE int mprotect(void *address, size_t length, int protection)
{
    return CHECKED_SYSCALL(MPROTECT, address, length, protection);
}

REPLACEABLE int getpagesize(void)
{
    return PAGE_SIZE;
}
