/* The system calls that map memory. They check their arguments and leave the rest to the heap. */
#include "emu/env/calls/memory_arguments.h"

enum {
    GUEST_PROT_SEM = 0x8, /* asks for what all memory has */
    GUEST_PROT_GROWSDOWN = 0x1000000,
};

enum {
    GUEST_MAP_SHARED = 0x1,
    GUEST_MAP_PRIVATE = 0x2,
    GUEST_MAP_SHARED_VALIDATE = 0x3,
    GUEST_MAP_DROPPABLE = 0x8,
    GUEST_MAP_TYPE = 0xf,
    GUEST_MAP_FIXED = 0x10,
    GUEST_MAP_ANONYMOUS = 0x20,
    GUEST_MAP_GROWSDOWN = 0x100,
    GUEST_MAP_DENYWRITE = 0x800,
    GUEST_MAP_LOCKED = 0x2000,
    GUEST_MAP_NORESERVE = 0x4000,
    GUEST_MAP_STACK = 0x20000,
    GUEST_MAP_HUGETLB = 0x40000,
    GUEST_MAP_SYNC = 0x80000,
    GUEST_MAP_FIXED_NOREPLACE = 0x100000,
    /* The above, and the hints EXECUTABLE, POPULATE and NONBLOCK. */
    GUEST_MAP_KNOWN = 0x1ff93f,
};

enum { GUEST_MREMAP_MAYMOVE = 1, GUEST_MREMAP_FIXED = 2, GUEST_MREMAP_DONTUNMAP = 4 };

Heap *host_heap(const Host *host)
{
    return host->heap;
}

static bool is_protection(int argument)
{
    return (argument & ~(ACCESS_ALL | GUEST_PROT_SEM)) == 0;
}

/* RISC-V has no pages that can be written but not read. */
static unsigned permissions_argument(uint64_t argument)
{
    return (argument & ACCESS_ALL) | (argument & ACCESS_WRITE ? ACCESS_READ : 0);
}

/* Stacks and blocks' shared memory lie at the top of the address space, and have to stay. */
static int64_t check_reach(Host *host, Range range, const char *call, int error)
{
    if (range.end <= memory_program_end(host->memory))
        return 0;
    return range.end > host->memory->size
               ? -error
               : host_refuse(host, error, "%s at or above the main thread's stack", call);
}

int64_t sys_brk(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return (int64_t)heap_move_break(host->heap, args[0]);
}

static int64_t check_map_flags(Host *host, unsigned flags)
{
    unsigned type = flags & GUEST_MAP_TYPE;
    if (type == GUEST_MAP_DROPPABLE)
        return host_refuse(host, EINVAL, "mmap with MAP_DROPPABLE");
    if (!type ||
        type > (flags & GUEST_MAP_ANONYMOUS ? GUEST_MAP_PRIVATE : GUEST_MAP_SHARED_VALIDATE))
        return -EINVAL;
    if (flags & GUEST_MAP_GROWSDOWN)
        return host_refuse(host, EINVAL, "mmap with MAP_GROWSDOWN");
    if (flags & GUEST_MAP_HUGETLB)
        return host_refuse(host, ENOMEM, "mmap with MAP_HUGETLB");
    if (type != GUEST_MAP_SHARED_VALIDATE)
        return 0;
    if (flags & GUEST_MAP_SYNC)
        return host_refuse(host, EOPNOTSUPP, "mmap with MAP_SYNC");
    return flags & ~GUEST_MAP_KNOWN ? -EOPNOTSUPP : 0;
}

static int64_t check_fixed_place(Host *host, GuestAddr start, uint64_t size, const char *call)
{
    Range range;
    if (!is_page_start(start))
        return -EINVAL;
    if (!range_argument(start, size, &range))
        return -ENOMEM;
    return start == 0 ? -EPERM : check_reach(host, range, call, ENOMEM);
}

static GuestAddr place_by_hint(const Heap *heap, GuestAddr hint, uint64_t size)
{
    enum { LOWEST = 64 << 10 }; /* Linux's usual mmap_min_addr */
    GuestAddr start = page_floor(hint);
    return start >= LOWEST && heap_is_free(heap, (Range){start, start + size})
               ? start
               : heap_find_room(heap, size);
}

/* Returns the new mapping's address. */
static int64_t choose_place(Host *host, GuestAddr start, uint64_t size, unsigned flags)
{
    if (!(flags & (GUEST_MAP_FIXED | GUEST_MAP_FIXED_NOREPLACE)))
        return (int64_t)place_by_hint(host->heap, start, size) ?: -ENOMEM;
    int64_t failure = check_fixed_place(host, start, size, "mmap");
    if (!failure && flags & GUEST_MAP_FIXED_NOREPLACE &&
        !heap_is_free(host->heap, (Range){start, start + size}))
        return -EEXIST;
    return failure ?: (int64_t)start;
}

static int64_t map_file(Host *host, Mapping mapping, int number, uint64_t offset)
{
    const Descriptor *descriptor = descriptors_get(&host->descriptors, number);
    if (offset > INT64_MAX - mapping_size(&mapping))
        return -EOVERFLOW;
    mapping.shift = offset - mapping.start;
    int failure = heap_map_file(host->heap, mapping, descriptor ? descriptor->fd : NO_FILE);
    if (failure == -ERROR_ALIASED)
        return host_refuse(host, ENODEV,
                           "mmap of a file's bytes at two shared addresses, without --history 0,");
    return failure;
}

