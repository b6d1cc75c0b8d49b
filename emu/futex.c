#include "emu/futex.h"

#include <errno.h>

#include "emu/machine.h"

enum { FUTEX_WAIT = 0, FUTEX_WAKE = 1, FUTEX_PRIVATE_FLAG = 128 };

void futexes_clear(Futexes *futexes)
{
    g_queue_clear_full(&futexes->waiting, g_free);
    g_queue_clear_full(&futexes->chosen, g_free);
}

static int64_t wait_on(Machine *machine, Waiter waiter, uint32_t expected)
{
    uint32_t value;
    if (!memory_read(machine->memory, waiter.address, &value, sizeof value))
        return -EFAULT;
    if (value != expected)
        return -EAGAIN;
    g_queue_push_tail(&machine->futexes.waiting, g_memdup2(&waiter, sizeof waiter));
    return 0;
}

static int64_t choose(Futexes *futexes, GuestAddr address, int32_t most)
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
    GuestAddr address = call->args[0];
    uint32_t operation = (uint32_t)call->args[1] & ~FUTEX_PRIVATE_FLAG;
    if (address % sizeof(uint32_t))
        return -EINVAL;
    if (operation == FUTEX_WAKE)
        return choose(&machine->futexes, address, (int32_t)call->args[2]);
    if (operation != FUTEX_WAIT || call->args[3])
        return -ENOSYS;
    int64_t result = wait_on(machine, (Waiter){warp, lane, address}, (uint32_t)call->args[2]);
    if (result == 0)
        *parked |= lane_bit(lane);
    return result;
}

void futex_wake_chosen(Machine *machine)
{
    for (Waiter *waiter; (waiter = g_queue_pop_head(&machine->futexes.chosen)); g_free(waiter))
        machine->target->wake(waiter->warp->cpu, lane_bit(waiter->lane));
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
