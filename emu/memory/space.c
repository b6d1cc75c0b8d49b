#include "emu/memory/space.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "emu/base/error.h"
#include "emu/memory/footprint.h"
#include "emu/memory/page_scrub.h"

enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

/* For decoded code, debug information, host threads' stacks and the like. */
enum { MOST_OWN_SHARE = 256 << 20 };

/* The host does not know where these lie, so they must keep out of each other's way. */
static GSList *sparse_spaces;
static pthread_mutex_t sparse_lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t space_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX
                                                                           : limit.rlim_cur;
}

uint64_t space_history_share(void)
{
    return space_limit() / 8;
}

bool space_refuse(GError **error, const char *what)
{
    if (space_limit() == UINT64_MAX)
        return error_set(error, ERROR_MEMORY,
                         "the host refuses memory for %s: %s; try 'ulimit -d unlimited'", what,
                         g_strerror(errno));
    return error_set(error, ERROR_MEMORY,
                     "the %" PRIu64 " MiB of address space that 'ulimit -v' allows leave no room "
                     "for %s; raise that limit",
                     space_limit() >> 20, what);
}

/* The host maps things next to its libraries, and the limit keeps them near there. Half way down to
 * 0 is far from those, and from the program and its heap. */
static uint8_t *place_sparse(size_t size)
{
    uintptr_t below = (uintptr_t)g_get_prgname / 2;
    for (const GSList *link = sparse_spaces; link; link = link->next)
        below = MIN(below, (uintptr_t)((const Space *)link->data)->start);
    errno = ENOMEM;
    return below > size ? GSIZE_TO_POINTER(chunk_floor(below - size)) : MAP_FAILED;
}

static Space *place_space(size_t size, GError **error)
{
    size = chunk_ceiling(size);
    bool sparse = space_limit() != UINT64_MAX;
    uint8_t *start = sparse ? place_sparse(size) : mmap(NULL, size, PROT_NONE, ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        error_set(error, ERROR_MEMORY,
                  "cannot reserve %zu GiB of address space: %s; set a limit with 'ulimit -v'",
                  size >> 30, g_strerror(errno));
        return NULL;
    }
    Space *space = g_new(Space, 1);
    *space = (Space){.start = start, .size = size, .protection = PROT_READ | PROT_WRITE};
    if (sparse) {
        space->is_open = g_malloc0(size / SPACE_CHUNK);
        sparse_spaces = g_slist_prepend(sparse_spaces, space);
    }
    return space;
}

Space *space_new(size_t size, GError **error)
{
    pthread_mutex_lock(&sparse_lock);
    Space *space = place_space(size, error);
    pthread_mutex_unlock(&sparse_lock);
    return space;
}

typedef struct {
    size_t start, end;
} Run;

/* Moves on to the next run of open or of closed bytes, from run->end up to `end`. All of a reserved
 * space counts as open. */
static bool next_run(const Space *space, Run *run, size_t end, bool open)
{
    size_t start = run->end;
    if (!space_is_sparse(space) || start >= end) {
        *run = (Run){start, end};
        return open && start < end;
    }
    const uint8_t *first = space->is_open + start / SPACE_CHUNK;
    const uint8_t *last = space->is_open + chunk_ceiling(end) / SPACE_CHUNK;
    first = memchr(first, open, (size_t)(last - first)) ?: last;
    last = memchr(first, !open, (size_t)(last - first)) ?: last;
    *run = (Run){MAX((size_t)(first - space->is_open) * SPACE_CHUNK, start),
                 MIN((size_t)(last - space->is_open) * SPACE_CHUNK, end)};
    return run->start < run->end;
}

static void mark(Space *space, Run run, bool open)
{
    memset(space->is_open + run.start / SPACE_CHUNK, open, (run.end - run.start) / SPACE_CHUNK);
}

void space_free(Space *space)
{
    for (Run run = {.end = 0}; next_run(space, &run, space->size, true);)
        munmap(space->start + run.start, run.end - run.start);
    pthread_mutex_lock(&sparse_lock);
    sparse_spaces = g_slist_remove(sparse_spaces, space);
    pthread_mutex_unlock(&sparse_lock);
    g_free(space->is_open);
    g_free(space);
}

