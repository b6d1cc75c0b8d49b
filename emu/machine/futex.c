#include "emu/machine/futex.h"

#include <errno.h>

#include "emu/machine/machine.h"

void futexes_clear(Futexes *futexes)
{
    g_queue_clear_full(&futexes->waiting, g_free);
    g_queue_clear_full(&futexes->chosen, g_free);
    g_queue_clear_full(&futexes->spare, g_free);
    futexes->deadline_count = 0;
}

void futexes_archive(Machine *machine, Archive *archive)
{
    Futexes *futexes = &machine->futexes;
    ARCHIVE(archive, futexes->deadline_count);
    ARCHIVE(archive, futexes->earliest);
    guint count = archive_count(archive, futexes->waiting.length);
    while (futexes->waiting.length > count)
        g_free(g_queue_pop_tail(&futexes->waiting));
    while (futexes->waiting.length < count)
        g_queue_push_tail(&futexes->waiting, g_new0(Waiter, 1));
    for (const GList *link = futexes->waiting.head; link; link = link->next) {
        Waiter *waiter = link->data;
        ARCHIVE(archive, *waiter);
        waiter->warp = residency_archive_warp(machine, archive, waiter->warp);
    }
}

void futex_enqueue(Futexes *futexes, const Waiter *waiter)
{
    if (!futexes->spare.length)
        g_queue_push_tail(&futexes->spare, g_new(Waiter, 1));
    GList *link = g_queue_pop_tail_link(&futexes->spare);
    *(Waiter *)link->data = *waiter;
    g_queue_push_tail_link(&futexes->waiting, link);
    if (waiter->deadline == NO_DEADLINE)
        return;
    if (futexes->deadline_count++ == 0 || waiter->deadline < futexes->earliest)
        futexes->earliest = waiter->deadline;
}

/* ---- Waking ---- */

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

int32_t futex_choose(Futexes *futexes, GuestAddr address, uint32_t bits, int32_t most)
{
    return move_waiters(futexes, address, bits, most, &futexes->chosen);
}

int32_t futex_requeue(Futexes *futexes, GuestAddr from, GuestAddr to, int32_t most)
{
    GQueue moved = G_QUEUE_INIT;
    int32_t count = move_waiters(futexes, from, FUTEX_ALL_BITS, most, &moved);
    for (GList *link; (link = g_queue_pop_head_link(&moved));) {
        ((Waiter *)link->data)->address = to;
        g_queue_push_tail_link(&futexes->waiting, link);
    }
    return count;
}

void futex_choose_lane(Futexes *futexes, const Warp *warp, unsigned lane)
{
    for (GList *link = futexes->waiting.head; link; link = link->next) {
        const Waiter *waiter = link->data;
        if (waiter->warp == warp && waiter->lane == lane) {
            g_queue_unlink(&futexes->waiting, link);
            g_queue_push_tail_link(&futexes->chosen, link);
            return;
        }
    }
}

void futex_wake_chosen(Machine *machine)
{
    const EnvironmentOps *ops = machine->environment.ops;
    Futexes *futexes = &machine->futexes;
    while (futexes->chosen.length) {
        GList *link = g_queue_pop_head_link(&futexes->chosen);
        const Waiter *waiter = link->data;
        g_queue_push_tail_link(&futexes->spare, link);
        futexes->deadline_count -= waiter->deadline != NO_DEADLINE;
        scheduler_wake(machine, waiter->warp, lane_bit(waiter->lane));
        if (ops->woken)
            ops->woken(machine, waiter->warp, waiter->lane);
        FOR_EACH_OBSERVER (observer, machine, lane_woken)
            observer->lane_woken(observer->context, waiter->warp, waiter->lane);
    }
}

static void choose_expired(Machine *machine, uint64_t now)
{
    Futexes *futexes = &machine->futexes;
    futexes->earliest = NO_DEADLINE;
    for (GList *link = futexes->waiting.head, *next; link; link = next) {
        const Waiter *waiter = link->data;
        next = link->next;
        if (waiter->deadline > now) {
            futexes->earliest = MIN(futexes->earliest, waiter->deadline);
            continue;
        }
        if (waiter->times_out)
            machine->target->write_syscall_result(waiter->warp->cpu, waiter->lane, -ETIMEDOUT);
        g_queue_unlink(&futexes->waiting, link);
        g_queue_push_tail_link(&futexes->chosen, link);
    }
}

void futex_expire(Machine *machine)
{
    uint64_t now = host_nanoseconds(machine->host);
    if (now < machine->futexes.earliest)
        return;
    choose_expired(machine, now);
    futex_wake_chosen(machine);
}

/* ---- Questions ---- */

const Waiter *futex_first_waiter(const Futexes *futexes, GuestAddr address)
{
    for (const GList *link = futexes->waiting.head; link; link = link->next) {
        const Waiter *waiter = link->data;
        if (waiter->address == address && waiter->bits)
            return waiter;
    }
    return NULL;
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
