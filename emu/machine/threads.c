#include "emu/machine/threads.h"

#include <errno.h>
#include <unistd.h>

#include "emu/base/abi.h"
#include "emu/env/bare/board.h"
#include "emu/env/calls/numbers.h"
#include "emu/machine/machine.h"

static void release_barrier_if_full(const Target *target, Block *block)
{
    if (!block->threads_at_barrier || block->threads_at_barrier < block->live_threads)
        return;
    block->threads_at_barrier = 0;
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        if (warp->at_barrier)
            target->wake(warp->cpu, warp->at_barrier);
        warp->at_barrier = 0;
    }
}

void threads_arrive_at_barrier(const Target *target, Engine *engine, Warp *warp, const Event *event)
{
    target->proceed(engine, warp->cpu, event->next_pc, event->path.lanes, 0);
    warp->block->barrier_pc = event->path.pc;
    warp->at_barrier |= event->path.lanes;
    warp->block->threads_at_barrier += lanes_count(event->path.lanes);
    release_barrier_if_full(target, warp->block);
}

void threads_proceed(const Target *target, Engine *engine, Warp *warp, const Event *event,
                     LaneMask parked, LaneMask ended)
{
    target->proceed(engine, warp->cpu, event->next_pc, parked, ended);
    if (!ended)
        return;
    warp->live &= ~ended;
    warp->block->live_threads -= lanes_count(ended);
    release_barrier_if_full(target, warp->block);
}

static void exit_program(Machine *machine)
{
    machine->stop = (Stop){.kind = STOP_EXITED, .status = machine->failed_status};
}

/* Tells the host of each run of neighbouring lanes. */
static void release_output(Machine *machine, const Warp *warp, LaneMask lanes)
{
    for (LaneMask run; (run = lanes_first_run(lanes)); lanes &= ~run)
        host_threads_ended(machine->host, warp_global_id(warp, lanes_first(run)),
                           lanes_last(run) - lanes_first(run) + 1);
}

static void proceed(Machine *machine, Warp *warp, const Event *event, LaneMask parked,
                    LaneMask ended)
{
    threads_proceed(machine->target, machine_engine(machine, warp), warp, event, parked, ended);
    if (!ended)
        return;
    if (machine_is_main(machine, warp)) {
        exit_program(machine);
        return;
    }
    if (host_holds_lines(machine->host))
        release_output(machine, warp, ended);
    progress_thread_ended(&machine->progress);
}

static void note_status(Machine *machine, ThreadId thread, uint8_t status)
{
    if (status && (!machine->failed_status || thread < machine->failed_thread)) {
        machine->failed_thread = thread;
        machine->failed_status = status;
    }
}

static void stop_at_fault(Machine *machine, const Warp *warp, GuestAddr pc, Fault fault)
{
    machine->stop = (Stop){.kind = STOP_FAULT, .warp = warp, .pc = pc, .fault = fault};
}

/* What one system call instruction does to the lanes that make it. */
typedef struct {
    LaneMask parked, ended;
    LaneMask yielding; /* these are parked too */
    bool ends_program;
    Fault fault;
} Outcome;

uint64_t syscall_signal(const Syscall *call)
{
    return call->args[call->number == LINUX_TGKILL ? 2 : 1];
}

static bool is_sleep(const Syscall *call)
{
    return call->number == RVSIMT_SYS_NANOSLEEP || call->number == LINUX_CLOCK_NANOSLEEP;
}

/* Returns 0 if a signal is for the program itself, else a negative error number. */
static int64_t check_recipient(Machine *machine, const Syscall *call)
{
    int32_t first = (int32_t)call->args[0];
    int32_t thread = call->number == LINUX_TGKILL ? (int32_t)call->args[1] : first;
    if (call->number != RVSIMT_SYS_TKILL && first && first != getpid())
        return host_refuse(machine->host, EPERM, "a signal to another process");
    if (call->number == LINUX_KILL || !machine->process)
        return 0;
    return thread <= 0 ? -EINVAL : process_find_thread(machine->process, thread) ? 0 : -ESRCH;
}

/* Handlers never run, so a signal that the program sends itself is ignored or ends it. */
static bool signal_is_fatal(Machine *machine, const Syscall *call, int64_t *result)
{
    uint64_t signal = syscall_signal(call);
    *result = signal > HIGHEST_SIGNAL ? -EINVAL : check_recipient(machine, call);
    return !*result && signal && !(machine->process && process_ignores(machine->process, signal));
}

/* Lanes that fail with the same arguments share the fault. */
static void fail(const Machine *machine, const Warp *warp, unsigned lane, const Syscall *call,
                 Fault *fault)
{
    if (!fault->lanes) {
        fault->kind = call->number == RVSIMT_SYS_ASSERT ? FAULT_ASSERTION : FAULT_SIGNAL;
        fault->lanes = lane_bit(lane);
        return;
    }
    Syscall first;
    machine->target->read_syscall(warp->cpu, lanes_first(fault->lanes), &first);
    bool same_place = call->number != RVSIMT_SYS_ASSERT || first.args[2] == call->args[2];
    if (first.number == call->number && first.args[1] == call->args[1] && same_place)
        fault->lanes |= lane_bit(lane);
}

