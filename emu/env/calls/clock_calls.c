/* What differs from run to run: clocks, sleep and random bytes. */
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "emu/env/calls/calls.h"
#include "emu/env/calls/guest_buffer.h"

enum { NANOSECONDS = 1000000000 };

typedef struct {
    int64_t seconds, nanoseconds;
} GuestTime;

static int64_t copy_out_time(Host *host, GuestAddr to, struct timespec time)
{
    return copy_out(host, to, &(GuestTime){time.tv_sec, time.tv_nsec}, sizeof(GuestTime));
}

static struct timespec from_nanoseconds(int64_t time)
{
    return (struct timespec){time / NANOSECONDS, time % NANOSECONDS};
}

/* The caller plainly runs, though the notes may say otherwise if a debugger has changed the past.
 */
static int64_t own_cpu_time(Host *host)
{
    cpu_time_note(host->cpu_time, host->caller, ACTIVITY_RUNNING, 0);
    return cpu_time_of_thread(host->cpu_time, host->caller);
}

/* A negative id holds the complement of a process's or a thread's id, above three bits. */
static int64_t read_cpu_clock(Host *host, clockid_t clock)
{
    enum { KIND = 3, OF_DESCRIPTOR = 3, OF_THREAD = 4, ID_SHIFT = 3 };
    pid_t id = ~clock >> ID_SHIFT;
    if ((clock & KIND) == OF_DESCRIPTOR)
        return host_refuse(host, EINVAL, "the clock of a device");
    if (clock & OF_THREAD)
        return id ? cpu_time_of_thread(host->cpu_time, id) : own_cpu_time(host);
    return !id || id == getpid() || id == host->caller
               ? cpu_time_of_process()
               : host_refuse(host, EINVAL, "the CPU clock of another process");
}

/* Returns 0 or a negative error number. */
static int read_guest_clock(Host *host, clockid_t clock, struct timespec *now)
{
    if (clock >= 0 && clock != CLOCK_THREAD_CPUTIME_ID)
        return (int)guest_result(clock_gettime(clock, now));
    int64_t used = clock < 0 ? read_cpu_clock(host, clock) : own_cpu_time(host);
    *now = from_nanoseconds(used);
    return (int)MIN(used, 0);
}

int64_t guest_clock_nanoseconds(Host *host, clockid_t clock)
{
    struct timespec now;
    return read_guest_clock(host, clock, &now) ?: now.tv_sec * NANOSECONDS + now.tv_nsec;
}

/* A time beyond a century or so is as good as never, and cannot overflow a deadline. */
int guest_time_read(const Memory *memory, GuestAddr at, uint64_t *nanoseconds)
{
    GuestTime time;
    if (!memory_read(memory, at, &time, sizeof time))
        return -EFAULT;
    if (time.seconds < 0 || time.nanoseconds < 0 || time.nanoseconds >= NANOSECONDS)
        return -EINVAL;
    *nanoseconds = (uint64_t)(MIN(time.seconds, UINT32_MAX) * NANOSECONDS + time.nanoseconds);
    return 0;
}

int guest_time_write(Memory *memory, GuestAddr at, uint64_t nanoseconds)
{
    GuestTime time = {(int64_t)(nanoseconds / NANOSECONDS), (int64_t)(nanoseconds % NANOSECONDS)};
    return memory_write(memory, at, &time, sizeof time) ? 0 : -EFAULT;
}

int64_t sys_clock_gettime(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct timespec now;
    return read_guest_clock(host, int_argument(args[0]), &now) ?: copy_out_time(host, args[1], now);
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
    g_auto(GuestBuffer) buffer = guest_buffer_of(args[0], args[1]);
    uint64_t done = 0;
    do {
        size_t room = guest_buffer_usable(host, &buffer, STAGING_SIZE, ACCESS_WRITE);
        /* Since glibc 2.41 getrandom() runs in the vDSO, which accepts flags that Linux refuses. */
        ssize_t count = syscall(SYS_getrandom, host->staging, room, (unsigned)args[2]);
        if (count < 0)
            return transfer_result(done, -errno);
        if ((buffer.left && !room) || !guest_buffer_store(host, &buffer, host->staging, count))
            return transfer_result(done, -EFAULT);
        done += (uint64_t)count;
    } while (buffer.left && !*host->interrupted);
    return (int64_t)done;
}

int64_t sys_clock_getres(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    clockid_t clock = int_argument(args[0]);
    struct timespec resolution = {.tv_nsec = 1};
    int64_t status =
        clock < 0 ? read_cpu_clock(host, clock) : guest_result(clock_getres(clock, &resolution));
    return status < 0 ? status : args[1] ? copy_out_time(host, args[1], resolution) : 0;
}

int64_t sys_gettimeofday(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    struct timeval now;
    struct timezone zone;
    gettimeofday(&now, &zone);
    return (args[0] ? copy_out(host, args[0], &now, sizeof now) : 0)
               ?: (args[1] ? copy_out(host, args[1], &zone, sizeof zone) : 0);
}

/* All of the emulator's time counts as the guest's user time. */
int64_t sys_times(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    enum { TICKS_PER_SECOND = 100 };
    const int64_t ticks[4] = {cpu_time_of_process() / (NANOSECONDS / TICKS_PER_SECOND)};
    int64_t status = args[0] ? copy_out(host, args[0], ticks, (size_t)4 * host->xlen / 8) : 0;
    return status ?: g_get_monotonic_time() / (G_USEC_PER_SEC / TICKS_PER_SECOND);
}

/* But for the times, the figures are the emulator's. The guest has no children. */
int64_t sys_getrusage(Host *host, ThreadId thread G_GNUC_UNUSED, const uint64_t *args)
{
    int who = int_argument(args[0]);
    struct rusage usage = {0};
    G_STATIC_ASSERT(sizeof usage == 144);
    if (who == RUSAGE_SELF || who == RUSAGE_THREAD) {
        struct timespec used =
            from_nanoseconds(who == RUSAGE_SELF ? cpu_time_of_process() : own_cpu_time(host));
        getrusage(RUSAGE_SELF, &usage);
        TIMESPEC_TO_TIMEVAL(&usage.ru_utime, &used);
        usage.ru_stime = (struct timeval){0};
    } else if (who != RUSAGE_CHILDREN) {
        return -EINVAL;
    }
    return copy_out(host, args[1], &usage, sizeof usage);
}
