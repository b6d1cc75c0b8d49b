/* A Linux program's threads, as lanes.
 *
 * The first runs as the main thread while it is alone. With its first clone it moves to lane 0 of
 * warp 0, in a launch whose blocks fill and empty as threads come and go. */
#pragma once

#include "emu/env/linux/libraries.h"
#include "emu/env/linux/signals.h"
#include "emu/env/linux/timers.h"
#include "emu/env/linux/waits.h"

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

/* A bit for each CPU. */
typedef struct {
    uint64_t words[MAX_PROCESS_THREADS / 64];
} CpuSet;

/* What the kernel keeps for a thread. */
typedef struct {
    int32_t id;            /* 0 if there is no such thread */
    GuestAddr exit_word;   /* is cleared and woken when it exits */
    GuestAddr robust_list; /* of the mutexes whose next owner must hear of its death */
    char name[16];
    ThreadSignals signals;
    Wait wait;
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
    ThreadId thread_limit; /* no thread has had this number or a higher one */
    int32_t last_id;
    LinuxThread threads[MAX_PROCESS_THREADS]; /* by ThreadId */
    /* What one system call instruction has asked for, by the lane that asked. */
    LaneMask cloning;
    struct {
        ThreadId child;
        GuestAddr stack, tls;
    } clones[MAX_LANES];
    Signals signals;
    Timers timers;
    Waits waits;
    Libraries libraries;
    /* See interpreter.c. */
    Probe start_probe;
    bool is_loading;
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

static inline LinuxThread *process_thread(const Machine *machine, ThreadId thread)
{
    return &process_of(machine)->threads[thread];
}

/* Declares `thread`, and runs the body for the number of each thread that is alive. */
#define FOR_EACH_THREAD(thread, process)                                                           \
    for (ThreadId(thread) = 0; (thread) < (process)->thread_limit; (thread)++)                     \
        if ((process)->threads[thread].id)

Process *process_new(Machine *machine, SignalInbox *inbox);
void process_free(void *process);
void process_archive(Machine *machine, Archive *archive);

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
ThreadHandler sys_set_tid_address, sys_set_robust_list, sys_sched_setaffinity, sys_get_robust_list,
    sys_sched_getaffinity, sys_getcpu, sys_gettid, sys_clone, sys_prctl;

/* Stores a call's optional output, unless `to` is 0. Returns 0 or -EFAULT. */
static inline int64_t write_if_asked(Machine *machine, GuestAddr to, const void *from, size_t size)
{
    return !to || memory_write(machine->memory, to, from, size) ? 0 : -EFAULT;
}

/* interpreter.c. The first sets the sysroot, and loads the program's dynamic loader if it has one.
 * The second is told of a call that ends the process. */
bool interpreter_load(Machine *machine, const char *sysroot, const Program **interpreter,
                      GError **error);
void interpreter_note_exit(Machine *machine);

/* proc_files.c: see Host.make_up_file. */
GBytes *proc_file_new(void *machine, const char *name);

/* owned_futex.c. The second passes a mutex on to its first waiter, or else leaves it free, with
 * `marks` set in its word. */
int64_t owned_futex_call(const ThreadCall *call, unsigned operation);
bool owned_futex_hand_over(Machine *machine, GuestAddr address, uint32_t marks);

/* robust_list.c. Marks the mutexes that a thread dies holding, and wakes a waiter on each. */
void robust_list_release(Machine *machine, const LinuxThread *thread);

/* rendezvous.c */
void rendezvous_init(Machine *machine, Process *process);
/* Some of the warp's lanes have been woken. */
void rendezvous_begin(Machine *machine, Warp *warp);
void rendezvous_review(Machine *machine, Warp *warp, uint64_t issued);
