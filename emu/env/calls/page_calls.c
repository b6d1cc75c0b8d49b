/* The system calls about memory that is mapped already: advice, locks, and making stores seen. */
#include <sys/mman.h>
#include <unistd.h>

#include "emu/env/calls/memory_arguments.h"

/* Linux gives MADV_ and MS_ constants the same values on every processor that rvsimt runs on. */

/* Advice that makes a difference only to speed, core dumps or child processes. */
static bool is_hint(int advice)
{
    return (advice >= MADV_NORMAL && advice <= MADV_WILLNEED) ||
           (advice >= MADV_DONTFORK && advice <= MADV_PAGEOUT);
}

static int64_t refuse_advice(Host *host, int advice)
{
    static const char *const names[] = {
        [22] = "POPULATE_READ",  [23] = "POPULATE_WRITE", [24] = "DONTNEED_LOCKED",
        [25] = "COLLAPSE",       [100] = "HWPOISON",      [101] = "SOFT_OFFLINE",
        [102] = "GUARD_INSTALL", [103] = "GUARD_REMOVE",
    };
    const char *name = (unsigned)advice < G_N_ELEMENTS(names) ? names[advice] : NULL;
    return name ? host_refuse(host, EINVAL, "madvise with MADV_%s", name) : -EINVAL;
}

int64_t sys_madvise(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Range range;
    int advice = int_argument(args[2]);
    if (!is_page_start(args[0]) || !range_argument(args[0], args[1], &range))
        return -EINVAL;
    if (is_hint(advice))
        return is_empty(range) || heap_is_mapped(host->heap, range) ? 0 : -ENOMEM;
    if (advice != MADV_DONTNEED && advice != MADV_FREE && advice != MADV_REMOVE)
        return refuse_advice(host, advice);
    Discard kind = advice == MADV_DONTNEED ? DISCARD_PRIVATE
                   : advice == MADV_FREE   ? DISCARD_ANONYMOUS
                                           : DISCARD_SHARED;
    return is_empty(range) ? 0 : heap_discard(host->heap, range, kind);
}

/* For the calls that take only mapped pages. Returns 0 or -ENOMEM. */
static int mapped_argument(const Host *host, const uint64_t *args, Range *range)
{
    return range_argument(args[0], args[1], range) &&
                   (is_empty(*range) || heap_is_mapped(host->heap, *range))
               ? 0
               : -ENOMEM;
}

int64_t sys_msync(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Range range;
    int flags = int_argument(args[2]);
    if (!is_page_start(args[0]) || flags & ~(MS_ASYNC | MS_SYNC | MS_INVALIDATE) ||
        (flags & MS_ASYNC && flags & MS_SYNC))
        return -EINVAL;
    if (mapped_argument(host, args, &range))
        return -ENOMEM;
    if (flags & MS_INVALIDATE && heap_has_lock(host->heap, range))
        return -EBUSY;
    return heap_sync_files(host->heap, range, flags & MS_SYNC);
}

/* ---- Locks ---- */

static int64_t lock_on_host(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return guest_result(mlock2(host->memory->flat + args[0], args[1], (unsigned)args[2]));
}

int64_t sys_mlock2(Host *host, ThreadId thread, const uint64_t *args)
{
    Range range;
    if (int_argument(args[2]) & ~MLOCK_ONFAULT)
        return -EINVAL;
    if (mapped_argument(host, args, &range))
        return -ENOMEM;
    uint64_t size = range.end - range.start;
    if (size > heap_cap(host->heap) || !memory_allows(host->memory, range.start, size, 0))
        return -ENOMEM;
    int64_t failure =
        call_through_journal(host, lock_on_host, thread, (uint64_t[]){range.start, size, args[2]});
    if (!failure)
        heap_note_lock(host->heap, range, true);
    return failure;
}

int64_t sys_mlock(Host *host, ThreadId thread, const uint64_t *args)
{
    return sys_mlock2(host, thread, (uint64_t[]){args[0], args[1], 0});
}

int64_t sys_munlock(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    Range range;
    if (mapped_argument(host, args, &range))
        return -ENOMEM;
    munlock(host->memory->flat + range.start, range.end - range.start);
    heap_note_lock(host->heap, range, false);
    return 0;
}

/* ---- Residence ---- */

static int64_t ask_host_for_residence(Host *host, ThreadId thread G_GNUC_UNUSED,
                                      const uint64_t *args)
{
    enum { BATCH = 64 };
    uint64_t pages = args[1] / GUEST_PAGE_SIZE;
    for (uint64_t done = 0; done < pages; done += BATCH) {
        uint8_t resident[BATCH] = {0}; /* which is right if the host has not even mapped them */
        uint64_t count = MIN(pages - done, BATCH);
        mincore(host->memory->flat + args[0] + done * GUEST_PAGE_SIZE, count * GUEST_PAGE_SIZE,
                resident);
        if (copy_out(host, args[2] + done, resident, count))
            return -EFAULT;
    }
    return 0;
}

int64_t sys_mincore(Host *host, ThreadId thread, const uint64_t *args)
{
    Range range;
    if (!is_page_start(args[0]))
        return -EINVAL;
    if (mapped_argument(host, args, &range))
        return -ENOMEM;
    if (getpagesize() != GUEST_PAGE_SIZE)
        return host_refuse(host, ENOSYS, "mincore on a host with larger pages");
    return call_through_journal(host, ask_host_for_residence, thread,
                                (uint64_t[]){range.start, range.end - range.start, args[2]});
}

/* ---- Barriers. No other thread runs during a system call, so memory needs none. ---- */

int64_t sys_flush_icache(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    enum { LOCAL = 1 };
    if (args[2] & ~(uint64_t)LOCAL)
        return -EINVAL;
    host->memory->version++;
    return 0;
}

int64_t sys_membarrier(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    /* The next bit after each of the private commands registers for it. */
    enum { QUERY = 0, PRIVATE = 8, SYNC_CORE = 32, SERVED = 127 };
    enum { LAST_OF_LINUX = 512 };
    unsigned command = (unsigned)args[0], *registered = heap_barriers(host->heap);
    if (command & (command - 1) || command > LAST_OF_LINUX)
        return -EINVAL;
    if (command > SERVED)
        return host_refuse(host, EINVAL, "membarrier with command %u", command);
    if (int_argument(args[1]))
        return -EINVAL;
    if (command == QUERY)
        return SERVED;
    if (command & (PRIVATE | SYNC_CORE) && !(*registered & command << 1))
        return -EPERM;
    *registered |= command;
    host->memory->version += command == SYNC_CORE;
    return 0;
}