static bool has_room(const Space *space, size_t wanted)
{
    uint64_t limit = space_limit();
    uint64_t kept = MIN(limit / 8, MOST_OWN_SHARE) + (space->guarded ? space_history_share() : 0);
    return footprint_of_process().mapped + wanted + kept <= limit;
}

static bool open_sparse(Space *space, size_t start, size_t end)
{
    size_t wanted = 0;
    for (Run run = {.end = start}; next_run(space, &run, end, false);)
        wanted += run.end - run.start;
    if (wanted && !has_room(space, wanted))
        return false;
    for (Run run = {.end = start}; next_run(space, &run, end, false);) {
        uint8_t *place = space->start + run.start;
        if (mmap(place, run.end - run.start, space->protection, ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
                 0) != place)
            return false;
        mark(space, run, true);
    }
    return true;
}

static size_t host_page_floor(size_t offset)
{
    return offset & -(size_t)getpagesize();
}

static size_t host_page_ceiling(size_t offset)
{
    return host_page_floor(offset + getpagesize() - 1);
}

bool space_open(Space *space, size_t offset, size_t size)
{
    if (space_is_sparse(space))
        return open_sparse(space, chunk_floor(offset), chunk_ceiling(offset + size));
    /* No more than the pages, since a file that lies next to them keeps its own protection. */
    size_t start = host_page_floor(offset), end = host_page_ceiling(offset + size);
    return space->guarded || mprotect(space->start + start, end - start, space->protection) == 0;
}

void space_close(Space *space, size_t offset, size_t size)
{
    if (space->guarded)
        return;
    for (Run run = {.end = chunk_ceiling(offset)};
         next_run(space, &run, chunk_floor(offset + size), true);) {
        /* The host allows only so many mappings, and this joins it to its closed neighbours. */
        if (!space_is_sparse(space))
            mprotect(space->start + run.start, run.end - run.start, PROT_NONE);
        else if (munmap(space->start + run.start, run.end - run.start) == 0)
            mark(space, run, false);
    }
}

/* With an old size of 0, mremap maps the same pages a second time. */
bool space_alias(Space *space, size_t offset, void *shared, size_t size)
{
    return mremap(shared, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, space->start + offset) !=
           MAP_FAILED;
}

bool space_end_alias(Space *space, size_t offset, size_t size)
{
    return mmap(space->start + offset, size, space->protection, ANONYMOUS | MAP_FIXED, -1, 0) !=
           MAP_FAILED;
}

bool space_protect(Space *space, int protection)
{
    bool done = true;
    space->protection = protection;
    for (Run run = {.end = 0}; next_run(space, &run, space->size, true);)
        done &= mprotect(space->start + run.start, run.end - run.start, protection) == 0;
    return done;
}

void space_zero(Space *space, size_t offset, size_t size)
{
    for (Run run = {.end = offset}; next_run(space, &run, offset + size, true);) {
        size_t low = MIN(host_page_ceiling(run.start), run.end);
        size_t high = MAX(host_page_floor(run.end), low);
        memset(space->start + run.start, 0, low - run.start);
        if (space->guarded) /* a guard sees stores, but not pages that are given back */
            page_scrub(space->start + low, high - low);
        /* The host refuses to take back pages that are locked. */
        if (high > low && madvise(space->start + low, high - low, MADV_DONTNEED) != 0)
            page_scrub(space->start + low, high - low);
        memset(space->start + high, 0, run.end - high);
    }
}

void space_move(Space *space, size_t to, size_t from, size_t size)
{
    enum { STEP = 4 << 20 }; /* so that the host never holds much of it twice */
    for (Run run = {.end = from}; next_run(space, &run, from + size, true);) {
        for (size_t next = run.start; next < run.end; next += STEP) {
            size_t step = MIN(run.end - next, STEP);
            uint8_t *source = space->start + next, *target = source - from + to;
            if (host_page_floor(next | step) == (next | step))
                page_copy_used(target, source, step);
            else
                memcpy(target, source, step);
            space_zero(space, next, step);
        }
    }
}

size_t space_used_bytes(const Space *space, size_t offset, size_t size)
{
    size_t used = 0;
    for (Run run = {.end = host_page_ceiling(offset)};
         next_run(space, &run, host_page_floor(offset + size), true);)
        used += page_used_bytes(space->start + run.start, run.end - run.start);
    return used;
}
