/* A Linux program's threads, as lanes.
 *
 * The first runs as the main thread while it is alone. With its first clone it moves to lane 0 of
 * warp 0, in a launch whose blocks fill and empty as threads come and go. */
#pragma once

#include "emu/env/syscalls.h"
#include "emu/machine/machine.h"

enum { MAX_PROCESS_THREADS = 1024 };

enum {
    GUEST_CLONE_VM = 0x100,
    GUEST_CLONE_FS = 0x200,
    GUEST_CLONE_FILES = 0x400,
    GUEST_CLONE_SIGHAND = 0x800,
    GUEST_CLONE_THREAD = 0x10000,
    GUEST_CLONE_SYSVSEM = 0x40000,
    GUEST_CLONE_SETTLS = 0x80000,
    GUEST_CLONE_PARENT_SETTID = 0x100000,
    GUEST_CLONE_CHILD_CLEARTID = 0x200000,
    GUEST_CLONE_DETACHED = 0x400000,
    GUEST_CLONE_CHILD_SETTID = 0x1000000,
};

enum { CLONE_FLAGS, CLONE_STACK, CLONE_PARENT_WORD, CLONE_TLS, CLONE_CHILD_WORD }; /* arguments */

/* Linux's struct sigaction. */
typedef struct {
    uint64_t handler, flags, mask;
} SignalAction;

/* Linux's stack_t. */
typedef struct {
    uint64_t base, flags, size;
} SignalStack;

/* A bit for each CPU. */
typedef struct {
    uint64_t words[MAX_PROCESS_THREADS / 64];
} CpuSet;

/* What the kernel keeps for a thread. */
typedef struct {
    int32_t id;            /* 0 if there is no such thread */
    GuestAddr exit_word;   /* is cleared and woken when it exits */
    GuestAddr robust_list; /* of the mutexes whose next owner must hear of its death */
    uint64_t blocked_signals;
    SignalStack signal_stack;
    CpuSet affinity;
} LinuxThread;

/* A warp's share of rendezvous.c's state. It counts only while the warp's `review_left` is not 0.
 */
typedef struct {
    LaneMask expected; /* lanes that would be held if they entered a function through a pointer */
    LaneMask arriving; /* lanes that have just been stopped there */
} Rendezvous;

typedef struct {
    unsigned cpus;
    uint64_t start_due; /* see launch_instructions; 0 unless new threads wait to start */
    unsigned thread_count, pending_count;
    int32_t last_id;
    LinuxThread threads[MAX_PROCESS_THREADS]; /* by ThreadId */
    /* What one system call instruction has asked for, by the lane that asked. */
    LaneMask cloning;
    struct {
        ThreadId child;
        GuestAddr stack, tls;
    } clones[MAX_LANES];
    SignalAction actions[HIGHEST_SIGNAL + 1];
    /* See rendezvous.c. */
    Probe call_probe, entry_probe;
    Rendezvous rendezvous[MAX_PROCESS_THREADS]; /* by warp_number */
} Process;

static inline Process *process_of(const Machine *machine)
{
    return machine->environment.state;
}

static inline LinuxThread *process_caller(const ThreadCall *call)
{
    return &process_of(call->machine)->threads[call->thread];
}

Process *process_new(Machine *machine, unsigned cpus);
void process_free(void *process);

/* Returns the id of the thread, which is made when the instruction is done, or a negative error
 * number. The call's flags must be those of a thread. */
int64_t process_clone(const ThreadCall *call);

/* NULL if no thread has this id. */
LinuxThread *process_find_thread(Process *process, int32_t id);

/* Whether so many new threads are held that their creator must let them run. */
bool process_is_crowded(const Machine *machine);

/* A thread is about to exit. */
void process_thread_exits(const ThreadCall *call);

/* A warp's system calls are done, and its lanes have moved on to `pc`. `waits`: some were parked,
 * have yielded or have ended. */
void process_calls_made(Machine *machine, Warp *warp, GuestAddr pc, bool waits);

/* Between turns. Starts new threads if it is time or `idle`, and makes a lone first thread the main
 * thread again. */
void process_poll(Machine *machine, bool idle);

/* process_calls.c */
ThreadHandler sys_set_tid_address, sys_set_robust_list, sys_sched_setaffinity,
    sys_sched_getaffinity, sys_sigaltstack, sys_rt_sigaction, sys_rt_sigprocmask, sys_getcpu,
    sys_gettid, sys_clone;
/* Whether a signal, from 1 to HIGHEST_SIGNAL, has no effect. */
bool process_ignores(const Process *process, uint64_t signal);

/* robust_list.c. Marks the mutexes that a thread dies holding, and wakes a waiter on each. */
void robust_list_release(Machine *machine, const LinuxThread *thread);

/* rendezvous.c */
void rendezvous_init(Machine *machine, Process *process);
/* Some of the warp's lanes have been woken. */
void rendezvous_begin(Machine *machine, Warp *warp);
void rendezvous_review(Machine *machine, Warp *warp, uint64_t issued);