int64_t sys_mmap(Host *host, ThreadId thread, const uint64_t *args)
{
    uint64_t size = page_ceiling(args[1]);
    unsigned flags = (unsigned)args[3];
    if (args[1] == 0 || !is_protection(int_argument(args[2])) || !is_page_start(args[5]))
        return -EINVAL;
    int64_t start =
        size ? check_map_flags(host, flags) ?: choose_place(host, args[0], size, flags) : -ENOMEM;
    if (start < 0)
        return start;

    Mapping mapping = {(GuestAddr)start, (GuestAddr)start + size,
                       .permissions = permissions_argument(args[2])};
    /* malloc reserves its arenas without access, and expects mprotect to fail when it is out. */
    if (flags & GUEST_MAP_STACK || (flags & GUEST_MAP_NORESERVE && mapping.permissions))
        mapping.flags |= MAPPING_LAZY;
    if (flags & GUEST_MAP_SHARED)
        mapping.flags |= MAPPING_SHARED;
    else if (flags & GUEST_MAP_DENYWRITE && !(flags & GUEST_MAP_ANONYMOUS)) /* a library */
        mapping.flags |= MAPPING_STEADY;
    int64_t failure = flags & GUEST_MAP_ANONYMOUS
                          ? heap_map(host->heap, mapping)
                          : map_file(host, mapping, int_argument(args[4]), args[5]);
    if (!failure && flags & GUEST_MAP_LOCKED)
        sys_mlock(host, thread, (uint64_t[]){mapping.start, size});
    return failure ?: start;
}

int64_t sys_munmap(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Range range;
    if (!is_page_start(args[0]) || !range_argument(args[0], args[1], &range) || is_empty(range))
        return -EINVAL;
    return check_reach(host, range, "munmap", EINVAL) ?: heap_unmap(host->heap, range);
}

int64_t sys_mprotect(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Range range;
    if (!is_page_start(args[0]) || !is_protection(int_argument(args[2]) & ~GUEST_PROT_GROWSDOWN))
        return -EINVAL;
    if (!range_argument(args[0], args[1], &range))
        return -ENOMEM;
    if (is_empty(range))
        return 0;
    if (args[2] & GUEST_PROT_GROWSDOWN) {
        GuestAddr bottom = memory_main_stack_top(host->memory) - MEMORY_MAIN_STACK_SIZE;
        if (range.start < bottom)
            return -EINVAL;
        range.start = bottom;
    }
    return heap_protect(host->heap, range, permissions_argument(args[2]));
}

static int64_t move_to(Host *host, const Mapping *whole, GuestAddr start, uint64_t size)
{
    return heap_remap(host->heap, whole, (Range){start, start + size}) ?: (int64_t)start;
}

/* Where `whole` can grow to `size`. */
static int64_t grow(Host *host, const Mapping *whole, uint64_t size, bool may_move)
{
    if (heap_is_free(host->heap, (Range){whole->end, whole->start + size}))
        return move_to(host, whole, whole->start, size);
    GuestAddr start = may_move ? heap_find_room(host->heap, size) : 0;
    return start ? move_to(host, whole, start, size) : -ENOMEM;
}

static int64_t check_remap(Host *host, const uint64_t *args, Range old, uint64_t size)
{
    uint64_t flags = args[3];
    if (!is_page_start(args[0]) || !size ||
        flags > (GUEST_MREMAP_MAYMOVE | GUEST_MREMAP_FIXED | GUEST_MREMAP_DONTUNMAP) ||
        (flags && !(flags & GUEST_MREMAP_MAYMOVE)))
        return -EINVAL;
    if (flags & GUEST_MREMAP_DONTUNMAP)
        return host_refuse(host, EINVAL, "mremap with MREMAP_DONTUNMAP");
    if (is_empty(old))
        return host_refuse(host, EINVAL, "mremap with an old size of 0");
    if (flags & GUEST_MREMAP_FIXED && args[4] < old.end && old.start < args[4] + size)
        return -EINVAL;
    /* musl finds the bottom of the main thread's stack by asking for each of its pages to grow. */
    if (!flags && size > old.end - old.start && old.end > memory_program_end(host->memory))
        return heap_is_mapped(host->heap, old) ? -ENOMEM : -EFAULT;
    return check_reach(host, old, "mremap", EFAULT);
}

int64_t sys_mremap(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Range old;
    uint64_t size = page_ceiling(args[2]);
    bool fixed = args[3] & GUEST_MREMAP_FIXED;
    int64_t failure =
        range_argument(args[0], args[1], &old) ? check_remap(host, args, old, size) : -EINVAL;
    if (failure || (fixed && (failure = check_fixed_place(host, args[4], size, "mremap"))))
        return failure;

    Mapping whole;
    Range kept = {old.start, old.start + MIN(size, old.end - old.start)};
    if (!heap_find_whole(host->heap, kept, &whole))
        return -EFAULT;
    if (kept.end < old.end && (failure = heap_unmap(host->heap, (Range){kept.end, old.end})))
        return failure;
    if (fixed)
        return heap_unmap(host->heap, (Range){args[4], args[4] + size})
                   ?: move_to(host, &whole, args[4], size);
    return size == mapping_size(&whole) ? (int64_t)old.start
                                        : grow(host, &whole, size, args[3] & GUEST_MREMAP_MAYMOVE);
}
