/* Threads that are parked in a system call.
 *
 * A call that would block in the host is only tried. If it has to wait, its thread is parked, and
 * it is tried again between turns, once poll says that it may succeed. A signal can end any wait.
 */
#pragma once

#include "emu/env/syscalls.h"
#include "emu/machine/machine.h"

typedef enum {
    WAIT_NONE,
    WAIT_FOR_THREADS, /* or for a time */
    WAIT_FOR_HOST,
    WAIT_FOR_SIGNAL,
} WaitKind;

typedef struct {
    WaitKind kind;
    Syscall call;
    uint64_t deadline;
    Interruption interruption;
    uint64_t done;      /* see Attempt */
    SignalSet accepted; /* by sigtimedwait, in place of their handlers */
} Wait;

typedef struct {
    unsigned for_host, for_signal; /* how many threads wait so */
    uint64_t next_look;            /* at the host's descriptors, by machine_instructions */
    /* From a thread's number to its Attempt.awaited. This only saves tries, so no snapshot has it.
     */
    GHashTable *awaited;
    GArray *scratch;
} Waits;

void waits_init(Waits *waits);
void waits_clear(Waits *waits);
void waits_archive(Waits *waits, Archive *archive);

/* See Personality. */
int64_t waits_call_host(const ThreadCall *call);
void waits_thread_parks(const ThreadCall *call, uint64_t deadline, Interruption interruption);

/* Parks the caller until a signal or the deadline. */
void waits_park_for_signal(const ThreadCall *call, uint64_t deadline, SignalSet accepted);

/* The thread has been woken by another, or by its deadline. */
void waits_woken(Machine *machine, ThreadId thread);

/* These two end a thread's wait, and choose it for futex_wake_chosen. The second is for a handler
 * that is about to run, and returns whether the call is to be made again after it. */
void waits_finish(Machine *machine, ThreadId thread, int64_t result);
bool waits_interrupt(Machine *machine, ThreadId thread, bool asks_restart);

/* Sleeps as host_doze does, until a descriptor that a thread waits for is ready. */
void waits_doze(Machine *machine, uint64_t deadline);

/* Tries the calls again that may now succeed. */
void waits_retry(Machine *machine, bool idle);

ThreadHandler sys_ppoll, sys_pselect, sys_epoll_pwait, sys_epoll_pwait2;