/* Returns false if the call has no result, or not yet. */
static bool make_call(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                      Outcome *outcome, int64_t *result)
{
    bool is_main = machine_is_main(machine, warp);
    ThreadId thread = machine_thread_id(machine, warp, lane);
    if (machine->process && process_call(machine, warp, lane, call, result))
        return true;
    /* A main thread that launches kernels is alone, so the host can sleep for it. */
    if (is_sleep(call) && (!is_main || machine->process || call->number != RVSIMT_SYS_NANOSLEEP)) {
        *result = futex_sleep(machine, warp, lane, call, &outcome->parked);
        return true;
    }
    switch (call->number) {
    case RVSIMT_SYS_EXIT:
        if (is_main || machine->config.boot_warps)
            note_status(machine, thread, (uint8_t)call->args[0]);
        if (machine->process)
            process_thread_exits(machine, thread);
        outcome->ended |= lane_bit(lane);
        return false;
    case RVSIMT_SYS_EXIT_GROUP:
        note_status(machine, thread, (uint8_t)call->args[0]);
        outcome->ends_program = true;
        return false;
    case RVSIMT_SYS_TKILL:
    case LINUX_KILL:
    case LINUX_TGKILL:
        if (!signal_is_fatal(machine, call, result))
            return true;
        /* fall through */
    case RVSIMT_SYS_ASSERT:
        fail(machine, warp, lane, call, &outcome->fault);
        return false;
    case RVSIMT_SYS_CHECK:
        *result = machine->checking.context
                      ? machine->checking.note(machine->checking.context, lane, call)
                      : -ENOSYS;
        return true;
    case RVSIMT_SYS_FUTEX:
        *result = futex_call(machine, warp, lane, call, &outcome->parked);
        return true;
    case LINUX_SCHED_YIELD:
        outcome->yielding |= lane_bit(lane);
        *result = 0;
        return true;
    case RVSIMT_SYS_LAUNCH:
        *result = is_main && !machine->process ? launch_request(machine, call->args[0]) : -EPERM;
        return true;
    default:
        *result = machine->process ? host_thread_syscall(machine->host,
                                                         machine->process->threads[thread].id, call)
                                   : host_syscall(machine->host, thread, call);
        return true;
    }
}

static void make_calls(Machine *machine, Warp *warp, const Event *event)
{
    Outcome outcome = {0};
    FOR_EACH_LANE (lane, event->path.lanes) {
        Syscall call;
        int64_t result;
        machine->target->read_syscall(warp->cpu, lane, &call);
        if (event->kind == EVENT_SEMIHOSTING)
            call = host_semihosting_call(machine->host, call.args[0], call.args[1]);
        if (!make_call(machine, warp, lane, &call, &outcome, &result))
            continue;
        if (machine->config.debugged && result == -EINTR && lane == lanes_first(event->path.lanes))
            return;
        machine->target->write_syscall_result(warp->cpu, lane, result);
    }
    if (outcome.fault.lanes) {
        stop_at_fault(machine, warp, event->path.pc, outcome.fault);
    } else if (outcome.ends_program) {
        exit_program(machine);
    } else {
        if (machine->process && process_is_crowded(machine))
            outcome.yielding |= machine->process->cloning;
        if (!machine_is_main(machine, warp) && machine->scheduler.steering.call == CALL_NONE)
            warp->progress.yielding = outcome.yielding;
        proceed(machine, warp, event, outcome.parked | warp->progress.yielding, outcome.ended);
        futex_wake_chosen(machine);
        if (machine->process)
            process_calls_made(machine, warp, event->next_pc,
                               outcome.parked || outcome.ended || outcome.yielding);
    }
}

static void handle_event(Machine *machine, Warp *warp, const Event *event)
{
    if (machine->program->kind == PROGRAM_BARE_METAL && board_takes(machine, warp, event))
        return;
    switch (event->kind) {
    case EVENT_THREAD_END:
        proceed(machine, warp, event, 0, event->path.lanes);
        break;
    case EVENT_BARRIER:
        threads_arrive_at_barrier(machine->target, machine_engine(machine, warp), warp, event);
        break;
    case EVENT_SEMIHOSTING:
    case EVENT_SYSCALL:
        make_calls(machine, warp, event);
        break;
    case EVENT_FAULT:
        stop_at_fault(machine, warp, event->path.pc, event->fault);
        break;
    case EVENT_NONE:
    case EVENT_PROBE:
        break;
    }
}

void threads_handle_event(Machine *machine, Warp *warp, const Event *event)
{
    bool waited = warp->block->threads_at_barrier || event->kind == EVENT_BARRIER;
    handle_event(machine, warp, event);
    if (machine->checking.context && waited && !warp->block->threads_at_barrier)
        machine->checking.barrier_passed(machine->checking.context, warp->block);
}
