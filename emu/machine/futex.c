#include "emu/machine/futex.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "emu/env/calls/numbers.h"
#include "emu/host/heap/heap.h"
#include "emu/machine/machine.h"

enum { WAIT, WAKE, REQUEUE = 3, COMPARE_AND_REQUEUE, WAKE_OP, WAIT_BITSET = 9, WAKE_BITSET };
enum { PRIVATE_FLAG = 128, REALTIME_FLAG = 256 };
enum { ADDRESS, OPERATION, VALUE, TIMEOUT, COUNT2 = TIMEOUT, ADDRESS2, VALUE3 }; /* arguments */

#define ALL_BITS UINT32_MAX

void futexes_clear(Futexes *futexes)
{
    g_queue_clear_full(&futexes->waiting, g_free);
    g_queue_clear_full(&futexes->chosen, g_free);
}

/* ---- Futexes that other processes share ---- */

static bool is_shared(const Machine *machine, const uint64_t *args)
{
    return !(args[OPERATION] & PRIVATE_FLAG) &&
           heap_is_shared_file(host_heap(machine->host), args[ADDRESS]);
}

/* Their wake-ups do not reach rvsimt. A wait may end without one, so it ends soon, and the guest
 * looks at the word again. */
static void shorten_wait(Machine *machine, Waiter *waiter)
{
    enum { POLL_NANOSECONDS = 1000000 };
    uint64_t soon = host_nanoseconds(machine->host) + POLL_NANOSECONDS;
    if (!waiter->deadline || soon < waiter->deadline) {
        waiter->deadline = soon;
        waiter->times_out = false;
    }
}

static void wake_other_processes(const Machine *machine, const uint64_t *args)
{
    if (!host_is_replaying(machine->host))
        syscall(SYS_futex, memory_locate(machine->memory, args[ADDRESS]), WAKE, INT32_MAX);
}

/* ---- Waiting ---- */

/* Returns 0 or a negative error number. */
static int read_time(const Machine *machine, GuestAddr at, uint64_t *nanoseconds)
{
    enum { NANOSECONDS = 1000000000 };
    struct {
        uint64_t seconds, nanoseconds;
    } time;
    if (!memory_read(machine->memory, at, &time, sizeof time))
        return -EFAULT;
    if (time.seconds > INT64_MAX || time.nanoseconds >= NANOSECONDS)
        return -EINVAL;
    *nanoseconds = MIN(time.seconds, UINT32_MAX) * NANOSECONDS + time.nanoseconds;
    return 0;
}

/* Lanes that ask for the same duration in one instruction wake together, and so stay in step. */
static int set_deadline(Machine *machine, Waiter *waiter, GuestAddr at, int clock, bool is_absolute,
                        LaneMask parked)
{
    uint64_t time;
    int failure = read_time(machine, at, &time);
    if (failure)
        return failure;
    const Waiter *last = g_queue_peek_tail(&machine->futexes.waiting);
    waiter->duration = is_absolute ? 0 : time;
    bool same = parked && last && last->warp == waiter->warp && parked & lane_bit(last->lane) &&
                waiter->duration && last->duration == waiter->duration;
    waiter->deadline =
        same ? last->deadline : host_deadline(machine->host, clock, time, is_absolute);
    return 0;
}

static void note_activity(Machine *machine, const Waiter *waiter, ThreadActivity activity)
{
    ThreadId thread = machine_thread_id(machine, waiter->warp, waiter->lane);
    if (machine->process)
        host_note_thread(machine->host, machine->process->threads[thread].id, activity);
}

static int64_t park(Machine *machine, const Waiter *waiter, LaneMask *parked)
{
    note_activity(machine, waiter, ACTIVITY_WAITING);
    g_queue_push_tail(&machine->futexes.waiting, g_memdup2(waiter, sizeof *waiter));
    *parked |= lane_bit(waiter->lane);
    return 0;
}

/* Returns 0 if the word has that value, else a negative error number. */
static int compare_word(const Machine *machine, GuestAddr address, uint32_t expected)
{
    uint32_t value;
    if (!memory_read(machine->memory, address, &value, sizeof value))
        return -EFAULT;
    return value == expected ? 0 : -EAGAIN;
}

static int64_t wait(Machine *machine, Waiter *waiter, const uint64_t *args, bool is_absolute,
                    LaneMask *parked)
{
    int clock = args[OPERATION] & REALTIME_FLAG ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    int failure = args[TIMEOUT]
                      ? set_deadline(machine, waiter, args[TIMEOUT], clock, is_absolute, *parked)
                      : 0;
    waiter->times_out = true;
    if (is_shared(machine, args))
        shorten_wait(machine, waiter);
    return failure ?: compare_word(machine, waiter->address, (uint32_t)args[VALUE])
                          ?: park(machine, waiter, parked);
}

