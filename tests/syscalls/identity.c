/* Ids, clocks and limits. */
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <time.h>

#include "observe.h"

static void ids(void)
{
    struct utsname names;
    struct sysinfo info;
    uid_t real, effective, saved;
    SHOW(getppid());
    SHOW(getpgid(0));
    SHOW(getsid(getpid()));
    SHOW(geteuid());
    SHOW(getegid());
    SHOW(getgroups(0, NULL));
    SHOW(getresuid(&real, &effective, &saved) == 0 && saved == geteuid());
    SHOW(uname(&names));
    puts(names.nodename);
    SHOW(sysinfo(&info) == 0 && info.uptime > 0 && info.freeram <= info.totalram);
}

static long nanoseconds(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) ? -1 : now.tv_sec * 1000000000 + now.tv_nsec;
}

static void clocks(char *edge)
{
    for (clockid_t clock = 0; clock < 16; clock++) {
        struct timespec resolution = {0};
        CALL(clock_getres, clock, &resolution);
        SHOW(resolution.tv_nsec);
        SHOW(nanoseconds(clock) > 0);
    }
    clockid_t of_process;
    SHOW(clock_getcpuclockid(getpid(), &of_process));
    long before = nanoseconds(CLOCK_PROCESS_CPUTIME_ID), between = nanoseconds(of_process);
    SHOW(before <= between && between <= nanoseconds(CLOCK_PROCESS_CPUTIME_ID));
    CALL(clock_gettime, CLOCK_MONOTONIC, edge);
    CALL(clock_getres, CLOCK_MONOTONIC, NULL);

    struct timezone zone = {-1, -1};
    CALL(gettimeofday, NULL, &zone);
    SHOW(zone.tz_dsttime);
    CALL(times, edge);

    struct rusage usage;
    CALL(getrusage, RUSAGE_SELF, &usage);
    SHOW(usage.ru_maxrss > 0);
    CALL(getrusage, RUSAGE_CHILDREN, &usage);
    SHOW(usage.ru_utime.tv_usec + usage.ru_maxrss);
    CALL(getrusage, RUSAGE_THREAD, edge);
    CALL(getrusage, 2, &usage);
}

static void limits(char *edge)
{
    struct rlimit limit, old;
    CALL(prlimit64, 0, RLIMIT_NOFILE, (&(struct rlimit){5, 100}), NULL);
    CALL(prlimit64, getpid(), RLIMIT_NOFILE, NULL, &limit);
    printf("%lu %lu\n", limit.rlim_cur, limit.rlim_max);
    for (int i = 0; i < 3; i++)
        SHOW(open("/dev/null", O_RDONLY));
    CALL(dup, 0);
    CALL(dup3, 0, 5, 0);
    CALL(fcntl, 0, F_DUPFD, 5);
    CALL(prlimit64, 0, RLIMIT_NOFILE, (&(struct rlimit){100, 100}), &old);
    SHOW(old.rlim_cur);
    CALL(dup3, 0, 99, 0);
    CALL(setrlimit, RLIMIT_NOFILE, (&(struct rlimit){9, 8}));
    CALL(setrlimit, RLIMIT_CORE, (&(struct rlimit){0, 0}));
    CALL(getrlimit, RLIMIT_CORE, &limit);
    SHOW(limit.rlim_max);
    CALL(getrlimit, RLIMIT_STACK, &limit);
    CALL(setrlimit, RLIMIT_STACK, &limit);
    CALL(getrlimit, RLIM_NLIMITS, &limit);
    CALL(prlimit64, 0, RLIMIT_CORE, edge, NULL);
    CALL(prlimit64, 0, RLIMIT_CORE, NULL, edge);
}

int main(void)
{
    char *edge = edge_of_memory();
    ids();
    clocks(edge);
    limits(edge);
    return 0;
}
