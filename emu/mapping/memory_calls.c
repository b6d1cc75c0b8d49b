/* System calls for memory. They check their arguments and leave the rest to the heap. */
#include "emu/host/calls.h"
#include "emu/pages.h"

enum {
    GUEST_MAP_TYPE = 0xf, /* private or shared, which is all one to a lone process */
    GUEST_MAP_SHARED = 0x1,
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

static int64_t map_zeros(Host *host, const uint64_t *args, unsigned permissions)
{
    GuestAddr start = args[0];
    uint64_t size = page_ceiling(args[1]), flags = args[3];
    if (args[1] == 0 || !is_protection(args[2]) || !(flags & GUEST_MAP_TYPE))
        return -EINVAL;
    if (size == 0)
        return -ENOMEM;

    if (!(flags & (GUEST_MAP_FIXED | GUEST_MAP_FIXED_NOREPLACE)))
        return heap_map(host->heap, size, permissions);
    if (!is_page_start(start))
        return -EINVAL;
    return heap_map_at(host->heap, start, size, permissions, !(flags & GUEST_MAP_FIXED_NOREPLACE));
}

static int64_t read_file_into(Host *host, ThreadId thread, const uint64_t *args)
{
    uint64_t rest[] = {args[0], args[1], args[2], args[3]};
    for (int64_t count = 1; rest[2] && count;
         rest[1] += (uint64_t)count, rest[2] -= (uint64_t)count, rest[3] += (uint64_t)count) {
        if ((count = sys_pread(host, thread, rest)) < 0)
            return count == -ESPIPE || count == -EISDIR ? -ENODEV : count;
    }
    return 0;
}

/* A file is mapped as a copy, so stores could not reach it. */
int64_t sys_mmap(Host *host, ThreadId thread, const uint64_t *args)
{
    unsigned permissions = permissions_argument(args[2]);
    if (args[3] & GUEST_MAP_ANONYMOUS)
        return map_zeros(host, args, permissions);
    if ((args[3] & GUEST_MAP_SHARED) && (permissions & ACCESS_WRITE))
        return -ENODEV;
    int64_t start =
        is_page_start(args[5]) ? map_zeros(host, args, ACCESS_READ | ACCESS_WRITE) : -EINVAL;
    if (start < 0)
        return start;
    uint64_t size = page_ceiling(args[1]);
    int64_t failure = call_through_journal(host, read_file_into, thread,
                                           (uint64_t[]){args[4], (uint64_t)start, size, args[5]});
    if (failure)
        heap_unmap(host->heap, (GuestAddr)start, size);
    return failure ?: heap_protect(host->heap, (GuestAddr)start, size, permissions) ?: start;
}

int64_t sys_mremap(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    enum { MAY_MOVE = 1, READ_WRITE = ACCESS_READ | ACCESS_WRITE };
    GuestAddr start = args[0];
    uint64_t old = page_ceiling(args[1]), new = page_ceiling(args[2]);
    if (!is_page_start(start) || !old || !new || args[3] > MAY_MOVE ||
        start >= memory_program_end(host->memory))
        return -EINVAL;
    if (!memory_allows(host->memory, start, old, READ_WRITE))
        return -EFAULT;
    if (new <= old)
        return (new < old ? heap_unmap(host->heap, start + new, old - new) : 0) ?: (int64_t)start;
    if (heap_map_at(host->heap, start + old, new - old, READ_WRITE, false) >= 0)
        return (int64_t)start;
    int64_t moved = args[3] ? heap_map(host->heap, new, READ_WRITE) : -ENOMEM;
    if (moved >= 0) {
        memory_peek(host->memory, start, host->memory->flat + moved, old);
        heap_unmap(host->heap, start, old);
    }
    return moved;
}

/* Only one piece of advice has an effect that a program can see. */
int64_t sys_madvise(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    enum { DONT_NEED = 4 };
    uint64_t size = page_ceiling(args[1]);
    if (!is_page_start(args[0]))
        return -EINVAL;
    if (args[2] == DONT_NEED && args[0] < memory_program_end(host->memory) &&
        size <= memory_program_end(host->memory) - args[0] &&
        memory_allows(host->memory, args[0], size, ACCESS_WRITE))
        memory_zero(host->memory, args[0], size);
    return 0;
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
