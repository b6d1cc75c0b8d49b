#include "lock.h"
#include "runtime.h"
#include "syscall.h"

#include <simt.h>
#include <sys/lock.h>

enum { FUTEX_WAIT = 0, FUTEX_WAKE = 1 };
enum { HELD = 1, CONTENDED = 2 };

void __simt_lock(Lock *lock)
{
    if (!(__atomic_fetch_or(&lock->state, HELD, __ATOMIC_ACQUIRE) & HELD))
        return;
    /* Whoever gets the lock here cannot tell whether others still wait, so it says they do. */
    while (__atomic_exchange_n(&lock->state, HELD | CONTENDED, __ATOMIC_ACQUIRE) & HELD)
        SYSCALL(FUTEX, &lock->state, FUTEX_WAIT, HELD | CONTENDED);
}

void __simt_unlock(Lock *lock)
{
    if (__atomic_exchange_n(&lock->state, 0, __ATOMIC_RELEASE) & CONTENDED)
        SYSCALL(FUTEX, &lock->state, FUTEX_WAKE, 1);
}

void __simt_lock_recursive(RecursiveLock *lock)
{
    unsigned self = simt_global_id() + 1;

    if (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED) != self) {
        __simt_lock(&lock->lock);
        __atomic_store_n(&lock->owner, self, __ATOMIC_RELAXED);
    }
    lock->depth++;
}

void __simt_unlock_recursive(RecursiveLock *lock)
{
    if (--lock->depth == 0) {
        __atomic_store_n(&lock->owner, 0, __ATOMIC_RELAXED);
        __simt_unlock(&lock->lock);
    }
}

/* With streams and the heap in this runtime's hands, picolibc has one lock left. It guards the
 * environment, the time zone and arc4random. */
REPLACEABLE struct __lock __lock___libc_recursive_mutex STATIC_LOCK;

REPLACEABLE void __retarget_lock_acquire_recursive(_LOCK_T lock)
{
    __simt_lock_recursive(lock);
}

REPLACEABLE void __retarget_lock_release_recursive(_LOCK_T lock)
{
    __simt_unlock_recursive(lock);
}