static int check_sleep_clock(const Machine *machine, int clock)
{
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_MONOTONIC:
    case CLOCK_BOOTTIME:
    case CLOCK_TAI:
        return 0;
    case CLOCK_THREAD_CPUTIME_ID:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_MONOTONIC_COARSE:
        return -EOPNOTSUPP;
    default:
        return clock > CLOCK_BOOTTIME_ALARM
                   ? -EINVAL
                   : (int)host_refuse(machine->host, EOPNOTSUPP,
                                      "clock_nanosleep on a CPU-time or alarm clock");
    }
}

int64_t futex_sleep(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                    LaneMask *parked)
{
    Waiter waiter = {.warp = warp, .lane = lane};
    const uint64_t *args = call->args;
    int clock = (int)args[0];
    int failure = call->number == LINUX_CLOCK_NANOSLEEP
                      ? check_sleep_clock(machine, clock)
                            ?: set_deadline(machine, &waiter, args[2], clock,
                                            args[1] & TIMER_ABSTIME, *parked)
                      : set_deadline(machine, &waiter, args[0], CLOCK_MONOTONIC, false, *parked);
    return failure ?: park(machine, &waiter, parked);
}

/* ---- Waking ---- */

/* Moves up to `most` of an address's waiters to another queue, and returns how many. */
static int32_t move_waiters(Futexes *futexes, GuestAddr address, uint32_t bits, int32_t most,
                            GQueue *to)
{
    int32_t count = 0;
    for (GList *link = futexes->waiting.head, *next; link && count < most; link = next) {
        const Waiter *waiter = link->data;
        next = link->next;
        if (waiter->address == address && waiter->bits & bits) {
            g_queue_unlink(&futexes->waiting, link);
            g_queue_push_tail_link(to, link);
            count++;
        }
    }
    return count;
}

/* Linux wakes one even when it is asked for none. */
static int32_t choose(Futexes *futexes, GuestAddr address, uint32_t bits, uint64_t most)
{
    return move_waiters(futexes, address, bits, MAX((int32_t)most, 1), &futexes->chosen);
}

void futex_choose_one(Futexes *futexes, GuestAddr address)
{
    choose(futexes, address, ALL_BITS, 1);
}

static int64_t requeue(Futexes *futexes, const uint64_t *args)
{
    int32_t to_wake = (int32_t)args[VALUE], to_move = (int32_t)args[COUNT2];
    if (to_wake < 0 || to_move < 0)
        return -EINVAL;
    GQueue moved = G_QUEUE_INIT;
    int64_t count = move_waiters(futexes, args[ADDRESS], ALL_BITS, to_wake, &futexes->chosen);
    count += move_waiters(futexes, args[ADDRESS], ALL_BITS, to_move, &moved);
    for (GList *link; (link = g_queue_pop_head_link(&moved));) {
        ((Waiter *)link->data)->address = args[ADDRESS2];
        g_queue_push_tail_link(&futexes->waiting, link);
    }
    return count;
}

static int32_t signed_field(uint32_t bits, unsigned shift)
{
    return (int32_t)(bits << (20 - shift)) >> 20;
}

