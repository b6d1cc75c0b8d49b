/* Locks that park a waiting lane. One that spun would starve a holder in its own warp. */
#pragma once

/* All zeros is a free lock. */
typedef struct {
    unsigned state;
} Lock;

/* The tag is the one that picolibc's <sys/lock.h> declares. */
typedef struct __lock {
    Lock lock;
    unsigned owner; /* global thread id + 1, or 0 */
    unsigned depth;
} RecursiveLock;

/* Marks a static lock. When a host drops a launch that has faulted, rvsimt frees all of these. */
#define STATIC_LOCK __attribute__((section(".sbss.__simt_locks")))

void __simt_lock(Lock *lock);
void __simt_unlock(Lock *lock);
void __simt_lock_recursive(RecursiveLock *lock);
void __simt_unlock_recursive(RecursiveLock *lock);
