/* Priority-inheritance futexes. Threads have no priorities here, so what remains is a mutex whose
 * word holds its owner's id, and which the kernel hands from one owner to the next. See futex(2).
 */
#include <linux/futex.h>

#include "emu/env/calls/calls.h"
#include "emu/env/linux/process.h"

enum { ADDRESS, OPERATION, TIMEOUT = 3 }; /* arguments */

static bool store_word(Machine *machine, GuestAddr address, uint32_t word)
{
    return memory_write(machine->memory, address, &word, sizeof word);
}

bool owned_futex_hand_over(Machine *machine, GuestAddr address, uint32_t marks)
{
    const Waiter *heir = futex_first_waiter(&machine->futexes, address);
    if (!heir)
        return store_word(machine, address, marks);
    pid_t id = process_thread(machine, machine_thread_id(machine, heir->warp, heir->lane))->id;
    futex_choose_lane(&machine->futexes, heir->warp, heir->lane);
    return store_word(machine, address, (uint32_t)id | FUTEX_WAITERS | marks);
}

static int64_t lock(const ThreadCall *call, unsigned operation, uint32_t word)
{
    Machine *machine = call->machine;
    const uint64_t *args = call->args;
    pid_t owner = (pid_t)(word & FUTEX_TID_MASK), caller = process_caller(call)->id;
    if (!owner)
        return store_word(machine, args[ADDRESS], word | (uint32_t)caller) ? 0 : -EFAULT;
    if (owner == caller)
        return -EDEADLK;
    if (!process_find_thread(process_of(machine), owner))
        return -ESRCH;
    if (operation == FUTEX_TRYLOCK_PI)
        return -EAGAIN;

    Waiter waiter = {.address = args[ADDRESS],
                     .bits = FUTEX_ALL_BITS,
                     .deadline = NO_DEADLINE,
                     .times_out = true};
    bool is_realtime = operation == FUTEX_LOCK_PI || args[OPERATION] & FUTEX_CLOCK_REALTIME;
    int failure = args[TIMEOUT]
                      ? waiter_set_deadline(call, &waiter, args[TIMEOUT],
                                            is_realtime ? CLOCK_REALTIME : CLOCK_MONOTONIC, true)
                      : 0;
    if (failure || !store_word(machine, args[ADDRESS], word | FUTEX_WAITERS))
        return failure ?: -EFAULT;
    return park_caller(call, waiter, (Interruption){.restart = RESTART_ALWAYS});
}

int64_t owned_futex_call(const ThreadCall *call, unsigned operation)
{
    Machine *machine = call->machine;
    uint32_t word;
    if (operation != FUTEX_LOCK_PI && operation != FUTEX_LOCK_PI2 &&
        operation != FUTEX_TRYLOCK_PI && operation != FUTEX_UNLOCK_PI)
        return host_refuse(machine->host, ENOSYS, "futex operation %u", operation);
    if (!memory_read(machine->memory, call->args[ADDRESS], &word, sizeof word))
        return -EFAULT;
    if (operation != FUTEX_UNLOCK_PI)
        return lock(call, operation, word);
    if ((pid_t)(word & FUTEX_TID_MASK) != process_caller(call)->id)
        return -EPERM;
    return owned_futex_hand_over(machine, call->args[ADDRESS], 0) ? 0 : -EFAULT;
}
