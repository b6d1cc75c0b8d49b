#include "emu/env/linux/waits.h"

#include "emu/env/calls/calls.h"
#include "emu/env/linux/process.h"
#include "emu/machine/control.h"

enum {
    LOOK_INTERVAL = 1 << 16,     /* in instructions, while other threads run */
    BLIND_NANOSECONDS = 2000000, /* between tries, when poll cannot tell */
    NANOSECONDS_PER_MILLISECOND = 1000000,
};

void waits_init(Waits *waits)
{
    waits->awaited = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    waits->scratch = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
}

void waits_clear(Waits *waits)
{
    g_hash_table_unref(waits->awaited);
    g_array_unref(waits->scratch);
}

void waits_archive(Waits *waits, Archive *archive)
{
    if (archive->loading)
        g_hash_table_remove_all(waits->awaited);
}

/* ---- Beginning and ending ---- */

static void set_kind(Machine *machine, ThreadId thread, WaitKind kind)
{
    Waits *waits = &process_of(machine)->waits;
    Wait *wait = &process_thread(machine, thread)->wait;
    waits->for_host += (kind == WAIT_FOR_HOST) - (wait->kind == WAIT_FOR_HOST);
    waits->for_signal += (kind == WAIT_FOR_SIGNAL) - (wait->kind == WAIT_FOR_SIGNAL);
    wait->kind = kind;
}

static Syscall registers_of(const ThreadCall *call)
{
    Syscall registers = {.number = call->number};
    memcpy(registers.args, call->args, sizeof registers.args);
    return registers;
}

void waits_thread_parks(const ThreadCall *call, uint64_t deadline, Interruption interruption)
{
    process_caller(call)->wait =
        (Wait){WAIT_FOR_THREADS, registers_of(call), deadline, .interruption = interruption};
}

void waits_park_for_signal(const ThreadCall *call, uint64_t deadline, SignalSet accepted)
{
    park_caller(call, (Waiter){.deadline = deadline}, (Interruption){.restart = RESTART_NEVER});
    set_kind(call->machine, call->thread, WAIT_FOR_SIGNAL);
    process_caller(call)->wait.accepted = accepted;
    signals_review(call->machine);
}

static void store_remainder(Machine *machine, const Wait *wait)
{
    if (!wait->interruption.remainder)
        return;
    uint64_t now = host_nanoseconds(machine->host);
    guest_time_write(machine->memory, wait->interruption.remainder,
                     wait->deadline - MIN(wait->deadline, now));
}

static void release(Machine *machine, ThreadId thread, int64_t result)
{
    unsigned lane;
    const Warp *warp = machine_find_thread(machine, thread, &lane);
    machine->target->write_syscall_result(warp->cpu, lane, result);
    futex_choose_lane(&machine->futexes, warp, lane);
    set_kind(machine, thread, WAIT_NONE);
}

void waits_finish(Machine *machine, ThreadId thread, int64_t result)
{
    store_remainder(machine, &process_thread(machine, thread)->wait);
    signals_restore_mask(machine, thread);
    release(machine, thread, result);
}

bool waits_interrupt(Machine *machine, ThreadId thread, bool asks_restart)
{
    const Wait *wait = &process_thread(machine, thread)->wait;
    bool restarts =
        !wait->done && (wait->interruption.restart == RESTART_ALWAYS ||
                        (wait->interruption.restart == RESTART_IF_ASKED && asks_restart));
    store_remainder(machine, wait);
    release(machine, thread,
            restarts ? (int64_t)wait->call.args[0] : transfer_result(wait->done, -EINTR));
    return restarts;
}

/* ---- Calls on the host ---- */

/* Returns the call's result, or MUST_WAIT. */
static int64_t try_call(Machine *machine, ThreadId thread, Wait *wait, Attempt attempt)
{
    Waits *waits = &process_of(machine)->waits;
    pid_t id = process_thread(machine, thread)->id;
    attempt.done = wait->done;
    attempt.awaited = g_array_set_size(waits->scratch, 0);
    int64_t result = host_thread_syscall(machine->host, id, &wait->call, &attempt);
    if (result == -EPIPE)
        signals_send(machine, id, signal_from_self(SIGPIPE, SI_USER));
    if (result > MUST_WAIT)
        return result;
    wait->done = (uint64_t)(MUST_WAIT - result);
    g_hash_table_insert(waits->awaited, GSIZE_TO_POINTER(thread), g_array_copy(attempt.awaited));
    return MUST_WAIT;
}

