#include "emu/env/linux/timers.h"

#include <sys/time.h>

#include "emu/env/calls/calls.h"
#include "emu/env/linux/process.h"

enum { INTERVAL_TIMERS = 3, MAX_TIMERS = 4096 };
enum { NANOSECONDS = 1000000000, NANOSECONDS_PER_MICROSECOND = 1000 };

typedef struct {
    bool exists;
    clockid_t clock;
    uint64_t due, interval; /* `due` is by that clock, and 0 while the timer is not armed */
    int signal;             /* or 0 */
    pid_t target;
    uint64_t value;
    int32_t overrun;
} Timer;

/* A struct itimerspec or itimerval, in nanoseconds. */
typedef struct {
    uint64_t interval, value;
} Setting;

/* All of the program's time counts as user time, so the last two have one clock. */
void timers_init(Timers *timers)
{
    const Timer first[INTERVAL_TIMERS] = {
        [ITIMER_REAL] = {true, CLOCK_MONOTONIC, .signal = SIGALRM},
        [ITIMER_VIRTUAL] = {true, CLOCK_PROCESS_CPUTIME_ID, .signal = SIGVTALRM},
        [ITIMER_PROF] = {true, CLOCK_PROCESS_CPUTIME_ID, .signal = SIGPROF},
    };
    timers->all =
        g_array_append_vals(g_array_new(FALSE, TRUE, sizeof(Timer)), first, INTERVAL_TIMERS);
}

void timers_clear(Timers *timers)
{
    g_array_unref(timers->all);
}

static Timers *timers_of(const Machine *machine)
{
    return &process_of(machine)->timers;
}

static Timer *timer_at(const Machine *machine, guint index)
{
    return &g_array_index(timers_of(machine)->all, Timer, index);
}

/* NULL unless timer_create has given this id. */
static Timer *find_timer(const Machine *machine, int32_t id)
{
    bool is_known = id >= 0 && (guint)id < timers_of(machine)->all->len - INTERVAL_TIMERS;
    Timer *timer = is_known ? timer_at(machine, (guint)id + INTERVAL_TIMERS) : NULL;
    return timer && timer->exists ? timer : NULL;
}

static int64_t read_clock(const Machine *machine, clockid_t clock)
{
    return JOURNALED(machine->host, guest_clock_nanoseconds(machine->host, clock));
}

/* The clock of a thread that has ended reads 0, so its timers never expire. */
static uint64_t now_of(const Machine *machine, const Timer *timer)
{
    int64_t now = read_clock(machine, timer->clock);
    return (uint64_t)MAX(now, 0);
}

static void set_due(const Machine *machine, Timer *timer, uint64_t due)
{
    timers_of(machine)->armed += (due != 0) - (timer->due != 0);
    timer->due = due;
}

/* ---- Expiry ---- */

static void expire(Machine *machine, guint index, uint64_t now)
{
    Timer *timer = timer_at(machine, index);
    uint64_t missed = timer->interval ? (now - timer->due) / timer->interval : 0;
    set_due(machine, timer, timer->interval ? timer->due + (missed + 1) * timer->interval : 0);
    SignalInfo info = {.number = timer->signal, .code = SI_KERNEL};
    if (index >= INTERVAL_TIMERS) {
        info.code = SI_TIMER;
        info.timer.id = (int32_t)(index - INTERVAL_TIMERS);
        info.timer.overrun = (int32_t)MIN(missed, INT32_MAX);
        info.timer.value = timer->value;
    }
    if (timer->signal &&
        (!timer->target || process_find_thread(process_of(machine), timer->target)))
        signals_send(machine, timer->target, info);
}

void timers_expire(Machine *machine)
{
    const Timers *timers = timers_of(machine);
    for (guint index = 0; timers->armed && index < timers->all->len; index++) {
        const Timer *timer = timer_at(machine, index);
        uint64_t now = timer->due ? now_of(machine, timer) : 0;
        if (timer->due && now >= timer->due)
            expire(machine, index, now);
    }
}

static bool counts_cpu_time(clockid_t clock)
{
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID;
}

/* This only bounds a sleep, which a replay skips. So it goes round the journal. */
uint64_t timers_next_deadline(const Machine *machine)
{
    const Timers *timers = timers_of(machine);
    uint64_t deadline = NO_DEADLINE;
    for (guint index = 0; timers->armed && index < timers->all->len; index++) {
        const Timer *timer = timer_at(machine, index);
        if (!timer->due || counts_cpu_time(timer->clock))
            continue;
        uint64_t now = (uint64_t)guest_clock_nanoseconds(machine->host, timer->clock);
        uint64_t start = (uint64_t)guest_clock_nanoseconds(machine->host, CLOCK_MONOTONIC);
        deadline = MIN(deadline, start + timer->due - MIN(timer->due, now));
    }
    return deadline;
}

void timers_note_delivery(Machine *machine, int32_t id, int32_t overrun)
{
    Timer *timer = find_timer(machine, id);
    if (timer)
        timer->overrun = overrun;
}

/* ---- Setting and reading. `unit` is that of a time's second field, in nanoseconds. ---- */

static int read_setting(const Machine *machine, GuestAddr from, uint64_t unit, Setting *setting)
{
    uint64_t fields[2][2], times[2];
    if (!memory_read(machine->memory, from, fields, sizeof fields))
        return -EFAULT;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (fields[i][0] > INT64_MAX || fields[i][1] >= NANOSECONDS / unit)
            return -EINVAL;
        times[i] = MIN(fields[i][0], UINT32_MAX) * NANOSECONDS + fields[i][1] * unit;
    }
    *setting = (Setting){times[0], times[1]};
    return 0;
}

