/* System calls. syscalls.def lists them all, and emu/env/calls has most of their handlers. */
#pragma once

#include <sys/types.h>

#include "emu/base/signal_inbox.h"
#include "emu/host/resources.h"
#include "emu/machine/threads.h"

/* No register can hold this number on RV32, and no RV64 program has a use for it. */
#define SEMIHOSTING_CALL ((uint64_t)1 << 40)

/* The properties of a row in syscalls.def. */
enum {
    /* It needs nothing from outside the machine, so a replay makes it again. The results of the
     * other HOST handlers go through the journal. */
    MANAGES_MEMORY = 1,
    /* Mapped files are brought up to date around a call: as a rule, the one that its first argument
     * names. */
    USES_ANY_FILE = 2,
    USES_NO_FILE = 4,
    /* It starts, parks or ends a thread. The next two do so unless the main thread is alone. */
    CHANGES_THREADS = 8,
    SLEEPS = 16,
    LAUNCHES = 32,
    NEEDS_PROCESS = 64,  /* only Linux programs have it */
    HANDLER_FIRST = 128, /* on bare metal, the program's own trap handler gets it if there is one */
    READS_CLOCK = 256,
};

/* Handlers return the call's result, or a negative Linux error number. */
typedef int64_t HostHandler(Host *host, ThreadId thread, const uint64_t *args);

/* What one system call instruction does to the lanes that make it. */
typedef struct {
    LaneFates fates;
    bool ends_program;
    /* Of the lanes that fail an assertion or raise a fatal signal, the first and those like it. */
    Fault fault;
    int signal;
    GuestAddr assertion_file;
    uint64_t assertion_line;
    /* The last time limit that a lane has asked for, as a duration and as a deadline. */
    uint64_t duration, deadline;
} CallOutcome;

typedef struct Personality Personality;

/* One lane's call. */
typedef struct {
    Machine *machine;
    const Personality *personality;
    Warp *warp;
    unsigned lane;
    ThreadId thread;
    uint64_t number;
    const uint64_t *args;
    CallOutcome *outcome;
} ThreadCall;

typedef int64_t ThreadHandler(const ThreadCall *call);

/* From a ThreadHandler, for a call that does not return. */
#define NO_RESULT INT64_MIN

/* What becomes of a call whose wait is broken off by a signal's handler. */
typedef struct {
    /* The second is as SA_RESTART says. A call that is not made again fails with EINTR. */
    enum { RESTART_NEVER, RESTART_IF_ASKED, RESTART_ALWAYS } restart;
    GuestAddr remainder; /* where it stores the time that was left, or 0 */
} Interruption;

/* How the calls of a Linux process differ from those of a program that launches kernels, whose
 * personality is NULL. */
struct Personality {
    /* Makes a call that has only a HOST handler. */
    ThreadHandler *call_host;
    /* Serves the futex operations that other programs lack. */
    int64_t (*other_futex)(const ThreadCall *call, unsigned operation);
    /* To the thread with this id, or with 0 to the process. A signal of 0 only tests for the
     * thread. */
    int64_t (*raise_signal)(const ThreadCall *call, pid_t target, int signal);
    void (*thread_parks)(const ThreadCall *call, uint64_t deadline, Interruption interruption);
    void (*thread_exits)(const ThreadCall *call);
};

/* Makes each lane's call. Returns false if the first was interrupted, and is to be made again. */
bool syscalls_make(Machine *machine, const Personality *personality, Warp *warp, const Event *event,
                   CallOutcome *outcome);

/* Carries out the outcome. Returns false if that has ended the program. */
bool syscalls_conclude(Machine *machine, Warp *warp, const Event *event,
                       const CallOutcome *outcome);

/* See EnvironmentOps.call_changes_threads. */
bool syscalls_change_threads(const Machine *machine, const Personality *personality,
                             const Warp *warp, const Event *event);

/* Makes a call with its HOST handler. */
int64_t host_syscall(Host *host, ThreadId thread, const Syscall *call);

/* Tries the same for the thread of a Linux program that has this id. */
int64_t host_thread_syscall(Host *host, pid_t id, const Syscall *call, Attempt *attempt);

/* Whether rvsimt takes a call from a bare-metal program that has a trap handler. */
bool syscall_bypasses_handler(uint64_t number);

/* Whether the caller is a main thread beside which no other can run. */
bool syscall_is_from_lone_main(const ThreadCall *call);