/* A function that a debugger calls runs alone, and cannot be parked. */
static bool may_block(const Machine *machine)
{
    const Process *process = process_of(machine);
    return machine_in_call(machine) ||
           (process->thread_count == 1 && !signals_are_expected(machine));
}

static int64_t call_or_park(const ThreadCall *call, uint64_t deadline, Interruption interruption,
                            bool is_last)
{
    Machine *machine = call->machine;
    Wait wait = {.call = registers_of(call)};
    int64_t result = try_call(machine, call->thread, &wait,
                              (Attempt){.may_block = may_block(machine), .is_last = is_last});
    if (result != MUST_WAIT)
        return result;
    park_caller(call, (Waiter){.deadline = deadline}, interruption);
    set_kind(machine, call->thread, WAIT_FOR_HOST);
    process_caller(call)->wait.done = wait.done;
    return NO_RESULT;
}

int64_t waits_call_host(const ThreadCall *call)
{
    return call_or_park(call, NO_DEADLINE, (Interruption){.restart = RESTART_IF_ASKED}, false);
}

void waits_woken(Machine *machine, ThreadId thread)
{
    Wait *wait = &process_thread(machine, thread)->wait;
    if (wait->kind == WAIT_FOR_HOST) {
        int64_t result = try_call(machine, thread, wait, (Attempt){.is_last = true});
        waits_finish(machine, thread, result == MUST_WAIT ? -EINTR : result);
    }
    bool awaited_signals = wait->kind == WAIT_FOR_SIGNAL;
    set_kind(machine, thread, WAIT_NONE);
    if (awaited_signals)
        signals_review(machine);
}

/* ---- Finding out which may go on ---- */

/* The host's descriptors that the threads wait for, and beside each its thread. */
typedef struct {
    GArray *entries, *threads;
    bool is_blind; /* some entry has no descriptor, and counts as ready */
} Watch;

static void watch_clear(Watch *watch)
{
    g_array_unref(watch->entries);
    g_array_unref(watch->threads);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_clear)

static void watch_add(Watch *watch, const Host *host, ThreadId thread, struct pollfd entry)
{
    const Descriptor *file = descriptors_get(&host->descriptors, entry.fd);
    entry.fd = file ? file->fd : UNWATCHABLE;
    watch->is_blind |= !file;
    g_array_append_val(watch->entries, entry);
    g_array_append_val(watch->threads, thread);
}

static Watch watch_new(const Machine *machine)
{
    const Process *process = process_of(machine);
    Watch watch = {.entries = g_array_new(FALSE, FALSE, sizeof(struct pollfd)),
                   .threads = g_array_new(FALSE, FALSE, sizeof(ThreadId))};
    FOR_EACH_THREAD (thread, process) {
        if (process->threads[thread].wait.kind != WAIT_FOR_HOST)
            continue;
        const GArray *awaited =
            g_hash_table_lookup(process->waits.awaited, GSIZE_TO_POINTER(thread));
        if (!awaited)
            watch_add(&watch, machine->host, thread, (struct pollfd){.fd = UNWATCHABLE});
        for (guint i = 0; awaited && i < awaited->len; i++)
            watch_add(&watch, machine->host, thread, g_array_index(awaited, struct pollfd, i));
    }
    return watch;
}

void waits_doze(Machine *machine, uint64_t deadline)
{
    g_auto(Watch) watch = watch_new(machine);
    if (watch.is_blind)
        deadline = MIN(deadline, (uint64_t)g_get_monotonic_time() * 1000 + BLIND_NANOSECONDS);
    host_doze(machine->host, deadline, (struct pollfd *)watch.entries->data, watch.entries->len);
}

