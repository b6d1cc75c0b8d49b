#include "emu/futex.h"

#include <errno.h>
#include <time.h>

#include "emu/linux/numbers.h"
#include "emu/machine.h"

enum { WAIT, WAKE, REQUEUE = 3, COMPARE_AND_REQUEUE, WAIT_BITSET = 9, WAKE_BITSET };
enum { PRIVATE_FLAG = 128, REALTIME_FLAG = 256 };

void futexes_clear(Futexes *futexes)
{
    g_queue_clear_full(&futexes->waiting, g_free);
    g_queue_clear_full(&futexes->chosen, g_free);
}

/* Returns 0 or a negative error number. */
static int read_deadline(Machine *machine, GuestAddr at, int clock, bool is_absolute,
                         uint64_t *deadline)
{
    enum { NANOSECONDS = 1000000000 };
    struct {
        uint64_t seconds, nanoseconds;
    } time;
    if (!memory_read(machine->memory, at, &time, sizeof time))
        return -EFAULT;
    if (time.seconds > INT64_MAX || time.nanoseconds >= NANOSECONDS)
        return -EINVAL;
    *deadline =
        host_deadline(machine->host, clock,
                      MIN(time.seconds, UINT32_MAX) * NANOSECONDS + time.nanoseconds, is_absolute);
    return 0;
}

static int64_t park(Machine *machine, Waiter waiter, LaneMask *parked)
{
    g_queue_push_tail(&machine->futexes.waiting, g_memdup2(&waiter, sizeof waiter));
    *parked |= lane_bit(waiter.lane);
    return 0;
}

int64_t futex_choose(Futexes *futexes, GuestAddr address, int32_t most)
{
    int32_t count = 0;
    for (GList *link = futexes->waiting.head, *next; link && count < most; link = next) {
        next = link->next;
        if (((const Waiter *)link->data)->address == address) {
            g_queue_unlink(&futexes->waiting, link);
            g_queue_push_tail_link(&futexes->chosen, link);
            count++;
        }
    }
    return count;
}

int64_t futex_call(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                   LaneMask *parked)
{
    Waiter waiter = {warp, lane, call->args[0], 0};
    uint32_t flags = (uint32_t)call->args[1], operation = flags & ~(PRIVATE_FLAG | REALTIME_FLAG),
             value;
    if (waiter.address % sizeof value || !waiter.address)
        return waiter.address ? -EINVAL : -EFAULT;
    /* Any waiter must be ready to wake for nothing, so waking serves for requeueing too. */
    if (operation == WAKE || operation == WAKE_BITSET || operation == REQUEUE ||
        operation == COMPARE_AND_REQUEUE)
        return futex_choose(&machine->futexes, waiter.address,
                            operation == WAKE ? (int32_t)call->args[2] : INT32_MAX);
    if (operation != WAIT && operation != WAIT_BITSET)
        return -ENOSYS;
    if (!memory_read(machine->memory, waiter.address, &value, sizeof value))
        return -EFAULT;
    if (value != (uint32_t)call->args[2])
        return -EAGAIN;
    int failure = call->args[3]
                      ? read_deadline(machine, call->args[3],
                                      flags & REALTIME_FLAG ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                                      operation == WAIT_BITSET, &waiter.deadline)
                      : 0;
    return failure ?: park(machine, waiter, parked);
}

int64_t futex_sleep(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                    LaneMask *parked)
{
    Waiter waiter = {warp, lane, 0, 0};
    const uint64_t *args = call->args;
    int failure = call->number == LINUX_CLOCK_NANOSLEEP
                      ? read_deadline(machine, args[2], (int)args[0], args[1] & TIMER_ABSTIME,
                                      &waiter.deadline)
                      : read_deadline(machine, args[0], CLOCK_MONOTONIC, false, &waiter.deadline);
    return failure ?: park(machine, waiter, parked);
}

void futex_wake_chosen(Machine *machine)
{
    for (Waiter *waiter; (waiter = g_queue_pop_head(&machine->futexes.chosen)); g_free(waiter)) {
        machine->target->wake(waiter->warp->cpu, lane_bit(waiter->lane));
        machine->scheduler.round_ran = true;
        if (machine->process && !machine_is_main(machine, waiter->warp))
            gathering_begin(waiter->warp);
    }
}

uint64_t futex_next_deadline(const Futexes *futexes)
{
    uint64_t earliest = 0;
    for (const GList *link = futexes->waiting.head; link; link = link->next)
        earliest = MIN(earliest - 1, ((const Waiter *)link->data)->deadline - 1) + 1;
    return earliest;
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
                                              waiter->address ? -ETIMEDOUT : 0);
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
