/* System calls for memory. They check their arguments and leave the rest to the heap. */
#include "emu/host/calls.h"
#include "emu/pages.h"

enum {
    GUEST_MAP_TYPE = 0xf, /* private or shared, which is all one to a lone process */
    GUEST_MAP_FIXED = 0x10,
    GUEST_MAP_ANONYMOUS = 0x20,
    GUEST_MAP_FIXED_NOREPLACE = 0x100000,
};

static bool is_page_start(GuestAddr address)
{
    return address == page_floor(address);
}

static bool is_protection(uint64_t argument)
{
    return (int_argument(argument) & ~ACCESS_ALL) == 0;
}

/* RISC-V has no pages that can be written but not read. */
static unsigned permissions_argument(uint64_t argument)
{
    return (argument & ACCESS_ALL) | (argument & ACCESS_WRITE ? ACCESS_READ : 0);
}

int64_t sys_brk(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return (int64_t)heap_move_break(host->heap, args[0]);
}

int64_t sys_mmap(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    GuestAddr start = args[0];
    uint64_t size = page_ceiling(args[1]), flags = args[3];
    if (args[1] == 0 || !is_protection(args[2]) || !(flags & GUEST_MAP_TYPE))
        return -EINVAL;
    if (!(flags & GUEST_MAP_ANONYMOUS))
        return -ENODEV;
    if (size == 0)
        return -ENOMEM;

    unsigned permissions = permissions_argument(args[2]);
    if (!(flags & (GUEST_MAP_FIXED | GUEST_MAP_FIXED_NOREPLACE)))
        return heap_map(host->heap, size, permissions);
    if (!is_page_start(start))
        return -EINVAL;
    return heap_map_at(host->heap, start, size, permissions, !(flags & GUEST_MAP_FIXED_NOREPLACE));
}

int64_t sys_munmap(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    uint64_t size = page_ceiling(args[1]);
    return is_page_start(args[0]) && size > 0 ? heap_unmap(host->heap, args[0], size) : -EINVAL;
}

int64_t sys_mprotect(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    uint64_t size = page_ceiling(args[1]);
    if (!is_page_start(args[0]) || !is_protection(args[2]))
        return -EINVAL;
    if (size == 0)
        return args[1] == 0 ? 0 : -ENOMEM;
    return heap_protect(host->heap, args[0], size, permissions_argument(args[2]));
}
