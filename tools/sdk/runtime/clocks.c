/* Clocks and sleeping. picolibc builds time() and clock() on gettimeofday() and times(). */
#include "runtime.h"
#include "syscall.h"

#include <errno.h>
#include <sched.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000, NS_PER_US = 1000, US_PER_SECOND = 1000000 };
enum { LINUX_REALTIME, LINUX_MONOTONIC, LINUX_PROCESS_CPUTIME, LINUX_NO_CLOCK = -1 };

typedef struct {
    int64_t seconds;
    int64_t nanoseconds;
} LinuxTime;

static int clock_to_linux(clockid_t clock)
{
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
        return LINUX_REALTIME;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
        return LINUX_MONOTONIC;
    case CLOCK_PROCESS_CPUTIME_ID:
        return LINUX_PROCESS_CPUTIME;
    default:
        return LINUX_NO_CLOCK;
    }
}

static int read_clock(clockid_t clock, struct timespec *time)
{
    LinuxTime now;

    if (clock_to_linux(clock) == LINUX_NO_CLOCK) {
        errno = EINVAL;
        return -1;
    }
    if (CHECKED_SYSCALL(CLOCK_GETTIME, clock_to_linux(clock), &now) < 0)
        return -1;
    *time = (struct timespec){.tv_sec = now.seconds, .tv_nsec = now.nanoseconds};
    return 0;
}

REPLACEABLE int clock_gettime(clockid_t clock, struct timespec *time)
{
    return read_clock(clock, time);
}

REPLACEABLE int clock_getres(clockid_t clock, struct timespec *resolution)
{
    struct timespec now;

    if (read_clock(clock, &now) < 0)
        return -1;
    if (resolution)
        *resolution = (struct timespec){.tv_nsec = 1};
    return 0;
}

REPLACEABLE int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    struct timespec now;

    (void)zone;
    if (read_clock(CLOCK_REALTIME, &now) < 0)
        return -1;
    *time = (struct timeval){.tv_sec = now.tv_sec, .tv_usec = now.tv_nsec / NS_PER_US};
    return 0;
}

static clock_t to_ticks(struct timespec time)
{
    return time.tv_sec * CLOCKS_PER_SEC + time.tv_nsec / (NS_PER_SECOND / CLOCKS_PER_SEC);
}

REPLACEABLE clock_t times(struct tms *usage)
{
    struct timespec used, now;

    if (read_clock(CLOCK_PROCESS_CPUTIME_ID, &used) < 0 || read_clock(CLOCK_MONOTONIC, &now) < 0)
        return -1;
    *usage = (struct tms){.tms_utime = to_ticks(used)};
    return to_ticks(now);
}

static int sleep_for(int64_t seconds, long nanoseconds)
{
    const LinuxTime duration = {seconds, nanoseconds};

    return CHECKED_SYSCALL(NANOSLEEP, &duration);
}

/* No signal interrupts a sleep, so nothing ever remains of one. */
REPLACEABLE int nanosleep(const struct timespec *duration, struct timespec *remaining)
{
    (void)remaining;
    return sleep_for(duration->tv_sec, duration->tv_nsec);
}

REPLACEABLE int usleep(useconds_t duration)
{
    return sleep_for(duration / US_PER_SECOND, duration % US_PER_SECOND * NS_PER_US);
}

REPLACEABLE unsigned sleep(unsigned seconds)
{
    return sleep_for(seconds, 0) < 0 ? seconds : 0;
}

REPLACEABLE int sched_yield(void)
{
    return CHECKED_SYSCALL(SCHED_YIELD, 0);
}
