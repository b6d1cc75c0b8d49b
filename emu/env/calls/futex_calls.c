/* The calls that park a thread: futex, and the sleeps. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "emu/base/abi.h"
#include "emu/env/calls/calls.h"
#include "emu/machine/machine.h"

enum { WAIT, WAKE, REQUEUE = 3, COMPARE_AND_REQUEUE, WAKE_OP, WAIT_BITSET = 9, WAKE_BITSET };
enum { PRIVATE_FLAG = 128, REALTIME_FLAG = 256 };
enum { ADDRESS, OPERATION, VALUE, TIMEOUT, COUNT2 = TIMEOUT, ADDRESS2, VALUE3 }; /* arguments */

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
    if (soon < waiter->deadline) {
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

/* Lanes that ask for the same duration in one instruction wake together, and so stay in step. */
int waiter_set_deadline(const ThreadCall *call, Waiter *waiter, GuestAddr at, int clock,
                        bool is_absolute)
{
    CallOutcome *outcome = call->outcome;
    uint64_t time;
    int failure = guest_time_read(call->machine->memory, at, &time);
    if (failure)
        return failure;
    if (is_absolute || !time || time != outcome->duration)
        outcome->deadline = host_deadline(call->machine->host, clock, time, is_absolute);
    outcome->duration = is_absolute ? 0 : time;
    waiter->deadline = outcome->deadline;
    return 0;
}

int64_t park_caller(const ThreadCall *call, Waiter waiter, Interruption interruption)
{
    if (call->personality)
        call->personality->thread_parks(call, waiter.deadline, interruption);
    waiter.warp = call->warp;
    waiter.lane = call->lane;
    futex_enqueue(&call->machine->futexes, &waiter);
    call->outcome->fates.parked |= lane_bit(call->lane);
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

static int64_t wait(const ThreadCall *call, uint32_t bits, bool is_absolute)
{
    const uint64_t *args = call->args;
    Waiter waiter = {
        .address = args[ADDRESS], .bits = bits, .deadline = NO_DEADLINE, .times_out = true};
    int clock = args[OPERATION] & REALTIME_FLAG ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    int failure =
        args[TIMEOUT] ? waiter_set_deadline(call, &waiter, args[TIMEOUT], clock, is_absolute) : 0;
    if (failure)
        return failure;
    if (is_shared(call->machine, args))
        shorten_wait(call->machine, &waiter);
    Interruption interruption = {.restart = args[TIMEOUT] ? RESTART_NEVER : RESTART_IF_ASKED};
    return compare_word(call->machine, waiter.address, (uint32_t)args[VALUE])
               ?: park_caller(call, waiter, interruption);
}

/* ---- Sleeping ---- */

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

/* `times` are the addresses of the time that is asked for, and of what is left of it. */
static int64_t sleep_until(const ThreadCall *call, const GuestAddr times[2], int clock,
                           bool is_absolute)
{
    Waiter waiter = {0};
    Interruption interruption = {RESTART_NEVER, .remainder = is_absolute ? 0 : times[1]};
    return waiter_set_deadline(call, &waiter, times[0], clock, is_absolute)
               ?: park_caller(call, waiter, interruption);
}

/* If nobody else could run meanwhile, the host sleeps for the thread. */
int64_t sys_sleep(const ThreadCall *call)
{
    if (!syscall_is_from_lone_main(call))
        return sleep_until(call, call->args, CLOCK_MONOTONIC, false);
    return host_syscall(call->machine->host, call->thread,
                        &(Syscall){RVSIMT_SYS_NANOSLEEP, {call->args[0], call->args[1]}});
}

int64_t sys_clock_nanosleep(const ThreadCall *call)
{
    int clock = int_argument(call->args[0]);
    return check_sleep_clock(call->machine, clock)
               ?: sleep_until(call, call->args + 2, clock, call->args[1] & TIMER_ABSTIME);
}

/* ---- Waking ---- */

/* Linux wakes one even when it is asked for none. */
static int32_t choose(Futexes *futexes, GuestAddr address, uint32_t bits, uint64_t most)
{
    return futex_choose(futexes, address, bits, MAX((int32_t)most, 1));
}

static int64_t requeue(Futexes *futexes, const uint64_t *args)
{
    int32_t to_wake = (int32_t)args[VALUE], to_move = (int32_t)args[COUNT2];
    if (to_wake < 0 || to_move < 0)
        return -EINVAL;
    int64_t woken = futex_choose(futexes, args[ADDRESS], FUTEX_ALL_BITS, to_wake);
    return woken + futex_requeue(futexes, args[ADDRESS], args[ADDRESS2], to_move);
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
    int64_t count = choose(futexes, args[ADDRESS], FUTEX_ALL_BITS, args[VALUE]);
    return count +
           (tests[comparison] ? choose(futexes, args[ADDRESS2], FUTEX_ALL_BITS, args[COUNT2]) : 0);
}

int64_t sys_futex(const ThreadCall *call)
{
    Machine *machine = call->machine;
    const uint64_t *args = call->args;
    uint32_t operation = (uint32_t)args[OPERATION] & ~(PRIVATE_FLAG | REALTIME_FLAG);
    bool has_bits = operation == WAIT_BITSET || operation == WAKE_BITSET;
    bool has_two_words = operation >= REQUEUE && operation <= WAKE_OP;
    uint32_t bits = has_bits ? (uint32_t)args[VALUE3] : FUTEX_ALL_BITS;
    if (args[OPERATION] & REALTIME_FLAG &&
        (operation == WAKE || operation == WAKE_BITSET || has_two_words))
        return -ENOSYS;
    if (!bits || (args[ADDRESS] | (has_two_words ? args[ADDRESS2] : 0)) % sizeof(uint32_t))
        return -EINVAL;
    switch (operation) {
    case WAIT:
    case WAIT_BITSET:
        return wait(call, bits, has_bits);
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
        return call->personality
                   ? call->personality->other_futex(call, operation)
                   : host_refuse(machine->host, ENOSYS, "futex operation %u", operation);
    }
}
