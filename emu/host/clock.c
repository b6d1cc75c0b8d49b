/* The machine's own clock. A replay sees the readings that were recorded. */
#include <time.h>

#include "emu/host/resources.h"

enum { NANOSECONDS = 1000000000 };

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

static uint64_t read_through_journal(Host *host, clockid_t clock)
{
    return (uint64_t)JOURNALED(host, (int64_t)read_clock(clock));
}

uint64_t host_nanoseconds(Host *host)
{
    return read_through_journal(host, CLOCK_MONOTONIC);
}

uint64_t host_deadline(Host *host, int clock, uint64_t time, bool is_absolute)
{
    bool has_own_origin = clock == CLOCK_REALTIME || clock == CLOCK_BOOTTIME || clock == CLOCK_TAI;
    uint64_t now =
        is_absolute ? read_through_journal(host, has_own_origin ? clock : CLOCK_MONOTONIC) : 0;
    return host_nanoseconds(host) + (time - MIN(time, now));
}

void host_doze(Host *host, uint64_t deadline, struct pollfd *watched, size_t count)
{
    enum { LONGEST = NANOSECONDS / 20 };
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    if (now >= deadline || *host->interrupted || host_is_replaying(host))
        return;
    console_flush(host->console);
    ppoll(watched, count, &(struct timespec){.tv_nsec = (long)MIN(deadline - now, LONGEST)}, NULL);
}
