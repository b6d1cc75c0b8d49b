/* Robust mutexes: the C library links those that a thread holds into a list, which the kernel walks
 * when the thread dies. See the kernel's robust-futex-ABI document. */
#include "emu/env/linux/process.h"

#define OWNER_MASK 0x3fffffffu
#define OWNER_DIED 0x40000000u
#define HAS_WAITERS 0x80000000u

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

static void release(Machine *machine, GuestAddr address, int32_t owner, bool is_pending)
{
    uint32_t word;
    if (address % sizeof word || !memory_read(machine->memory, address, &word, sizeof word))
        return;
    /* The thread may have died between unlocking and waking. */
    if (is_pending && !(word & OWNER_MASK))
        futex_choose(&machine->futexes, address, FUTEX_ALL_BITS, 1);
    if ((word & OWNER_MASK) != (uint32_t)owner)
        return;
    uint32_t marked = (word & HAS_WAITERS) | OWNER_DIED;
    if (memory_write(machine->memory, address, &marked, sizeof marked) && word & HAS_WAITERS)
        futex_choose(&machine->futexes, address, FUTEX_ALL_BITS, 1);
}

void robust_list_release(Machine *machine, const LinuxThread *thread)
{
    ListHead head;
    if (!thread->robust_list ||
        !memory_read(machine->memory, thread->robust_list, &head, sizeof head))
        return;
    GuestAddr entry = entry_at(head.first), pending = entry_at(head.pending), next;
    for (unsigned count = 0; entry != thread->robust_list && count < MAX_ENTRIES; count++) {
        bool has_next = memory_read(machine->memory, entry, &next, sizeof next);
        if (entry != pending)
            release(machine, entry + (uint64_t)head.word_offset, thread->id, false);
        if (!has_next)
            return;
        entry = entry_at(next);
    }
    if (pending)
        release(machine, pending + (uint64_t)head.word_offset, thread->id, true);
}