/* A timer that is overdue still shows as armed. */
static int64_t write_setting(Machine *machine, GuestAddr to, uint64_t unit, const Timer *timer)
{
    uint64_t now = timer->due ? now_of(machine, timer) : 0;
    uint64_t left = timer->due ? MAX(timer->due - MIN(timer->due, now), unit) : 0;
    const uint64_t fields[] = {timer->interval / NANOSECONDS, timer->interval % NANOSECONDS / unit,
                               left / NANOSECONDS, left % NANOSECONDS / unit};
    return memory_write(machine->memory, to, fields, sizeof fields) ? 0 : -EFAULT;
}

/* `places` are the addresses of the new setting and of the old. */
static int64_t set_timer(Machine *machine, Timer *timer, const GuestAddr places[2], uint64_t unit,
                         bool is_absolute)
{
    Setting setting = {0};
    int64_t failure = places[0] ? read_setting(machine, places[0], unit, &setting) : 0;
    if (failure)
        return failure;
    failure = places[1] ? write_setting(machine, places[1], unit, timer) : 0;
    timer->interval = setting.value ? setting.interval : 0;
    timer->overrun = 0;
    set_due(machine, timer,
            setting.value && !is_absolute ? now_of(machine, timer) + setting.value : setting.value);
    return failure;
}

int64_t sys_setitimer(const ThreadCall *call)
{
    guint which = (guint)call->args[0];
    return which >= INTERVAL_TIMERS ? -EINVAL
                                    : set_timer(call->machine, timer_at(call->machine, which),
                                                call->args + 1, NANOSECONDS_PER_MICROSECOND, false);
}

int64_t sys_getitimer(const ThreadCall *call)
{
    guint which = (guint)call->args[0];
    return which >= INTERVAL_TIMERS
               ? -EINVAL
               : write_setting(call->machine, call->args[1], NANOSECONDS_PER_MICROSECOND,
                               timer_at(call->machine, which));
}

int64_t sys_timer_settime(const ThreadCall *call)
{
    Timer *timer = find_timer(call->machine, int_argument(call->args[0]));
    return !timer || !call->args[2]
               ? -EINVAL
               : set_timer(call->machine, timer, call->args + 2, 1, call->args[1] & TIMER_ABSTIME);
}

int64_t sys_timer_gettime(const ThreadCall *call)
{
    const Timer *timer = find_timer(call->machine, int_argument(call->args[0]));
    return timer ? write_setting(call->machine, call->args[1], 1, timer) : -EINVAL;
}

int64_t sys_timer_getoverrun(const ThreadCall *call)
{
    const Timer *timer = find_timer(call->machine, int_argument(call->args[0]));
    return timer ? timer->overrun : -EINVAL;
}

/* ---- Creating and deleting ---- */

/* "The calling thread's clock" must go on meaning that thread's: see clock_calls.c for the form. */
static clockid_t pin_clock(clockid_t clock, pid_t caller)
{
    enum { ID_SHIFT = 3, SCHEDULED_TIME_OF_THREAD = 6 };
    bool is_callers = clock == CLOCK_THREAD_CPUTIME_ID ||
                      clock == (int)(~0u << ID_SHIFT | SCHEDULED_TIME_OF_THREAD);
    return is_callers ? (clockid_t)(~(unsigned)caller << ID_SHIFT | SCHEDULED_TIME_OF_THREAD)
                      : clock;
}

static int read_notification(Machine *machine, GuestAddr from, Timer *timer)
{
    struct {
        uint64_t value;
        int32_t signal, kind, thread;
    } event;
    if (!memory_read(machine->memory, from, &event, sizeof event))
        return -EFAULT;
    if (event.kind == SIGEV_THREAD_ID ? !process_find_thread(process_of(machine), event.thread)
                                      : event.kind < SIGEV_SIGNAL || event.kind > SIGEV_THREAD)
        return -EINVAL;
    timer->signal = event.kind == SIGEV_NONE ? 0 : event.signal;
    timer->target = event.kind == SIGEV_THREAD_ID ? event.thread : 0;
    timer->value = event.value;
    return event.kind != SIGEV_NONE && (event.signal <= 0 || event.signal > HIGHEST_SIGNAL)
               ? -EINVAL
               : 0;
}

int64_t sys_timer_create(const ThreadCall *call)
{
    Machine *machine = call->machine;
    GArray *all = timers_of(machine)->all;
    int32_t id = 0;
    while (find_timer(machine, id))
        id++;
    Timer timer = {true, pin_clock(int_argument(call->args[0]), process_caller(call)->id),
                   .signal = SIGALRM, .value = (uint64_t)id};
    int failure = call->args[1] ? read_notification(machine, call->args[1], &timer) : 0;
    if (failure || read_clock(machine, timer.clock) < 0)
        return failure ?: -EINVAL;
    if (id == MAX_TIMERS)
        return host_refuse(machine->host, EAGAIN, "timer_create beyond %d timers", MAX_TIMERS);
    if (!memory_write(machine->memory, call->args[2], &id, sizeof id))
        return -EFAULT;
    g_array_set_size(all, MAX(all->len, (guint)id + INTERVAL_TIMERS + 1));
    *timer_at(machine, (guint)id + INTERVAL_TIMERS) = timer;
    return 0;
}

int64_t sys_timer_delete(const ThreadCall *call)
{
    Timer *timer = find_timer(call->machine, int_argument(call->args[0]));
    if (!timer)
        return -EINVAL;
    set_due(call->machine, timer, 0);
    timer->exists = false;
    return 0;
}
