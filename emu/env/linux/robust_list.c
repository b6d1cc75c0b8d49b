/* Robust mutexes: the C library links those that a thread holds into a list, which the kernel walks
 * when the thread dies. See the kernel's robust-futex-ABI document. */
#include <linux/futex.h>

#include "emu/env/linux/process.h"

enum { MAX_ENTRIES = 2048 }; /* Linux's bound, against a list that loops */

typedef struct {
    GuestAddr first;
    int64_t word_offset; /* from an entry to its mutex's futex word */
    GuestAddr pending;   /* an entry that was being added or removed */
} ListHead;

/* A link's lowest bit marks a mutex with priority inheritance. */
static GuestAddr entry_at(GuestAddr link)
{
    return link & ~(GuestAddr)1;
}

static void release(Machine *machine, const ListHead *head, GuestAddr link, int32_t owner)
{
    GuestAddr address = entry_at(link) + (uint64_t)head->word_offset;
    bool is_pending = link == head->pending, inherits_priority = link != entry_at(link);
    uint32_t word;
    if (address % sizeof word || !memory_read(machine->memory, address, &word, sizeof word))
        return;
    /* The thread may have died between unlocking and waking. */
    if (is_pending && !inherits_priority && !(word & FUTEX_TID_MASK))
        futex_choose(&machine->futexes, address, FUTEX_ALL_BITS, 1);
    if ((word & FUTEX_TID_MASK) != (uint32_t)owner)
        return;
    if (inherits_priority) {
        owned_futex_hand_over(machine, address, FUTEX_OWNER_DIED);
        return;
    }
    uint32_t marked = (word & FUTEX_WAITERS) | FUTEX_OWNER_DIED;
    if (memory_write(machine->memory, address, &marked, sizeof marked) && word & FUTEX_WAITERS)
        futex_choose(&machine->futexes, address, FUTEX_ALL_BITS, 1);
}

void robust_list_release(Machine *machine, const LinuxThread *thread)
{
    ListHead head;
    if (!thread->robust_list ||
        !memory_read(machine->memory, thread->robust_list, &head, sizeof head))
        return;
    GuestAddr link = head.first, next;
    for (unsigned count = 0; entry_at(link) != thread->robust_list && count < MAX_ENTRIES;
         count++) {
        bool has_next = memory_read(machine->memory, entry_at(link), &next, sizeof next);
        if (entry_at(link) != entry_at(head.pending))
            release(machine, &head, link, thread->id);
        if (!has_next)
            return;
        link = next;
    }
    if (entry_at(head.pending))
        release(machine, &head, head.pending, thread->id);
}