/* Changes the second word, and wakes its waiters too if its old value passes a test. */
static int64_t wake_with_operation(Machine *machine, const uint64_t *args)
{
    uint32_t code = (uint32_t)args[VALUE3], old;
    unsigned operation = code >> 28 & 7, comparison = code >> 24 & 15;
    uint32_t operand = (uint32_t)signed_field(code, 12);
    if (code >> 31)
        operand = 1u << (operand & 31);
    if (!memory_read(machine->memory, args[ADDRESS2], &old, sizeof old))
        return -EFAULT;
    int32_t a = (int32_t)old, b = signed_field(code, 0);
    const uint32_t results[] = {operand, old + operand, old | operand, old & ~operand,
                                old ^ operand};
    const bool tests[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
    if (operation >= G_N_ELEMENTS(results) || comparison >= G_N_ELEMENTS(tests))
        return -ENOSYS;
    if (!memory_write(machine->memory, args[ADDRESS2], &results[operation], sizeof old))
        return -EFAULT;
    Futexes *futexes = &machine->futexes;
    int64_t count = choose(futexes, args[ADDRESS], ALL_BITS, args[VALUE]);
    return count +
           (tests[comparison] ? choose(futexes, args[ADDRESS2], ALL_BITS, args[COUNT2]) : 0);
}

int64_t futex_call(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                   LaneMask *parked)
{
    const uint64_t *args = call->args;
    uint32_t operation = (uint32_t)args[OPERATION] & ~(PRIVATE_FLAG | REALTIME_FLAG);
    bool has_bits = operation == WAIT_BITSET || operation == WAKE_BITSET;
    bool has_two_words = operation >= REQUEUE && operation <= WAKE_OP;
    uint32_t bits = has_bits ? (uint32_t)args[VALUE3] : ALL_BITS;
    if (args[OPERATION] & REALTIME_FLAG &&
        (operation == WAKE || operation == WAKE_BITSET || has_two_words))
        return -ENOSYS;
    if (!bits || (args[ADDRESS] | (has_two_words ? args[ADDRESS2] : 0)) % sizeof(uint32_t))
        return -EINVAL;
    switch (operation) {
    case WAIT:
    case WAIT_BITSET:
        return wait(machine,
                    &(Waiter){.warp = warp, .lane = lane, .address = args[ADDRESS], .bits = bits},
                    args, has_bits, parked);
    case WAKE:
    case WAKE_BITSET:
        if (is_shared(machine, args))
            wake_other_processes(machine, args);
        return choose(&machine->futexes, args[ADDRESS], bits, args[VALUE]);
    case REQUEUE:
        return requeue(&machine->futexes, args);
    case COMPARE_AND_REQUEUE:
        return compare_word(machine, args[ADDRESS], (uint32_t)args[VALUE3])
                   ?: requeue(&machine->futexes, args);
    case WAKE_OP:
        return wake_with_operation(machine, args);
    default:
        return host_refuse(machine->host, ENOSYS, "futex operation %u", operation);
    }
}

void futex_wake_chosen(Machine *machine)
{
    for (Waiter *waiter; (waiter = g_queue_pop_head(&machine->futexes.chosen)); g_free(waiter)) {
        machine->target->wake(waiter->warp->cpu, lane_bit(waiter->lane));
        note_activity(machine, waiter, ACTIVITY_RUNNING);
        machine->scheduler.round_ran = true;
        if (machine->process && !machine_is_main(machine, waiter->warp))
            rendezvous_begin(waiter->warp);
    }
}

/* ---- Time limits ---- */

uint64_t futex_next_deadline(const Futexes *futexes)
{
    uint64_t earliest = 0;
    for (const GList *link = futexes->waiting.head; link; link = link->next)
        earliest = MIN(earliest - 1, ((const Waiter *)link->data)->deadline - 1) + 1;
    return earliest;
}

LaneMask futex_sleeping_lanes(const Futexes *futexes, const Warp *warp)
{
    LaneMask lanes = 0;
    for (const GList *link = futexes->waiting.head; link; link = link->next) {
        const Waiter *waiter = link->data;
        lanes |= waiter->warp == warp && !waiter->bits ? lane_bit(waiter->lane) : 0;
    }
    return lanes;
}

void futex_expire(Machine *machine, bool idle)
{
    Futexes *futexes = &machine->futexes;
    uint64_t deadline = futex_next_deadline(futexes);
    if (!deadline)
        return;
    if (idle)
        host_doze(machine->host, deadline);
    uint64_t now = host_nanoseconds(machine->host);
    for (GList *link = futexes->waiting.head, *next; link; link = next) {
        const Waiter *waiter = link->data;
        next = link->next;
        if (!waiter->deadline || waiter->deadline > now)
            continue;
        machine->target->write_syscall_result(waiter->warp->cpu, waiter->lane,
                                              waiter->times_out ? -ETIMEDOUT : 0);
        g_queue_unlink(&futexes->waiting, link);
        g_queue_push_tail_link(&futexes->chosen, link);
    }
    futex_wake_chosen(machine);
}

LaneMask futex_waiting_with(const Futexes *futexes, const Warp *warp, unsigned lane,
                            GuestAddr *address)
{
    GuestAddr addresses[MAX_LANES];
    LaneMask waiting = 0, same = 0;
    for (const GList *link = futexes->waiting.head; link; link = link->next) {
        const Waiter *waiter = link->data;
        if (waiter->warp == warp) {
            waiting |= lane_bit(waiter->lane);
            addresses[waiter->lane] = waiter->address;
        }
    }
    if (!(waiting & lane_bit(lane)))
        return 0;
    *address = addresses[lane];
    FOR_EACH_LANE (other, waiting)
        same |= addresses[other] == *address ? lane_bit(other) : 0;
    return same;
}
