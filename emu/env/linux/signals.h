/* A Linux program's signals. They are queued as they are sent, and delivered where a replay can do
 * the same: after a system call, and between turns. The host's constants are used, as RISC-V shares
 * them. */
#pragma once

#include "emu/env/syscalls.h"
#include "emu/machine/machine.h"

#define UNBLOCKABLE_SIGNALS (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

enum { HANDLER_DEFAULT, HANDLER_IGNORE };

/* Linux's struct sigaction. */
typedef struct {
    GuestAddr handler;
    uint64_t flags;
    SignalSet mask;
} SignalAction;

/* Linux's stack_t. */
typedef struct {
    uint64_t base, flags, size;
} SignalStack;

/* Linux's siginfo_t. */
typedef struct {
    int32_t number, error, code, padding;
    union {
        uint64_t words[14];
        GuestAddr address; /* of a fault */
        struct {
            int32_t process, user;
        } sender;
        struct {
            int32_t id, overrun;
            uint64_t value;
        } timer;
    };
} SignalInfo;

typedef struct {
    SignalSet blocked;
    /* A call such as sigsuspend has changed the mask for its duration, from this. */
    bool has_own_mask_aside;
    SignalSet own_mask;
    SignalStack stack;
} ThreadSignals;

typedef struct {
    SignalAction actions[HIGHEST_SIGNAL + 1];
    SignalSet handled, ignored; /* as the actions say */
    SignalSet from_outside;     /* those that have come to a handler from there */
    GArray *queue;              /* of PendingSignal, in the order of sending */
    bool is_due;                /* some of the queue may be deliverable */
    SignalSet claimed;          /* see SignalInbox */
    bool heeds_inbox;           /* some have been claimed since it was last emptied */
    LaneMask returning;         /* lanes whose current call is rt_sigreturn */
    SignalInbox *inbox;
} Signals;

/* ---- signals.c ---- */

/* `inbox` may be NULL. */
void signals_init(Signals *signals, SignalInbox *inbox);
void signals_clear(Signals *signals);
void signals_archive(Machine *machine, Archive *archive);

SignalInfo signal_from_self(int number, int code);

/* Queues a signal for the thread with this id, or with 0 for the process. Returns 0 or -EAGAIN. */
int signals_send(Machine *machine, pid_t target, SignalInfo info);

/* The same on behalf of a thread. It returns the call's result. */
int64_t signals_raise(const ThreadCall *call, pid_t target, SignalInfo info);

void signals_set_action(Machine *machine, int number, SignalAction action);

/* Call this when a thread's mask has changed, or what it waits for. */
void signals_review(Machine *machine);
void signals_thread_exited(Machine *machine, pid_t id);

SignalSet signals_pending(const Machine *machine, ThreadId thread);
bool signals_would_interrupt(const Machine *machine, ThreadId thread);

/* Whether a signal that no thread sends may yet come to a handler, or end a wait. */
bool signals_are_expected(const Machine *machine);

/* Takes in what has come from outside, and delivers all that can be. */
void signals_deliver(Machine *machine);

/* Has the first lane of a fault enter its handler. Fails if there is none that may run. */
bool signals_take_fault(Machine *machine, const Warp *warp, GuestAddr pc, const Fault *fault);

/* Completes the calls of rt_sigreturn, once the warp has moved on from them. */
void signals_return(Machine *machine, const Warp *warp);

/* ---- signal_frames.c ---- */

/* Maps the code through which handlers are called and return. */
bool signal_frames_init(Memory *memory, GError **error);

/* Saves a thread's registers on its stack, and has it call the handler. With `restarts`, it comes
 * back to the system call that it has just made. Both fail if the stack cannot be used. */
bool signal_frame_push(Machine *machine, ThreadId thread, const SignalInfo *info, bool restarts);
bool signal_frame_pop(Machine *machine, ThreadId thread);

/* The thread's alternate stack, as sigaltstack tells it and sets it. */
SignalStack signal_stack_get(Machine *machine, ThreadId thread);
int signal_stack_set(Machine *machine, ThreadId thread, SignalStack stack);

/* ---- signal_calls.c ---- */

/* Gives the caller the mask at an address until its call ends. Returns 0 or a negative error
 * number. */
int signals_swap_mask(const ThreadCall *call, GuestAddr mask, uint64_t size);
void signals_restore_mask(Machine *machine, ThreadId thread);

/* See Personality.raise_signal. */
int64_t signals_kill(const ThreadCall *call, pid_t target, int number);

ThreadHandler sys_sigaltstack, sys_rt_sigaction, sys_rt_sigprocmask, sys_rt_sigpending,
    sys_rt_sigsuspend, sys_rt_sigtimedwait, sys_rt_sigqueueinfo, sys_rt_tgsigqueueinfo,
    sys_rt_sigreturn;
