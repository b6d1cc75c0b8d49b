/* What differs from run to run: clocks, sleep and random bytes. */
#include <sys/random.h>
#include <time.h>

#include "emu/host/calls.h"

typedef struct {
    int64_t seconds, nanoseconds;
} GuestTime;

static int64_t copy_out_time(Host *host, GuestAddr to, struct timespec time)
{
    return copy_out(host, to, &(GuestTime){time.tv_sec, time.tv_nsec}, sizeof(GuestTime));
}

int64_t sys_clock_gettime(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    clockid_t clock = int_argument(args[0]);
    struct timespec now;
    if (clock < 0) /* these name the host's processes and descriptors */
        return -EINVAL;
    return clock_gettime(clock, &now) == 0 ? copy_out_time(host, args[1], now) : -errno;
}

int64_t sys_nanosleep(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    GuestTime duration;
    if (!memory_read(host->memory, args[0], &duration, sizeof duration))
        return -EFAULT;
    console_flush(host->console);

    struct timespec left = {.tv_sec = duration.seconds, .tv_nsec = duration.nanoseconds};
    while (!*host->interrupted) {
        if (nanosleep(&left, &left) == 0)
            return 0;
        if (errno != EINTR)
            return -errno;
    }
    return args[1] && copy_out_time(host, args[1], left) < 0 ? -EFAULT : -EINTR;
}

int64_t sys_getrandom(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    GuestAddr buffer = args[0];
    uint64_t size = MIN(args[1], MAX_TRANSFER), done = 0;
    while (done < size && (done == 0 || !*host->interrupted)) {
        char chunk[CHUNK_SIZE];
        ssize_t count = getrandom(chunk, MIN(size - done, sizeof chunk), (unsigned)args[2]);
        if (count < 0)
            return transfer_result(done, -errno);
        if (copy_out(host, buffer + done, chunk, (size_t)count) < 0)
            return transfer_result(done, -EFAULT);
        done += (uint64_t)count;
    }
    return (int64_t)done;
}

int64_t sys_clock_getres(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    return args[1] ? copy_out_time(host, args[1], (struct timespec){.tv_nsec = 1}) : 0;
}

static GuestTime in_microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (GuestTime){now.tv_sec, now.tv_nsec / 1000};
}

int64_t sys_gettimeofday(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    GuestTime now = in_microseconds(CLOCK_REALTIME);
    return args[0] ? copy_out(host, args[0], &now, sizeof now) : 0;
}

/* All of the emulator's time counts as the guest's own. */
int64_t sys_times(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    enum { TICK_MICROSECONDS = 10000 };
    const uint64_t ticks[4] = {(uint64_t)clock() / TICK_MICROSECONDS};
    int64_t status = args[0] ? copy_out(host, args[0], ticks, (size_t)4 * host->xlen / 8) : 0;
    return status ?: g_get_monotonic_time() / TICK_MICROSECONDS;
}

int64_t sys_getrusage(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    const GuestTime usage[9] = {in_microseconds(CLOCK_PROCESS_CPUTIME_ID)};
    return copy_out(host, args[1], usage, sizeof usage);
}

/* ---- The machine's own clock ---- */

enum { NANOSECONDS = 1000000000 };

static int64_t read_clock(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                          const uint64_t *clock)
{
    struct timespec now;
    clock_gettime((clockid_t)*clock, &now);
    return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

uint64_t host_nanoseconds(Host *host)
{
    return (uint64_t)call_through_journal(host, read_clock, MAIN_THREAD,
                                          &(uint64_t){CLOCK_MONOTONIC});
}

uint64_t host_deadline(Host *host, int clock, uint64_t time, bool is_absolute)
{
    uint64_t id = clock == CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    uint64_t now =
        is_absolute ? (uint64_t)call_through_journal(host, read_clock, MAIN_THREAD, &id) : 0;
    return host_nanoseconds(host) + (time - MIN(time, now));
}

void host_doze(Host *host, uint64_t deadline)
{
    enum { LONGEST = NANOSECONDS / 20 };
    uint64_t now = (uint64_t)read_clock(host, MAIN_THREAD, &(uint64_t){CLOCK_MONOTONIC});
    if (now >= deadline || *host->interrupted || host_is_replaying(host))
        return;
    console_flush(host->console);
    nanosleep(&(struct timespec){.tv_nsec = (long)MIN(deadline - now, LONGEST)}, NULL);
}
