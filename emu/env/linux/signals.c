#include "emu/env/linux/signals.h"

#include <stdatomic.h>
#include <unistd.h>

#include "emu/env/calls/calls.h"
#include "emu/env/linux/process.h"
#include "emu/machine/control.h"

enum { FIRST_QUEUED_SIGNAL = 32, MAX_PENDING = 8192, STATUS_OF_SIGNALS = 128 };

/* By what they do to a program that has no handler. The others end it. */
#define HARMLESS                                                                                   \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))
#define STOPPING                                                                                   \
    (SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))

/* Only the program's own threads cause these. C libraries keep the last two for themselves. */
#define INTERNAL                                                                                   \
    (SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGBUS) |         \
     SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(32) |             \
     SIGNAL_BIT(33))

typedef struct {
    pid_t target; /* 0 for any thread */
    SignalInfo info;
} PendingSignal;

static Signals *signals_of(const Machine *machine)
{
    return &process_of(machine)->signals;
}

static PendingSignal *pending_at(const Signals *signals, guint index)
{
    return &g_array_index(signals->queue, PendingSignal, index);
}

/* As after exec, the signals that the emulator's process ignores are ignored. */
void signals_init(Signals *signals, SignalInbox *inbox)
{
    signals->queue = g_array_new(FALSE, FALSE, sizeof(PendingSignal));
    signals->inbox = inbox;
    for (int number = 1; number < FIRST_QUEUED_SIGNAL; number++) {
        struct sigaction inherited;
        if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN) {
            signals->actions[number].handler = HANDLER_IGNORE;
            signals->ignored |= SIGNAL_BIT(number);
        }
    }
}

void signals_clear(Signals *signals)
{
    if (signals->inbox)
        signals->inbox->claimed = signals->inbox->arrived = 0;
    g_array_unref(signals->queue);
}

/* ---- What the program wants ---- */

static SignalSet without_effect(const Signals *signals)
{
    return signals->ignored | (HARMLESS & ~signals->handled);
}

static SignalSet accepted_by(const LinuxThread *thread)
{
    return thread->wait.kind == WAIT_FOR_SIGNAL ? thread->wait.accepted : 0;
}

static SignalSet claimed_signals(const Process *process)
{
    SignalSet blocked_by_all = ~(SignalSet)0, accepted = 0;
    FOR_EACH_THREAD (thread, process) {
        blocked_by_all &= process->threads[thread].signals.blocked;
        accepted |= accepted_by(&process->threads[thread]);
    }
    return process->signals.handled | process->signals.ignored | blocked_by_all | accepted;
}

static void publish_claims(const Machine *machine)
{
    Signals *signals = signals_of(machine);
    signals->claimed = claimed_signals(process_of(machine));
    signals->heeds_inbox |= signals->claimed && signals->inbox;
    if (signals->inbox)
        signals->inbox->claimed = signals->claimed;
}

void signals_archive(Machine *machine, Archive *archive)
{
    Signals *signals = signals_of(machine);
    archive_array(archive, signals->queue);
    if (signals->inbox)
        signals->inbox->claimed = signals->claimed;
}

void signals_review(Machine *machine)
{
    signals_of(machine)->is_due = true;
    publish_claims(machine);
}

bool signals_are_expected(const Machine *machine)
{
    const Process *process = process_of(machine);
    return process->signals.handled & ~INTERNAL || process->waits.for_signal ||
           process->timers.armed;
}

/* ---- The queue ---- */

SignalInfo signal_from_self(int number, int code)
{
    SignalInfo info = {.number = number, .code = code, .words = {0}};
    info.sender.process = getpid();
    info.sender.user = (int32_t)getuid();
    return info;
}

/* Drops the signals of a set, and all that are for the thread with an id other than 0. */
static void discard(Signals *signals, SignalSet numbers, pid_t target)
{
    for (guint i = signals->queue->len; i-- > 0;) {
        const PendingSignal *pending = pending_at(signals, i);
        if (numbers & SIGNAL_BIT(pending->info.number) || (target && pending->target == target))
            g_array_remove_index(signals->queue, i);
    }
}

void signals_set_action(Machine *machine, int number, SignalAction action)
{
    Signals *signals = signals_of(machine);
    SignalSet bit = SIGNAL_BIT(number);
    signals->actions[number] = action;
    signals->handled = (signals->handled & ~bit) | (action.handler > HANDLER_IGNORE ? bit : 0);
    signals->ignored = (signals->ignored & ~bit) | (action.handler == HANDLER_IGNORE ? bit : 0);
    discard(signals, without_effect(signals) & bit, 0);
    signals_review(machine);
}

void signals_thread_exited(Machine *machine, pid_t id)
{
    discard(signals_of(machine), 0, id);
    signals_review(machine);
}

