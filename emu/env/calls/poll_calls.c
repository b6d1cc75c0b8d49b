/* poll, select and epoll. Each try asks the host's kernel what is ready now. */
#include <sys/epoll.h>

#include "emu/env/calls/calls.h"

/* Fills in `revents` of entries that have the guest's numbers. Returns how many have any. */
static int64_t poll_now(Host *host, struct pollfd *entries, size_t count)
{
    g_autofree struct pollfd *asked = g_new(struct pollfd, count);
    for (size_t i = 0; i < count; i++)
        asked[i] =
            (struct pollfd){fd_argument(host, (uint64_t)entries[i].fd), entries[i].events, 0};
    if (TEMP_FAILURE_RETRY(poll(asked, count, 0)) < 0)
        return -errno;
    int64_t ready = 0;
    for (size_t i = 0; i < count; i++) {
        entries[i].revents =
            (short)(entries[i].fd >= 0 && asked[i].fd < 0 ? POLLNVAL : asked[i].revents);
        ready += entries[i].revents != 0;
    }
    return ready;
}

static int64_t wait_for_any(Host *host, const struct pollfd *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (entries[i].fd >= 0)
            wait_for(host, entries[i].fd, entries[i].events);
    }
    return MUST_WAIT;
}

int64_t try_ppoll(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct pollfd entries[MAX_DESCRIPTORS];
    size_t count = (unsigned)args[1], size = count * sizeof *entries;
    if (count > (size_t)host->descriptors.limit)
        return -EINVAL;
    if (count && !copy_in(host, entries, args[0], size))
        return -EFAULT;
    int64_t ready = poll_now(host, entries, count);
    if (!ready && !host->attempt->is_last)
        return wait_for_any(host, entries, count);
    return ready < 0 || !count ? ready : copy_out(host, args[0], entries, size) ?: ready;
}

/* ---- select ---- */

enum { SETS = 3, WORD_BITS = 64, SET_WORDS = MAX_DESCRIPTORS / WORD_BITS };

typedef struct {
    uint64_t words[SETS][SET_WORDS]; /* for reading, for writing, and for exceptions */
} Selection;

/* What each set asks poll for, and the answers that count for it. */
static const short asks[SETS] = {POLLIN, POLLOUT, POLLPRI};
static const short counts[SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

static size_t list_selection(const Selection *selection, int limit, struct pollfd *entries)
{
    size_t count = 0;
    for (int number = 0; number < limit; number++) {
        int events = 0;
        for (size_t set = 0; set < SETS; set++)
            events |=
                selection->words[set][number / WORD_BITS] >> number % WORD_BITS & 1 ? asks[set] : 0;
        if (events)
            entries[count++] = (struct pollfd){number, (short)events, 0};
    }
    return count;
}

/* Returns how many bits it has set, or -EBADF. */
static int64_t mark_ready(Selection *ready, const struct pollfd *entries, size_t count)
{
    int64_t marks = 0;
    for (const struct pollfd *entry = entries; entry < entries + count; entry++) {
        if (entry->revents & POLLNVAL)
            return -EBADF;
        for (size_t set = 0; set < SETS; set++) {
            bool is_ready = entry->events & asks[set] && entry->revents & counts[set];
            ready->words[set][entry->fd / WORD_BITS] |= (uint64_t)is_ready << entry->fd % WORD_BITS;
            marks += is_ready;
        }
    }
    return marks;
}

int64_t try_pselect(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const GuestAddr *sets = args + 1;
    int limit = MIN(int_argument(args[0]), MAX_DESCRIPTORS);
    if (limit < 0)
        return -EINVAL;
    size_t size = (size_t)(limit + WORD_BITS - 1) / WORD_BITS * sizeof(uint64_t);
    Selection wanted = {0}, ready = {0};
    for (size_t set = 0; set < SETS; set++) {
        if (sets[set] && size && !copy_in(host, wanted.words[set], sets[set], size))
            return -EFAULT;
    }
    struct pollfd entries[MAX_DESCRIPTORS];
    size_t count = list_selection(&wanted, limit, entries);
    int64_t events = poll_now(host, entries, count);
    int64_t marks = events < 0 ? events : mark_ready(&ready, entries, count);
    /* After a hang-up that select does not count, poll would never sleep again. */
    if (!marks && !host->attempt->is_last)
        return events ? wait_for(host, UNWATCHABLE, 0) : wait_for_any(host, entries, count);
    for (size_t set = 0; set < SETS && marks >= 0; set++) {
        if (sets[set] && size && copy_out(host, sets[set], ready.words[set], size))
            return -EFAULT;
    }
    return marks;
}

/* ---- epoll ---- */

/* x86-64 packs its struct epoll_event, and RISC-V does not. */
typedef struct {
    uint32_t events, padding;
    uint64_t data;
} GuestEvent;

int64_t sys_epoll_create1(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int flags = int_argument(args[0]);
    return adopt_descriptor(host, epoll_create1(flags | EPOLL_CLOEXEC), flags & EPOLL_CLOEXEC);
}

/* EPOLLWAKEUP would keep the host from being suspended. Linux drops it too, for most users. */
int64_t sys_epoll_ctl(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int operation = int_argument(args[1]);
    GuestEvent given = {0};
    if (operation != EPOLL_CTL_DEL && !copy_in(host, &given, args[3], sizeof given))
        return -EFAULT;
    struct epoll_event event = {given.events & ~(uint32_t)EPOLLWAKEUP, {.u64 = given.data}};
    return guest_result(
        epoll_ctl(fd_argument(host, args[0]), operation, fd_argument(host, args[2]), &event));
}

int64_t try_epoll_wait(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct epoll_event events[MAX_DESCRIPTORS];
    int room = MIN(int_argument(args[2]), MAX_DESCRIPTORS);
    int count = epoll_wait(fd_argument(host, args[0]), events, room, 0);
    if (count == 0 && !host->attempt->is_last)
        return wait_for(host, int_argument(args[0]), POLLIN);
    for (int i = 0; i < count; i++) {
        GuestEvent event = {.events = events[i].events, .data = events[i].data.u64};
        if (copy_out(host, args[1] + (size_t)i * sizeof event, &event, sizeof event))
            return -EFAULT;
    }
    return guest_result(count);
}