/* The first thread above `last` that has something ready, or -1. */
static ThreadId next_ready(const Watch *watch, ThreadId last)
{
    for (guint i = 0; i < watch->entries->len; i++) {
        const struct pollfd *entry = &g_array_index(watch->entries, struct pollfd, i);
        if (g_array_index(watch->threads, ThreadId, i) > last && (entry->revents || entry->fd < 0))
            return g_array_index(watch->threads, ThreadId, i);
    }
    return -1;
}

void waits_retry(Machine *machine, bool idle)
{
    Waits *waits = &process_of(machine)->waits;
    if (!waits->for_host || (!idle && machine_instructions(machine) < waits->next_look))
        return;
    waits->next_look = machine_instructions(machine) + LOOK_INTERVAL;
    g_auto(Watch) watch = watch_new(machine);
    bool is_known =
        poll((struct pollfd *)watch.entries->data, watch.entries->len, 0) >= 0 || errno == EINTR;
    for (guint i = 0; !is_known && i < watch.entries->len; i++) /* there are too many for poll */
        g_array_index(watch.entries, struct pollfd, i).revents = POLLERR;
    for (ThreadId thread = -1;
         (thread = JOURNALED(machine->host, next_ready(&watch, thread))) >= 0 &&
         thread < MAX_PROCESS_THREADS;) {
        Wait *wait = &process_thread(machine, thread)->wait;
        int64_t result =
            wait->kind == WAIT_FOR_HOST ? try_call(machine, thread, wait, (Attempt){0}) : MUST_WAIT;
        if (result != MUST_WAIT)
            waits_finish(machine, thread, result);
    }
    futex_wake_chosen(machine);
}

/* ---- poll and its relatives ---- */

typedef struct {
    uint64_t duration;   /* or NO_DEADLINE */
    GuestAddr remainder; /* see Interruption */
    GuestAddr mask;      /* of the signals to block meanwhile, or 0 */
    uint64_t mask_size;
} PollTerms;

static int64_t poll_with(const ThreadCall *call, PollTerms terms)
{
    Machine *machine = call->machine;
    int64_t result = terms.mask ? signals_swap_mask(call, terms.mask, terms.mask_size) : 0;
    if (result)
        return result;
    uint64_t deadline = terms.duration == NO_DEADLINE
                            ? NO_DEADLINE
                            : host_nanoseconds(machine->host) + terms.duration;
    bool is_last = !terms.duration && !signals_would_interrupt(machine, call->thread);
    result = call_or_park(call, deadline, (Interruption){RESTART_NEVER, terms.remainder}, is_last);
    if (result != NO_RESULT)
        signals_restore_mask(machine, call->thread);
    return result;
}

/* For the calls whose time limit is a struct timespec, or else a null pointer. */
static int64_t poll_until(const ThreadCall *call, GuestAddr time, PollTerms terms)
{
    terms.duration = NO_DEADLINE;
    return (time ? guest_time_read(call->machine->memory, time, &terms.duration) : 0)
               ?: poll_with(call, terms);
}

int64_t sys_ppoll(const ThreadCall *call)
{
    const uint64_t *args = call->args;
    return poll_until(call, args[2], (PollTerms){.remainder = args[2], args[3], args[4]});
}

int64_t sys_pselect(const ThreadCall *call)
{
    const uint64_t *args = call->args;
    uint64_t mask[2] = {0}; /* its address and its size */
    if (args[5] && !memory_read(call->machine->memory, args[5], mask, sizeof mask))
        return -EFAULT;
    return poll_until(call, args[4], (PollTerms){.remainder = args[4], mask[0], mask[1]});
}

int64_t sys_epoll_pwait(const ThreadCall *call)
{
    int milliseconds = int_argument(call->args[3]);
    uint64_t duration =
        milliseconds < 0 ? NO_DEADLINE : (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
    return poll_with(call, (PollTerms){duration, .mask = call->args[4], call->args[5]});
}

int64_t sys_epoll_pwait2(const ThreadCall *call)
{
    return poll_until(call, call->args[3], (PollTerms){.mask = call->args[4], call->args[5]});
}