/* Only real-time signals are queued twice, and not even those from one timer. */
static bool merges_with(PendingSignal *pending, pid_t target, const SignalInfo *info)
{
    if (pending->target != target || pending->info.number != info->number)
        return false;
    if (info->code != SI_TIMER)
        return info->number < FIRST_QUEUED_SIGNAL;
    if (pending->info.code != SI_TIMER || pending->info.timer.id != info->timer.id)
        return false;
    pending->info.timer.overrun =
        (int32_t)MIN((int64_t)pending->info.timer.overrun + info->timer.overrun + 1, INT32_MAX);
    return true;
}

int signals_send(Machine *machine, pid_t target, SignalInfo info)
{
    Signals *signals = signals_of(machine);
    for (guint i = 0; i < signals->queue->len; i++) {
        if (merges_with(pending_at(signals, i), target, &info))
            return 0;
    }
    if (signals->queue->len >= MAX_PENDING &&
        (info.number >= FIRST_QUEUED_SIGNAL || info.code == SI_TIMER))
        return -EAGAIN;
    g_array_append_vals(signals->queue, &(PendingSignal){target, info}, 1);
    signals->is_due = true;
    return 0;
}

/* A closed pipe is no news to a user, and nor is a signal that they have sent, and a handler has
 * seen. */
static bool ends_quietly(const Signals *signals, int number)
{
    return number == SIGPIPE || signals->from_outside & SIGNAL_BIT(number);
}

/* A fatal signal stops the caller in its call, so that a debugger shows that and can go on from
 * there. */
int64_t signals_raise(const ThreadCall *call, pid_t target, SignalInfo info)
{
    const Signals *signals = signals_of(call->machine);
    const LinuxThread *caller = process_caller(call);
    if (target && !process_find_thread(process_of(call->machine), target))
        return -ESRCH;
    if (!info.number)
        return 0;
    SignalSet survived =
        signals->handled | without_effect(signals) | STOPPING | caller->signals.blocked;
    if ((!target || target == caller->id) && !(survived & SIGNAL_BIT(info.number)) &&
        !ends_quietly(signals, info.number))
        return end_by_signal(call, info.number);
    return signals_send(call->machine, target, info);
}

SignalSet signals_pending(const Machine *machine, ThreadId thread)
{
    const Signals *signals = signals_of(machine);
    SignalSet set = 0;
    for (guint i = 0; i < signals->queue->len; i++) {
        const PendingSignal *pending = pending_at(signals, i);
        if (!pending->target || pending->target == process_thread(machine, thread)->id)
            set |= SIGNAL_BIT(pending->info.number);
    }
    return set;
}

bool signals_would_interrupt(const Machine *machine, ThreadId thread)
{
    return signals_pending(machine, thread) & ~process_thread(machine, thread)->signals.blocked &
           ~without_effect(signals_of(machine));
}

/* As in Linux, a thread's own signals come before the process's, and low numbers before high ones.
 */
static int rank_of(const PendingSignal *pending)
{
    return pending->info.number + (pending->target ? 0 : HIGHEST_SIGNAL);
}

static bool dequeue(Signals *signals, const LinuxThread *thread, SignalInfo *info)
{
    SignalSet wanted = ~thread->signals.blocked | accepted_by(thread);
    const PendingSignal *best = NULL;
    for (guint i = 0; i < signals->queue->len; i++) {
        const PendingSignal *pending = pending_at(signals, i);
        if ((!pending->target || pending->target == thread->id) &&
            wanted & SIGNAL_BIT(pending->info.number) &&
            (!best || rank_of(pending) < rank_of(best)))
            best = pending;
    }
    if (!best)
        return false;
    *info = best->info;
    g_array_remove_index(signals->queue, (guint)(best - pending_at(signals, 0)));
    return true;
}

/* ---- Delivery ---- */

static void end_program(Machine *machine, ThreadId thread, int number)
{
    unsigned lane;
    const Warp *warp = machine_find_thread(machine, thread, &lane);
    if (ends_quietly(signals_of(machine), number))
        machine_exit(machine, STATUS_OF_SIGNALS + number);
    else
        machine_stop(machine, (Stop){.kind = STOP_FAULT,
                                     .warp = warp,
                                     .pc = machine->target->debug->path_of(warp->cpu, lane).pc,
                                     .fault = {.kind = FAULT_SIGNAL, .lanes = lane_bit(lane)},
                                     .signal = number});
}

/* An editor restores the terminal at Ctrl-Z, and then stops itself. Short of that, a guest may not
 * stop the emulator's process, which may be another program's. */
static void stop_program(Machine *machine)
{
    Signals *signals = signals_of(machine);
    if (!(signals->from_outside & SIGNAL_BIT(SIGTSTP)))
        host_warn(machine->host, "the program has sent itself a signal to stop, and goes on");
    else if (!host_is_replaying(machine->host))
        raise(SIGSTOP);
    signals->from_outside &= ~SIGNAL_BIT(SIGTSTP);
}

static bool enter_handler(Machine *machine, ThreadId thread, const SignalInfo *info)
{
    LinuxThread *own = process_thread(machine, thread);
    SignalAction action = signals_of(machine)->actions[info->number];
    bool restarts =
        own->wait.kind != WAIT_NONE && waits_interrupt(machine, thread, action.flags & SA_RESTART);
    if (!signal_frame_push(machine, thread, info, restarts))
        return false;
    own->signals.has_own_mask_aside = false;
    own->signals.blocked |=
        action.mask | (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(info->number));
    if (action.flags & SA_RESETHAND)
        signals_set_action(machine, info->number,
                           (SignalAction){HANDLER_DEFAULT, action.flags, action.mask});
    return true;
}

static void deliver(Machine *machine, ThreadId thread, const SignalInfo *info)
{
    const Signals *signals = signals_of(machine);
    const LinuxThread *own = process_thread(machine, thread);
    SignalSet bit = SIGNAL_BIT(info->number);
    if (info->code == SI_TIMER)
        timers_note_delivery(machine, info->timer.id, info->timer.overrun);
    if (accepted_by(own) & bit)
        waits_finish(machine, thread,
                     write_if_asked(machine, own->wait.call.args[1], info, sizeof *info)
                         ?: info->number);
    else if (without_effect(signals) & bit)
        return;
    else if (!(signals->handled & bit) && STOPPING & bit)
        stop_program(machine);
    else if (!(signals->handled & bit))
        end_program(machine, thread, info->number);
    else if (!enter_handler(machine, thread, info))
        end_program(machine, thread, SIGSEGV);
}

/* Most programs claim no signal, and then the journal is spared. */
static void take_arrivals(Machine *machine)
{
    Signals *signals = signals_of(machine);
    if (!signals->heeds_inbox)
        return;
    signals->heeds_inbox = signals->claimed != 0;
    SignalSet arrived =
        (SignalSet)JOURNALED(machine->host, (int64_t)atomic_exchange(&signals->inbox->arrived, 0));
    signals->from_outside |= arrived & (signals->handled | STOPPING);
    for (; arrived; arrived &= arrived - 1)
        signals_send(machine, 0,
                     (SignalInfo){.number = __builtin_ctzll(arrived) + 1, .code = SI_USER});
}

void signals_deliver(Machine *machine)
{
    Process *process = process_of(machine);
    Signals *signals = &process->signals;
    if (machine_in_call(machine) || machine_has_ended(machine))
        return;
    take_arrivals(machine);
    if (!signals->is_due || !signals->queue->len)
        return;
    SignalInfo info;
    FOR_EACH_THREAD (thread, process) {
        while (!machine_has_ended(machine) && dequeue(signals, &process->threads[thread], &info))
            deliver(machine, thread, &info);
    }
    signals->is_due = machine_has_ended(machine);
    publish_claims(machine);
    futex_wake_chosen(machine);
}

/* ---- Faults, and returns ---- */

static SignalInfo signal_of_fault(const Machine *machine, GuestAddr pc, const Fault *fault)
{
    SignalInfo info = {.number = threads_signal_of_fault(machine, fault),
                       .words = {fault->address}};
    if (info.number == SIGSEGV) {
        info.code = memory_allows(machine->memory, fault->address, MAX(fault->size, 1), 0)
                        ? SEGV_ACCERR
                        : SEGV_MAPERR;
    } else if (info.number == SIGBUS) {
        info.code = fault->kind == FAULT_MISALIGNED_ATOMIC ? BUS_ADRALN : BUS_ADRERR;
    } else {
        info.code = info.number == SIGILL ? ILL_ILLOPC : TRAP_BRKPT;
        info.address = pc;
    }
    return info;
}

/* The other lanes stay at the instruction, and fault in their turn. */
bool signals_take_fault(Machine *machine, const Warp *warp, GuestAddr pc, const Fault *fault)
{
    ThreadId thread = machine_thread_id(machine, warp, lanes_first(fault->lanes));
    SignalInfo info = signal_of_fault(machine, pc, fault);
    SignalSet usable =
        signals_of(machine)->handled & ~process_thread(machine, thread)->signals.blocked;
    if (!(usable & SIGNAL_BIT(info.number)) || machine_in_call(machine) ||
        !enter_handler(machine, thread, &info))
        return false;
    publish_claims(machine);
    return true;
}

void signals_return(Machine *machine, const Warp *warp)
{
    Signals *signals = signals_of(machine);
    FOR_EACH_LANE (lane, signals->returning) {
        ThreadId thread = machine_thread_id(machine, warp, lane);
        if (!signal_frame_pop(machine, thread))
            end_program(machine, thread, SIGSEGV);
        signals_review(machine);
    }
    signals->returning = 0;
}
