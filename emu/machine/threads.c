#include "emu/machine/threads.h"

#include "emu/machine/machine.h"

void threads_release_barrier(const Target *target, Block *block)
{
    block->threads_at_barrier = 0;
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        if (warp->at_barrier)
            target->wake(warp->cpu, warp->at_barrier);
        warp->at_barrier = 0;
    }
}

void threads_note_status(Machine *machine, ThreadId thread, uint8_t status)
{
    if (status && (!machine->failed_status || thread < machine->failed_thread)) {
        machine->failed_thread = thread;
        machine->failed_status = status;
    }
}

void threads_end_program(Machine *machine)
{
    machine_exit(machine, machine->failed_status);
}

/* Tells the host of each run of neighbouring lanes. */
static void release_output(Machine *machine, const Warp *warp, LaneMask lanes)
{
    for (LaneMask run; (run = lanes_first_run(lanes)); lanes &= ~run)
        host_threads_ended(machine->host, warp_global_id(warp, lanes_first(run)),
                           lanes_last(run) - lanes_first(run) + 1);
}

/* Every warp's end comes through here. A call would copy `fates` through memory, and stall. */
static inline __attribute__((always_inline)) void proceed(Machine *machine, Warp *warp,
                                                          const Event *event, LaneFates fates)
{
    /* The main thread, and a function that a debugger calls, have nobody to yield to. */
    if (!machine_is_main(machine, warp) && machine->scheduler.steering.call == CALL_NONE)
        warp->progress.yielding = fates.yielding;
    threads_proceed_in_block(machine->target, machine_engine(machine, warp), warp, event,
                             fates.parked | warp->progress.yielding, fates.ended);
    if (!fates.ended)
        return;
    if (machine_is_main(machine, warp)) {
        threads_end_program(machine);
        return;
    }
    if (host_holds_lines(machine->host))
        release_output(machine, warp, fates.ended);
    progress_thread_ended(&machine->progress);
}

void threads_proceed(Machine *machine, Warp *warp, const Event *event, LaneFates fates)
{
    proceed(machine, warp, event, fates);
}

void threads_stop_at_fault(Machine *machine, const Warp *warp, const Event *event)
{
    machine_stop(
        machine,
        (Stop){.kind = STOP_FAULT, .warp = warp, .pc = event->path.pc, .fault = event->fault});
}

int threads_signal_of_fault(const Machine *machine, const Fault *fault)
{
    switch (fault->kind) {
    case FAULT_LOAD:
    case FAULT_STORE:
    case FAULT_FETCH:
        return memory_is_past_file_end(machine->memory, fault->address, fault->size) ? SIGBUS
                                                                                     : SIGSEGV;
    case FAULT_STACK_OVERFLOW:
        return SIGSEGV;
    case FAULT_MISALIGNED_ATOMIC:
        return SIGBUS;
    case FAULT_BREAKPOINT:
        return SIGTRAP;
    case FAULT_ASSERTION:
        return SIGABRT;
    default:
        return SIGILL;
    }
}

static void handle_event(Machine *machine, Warp *warp, const Event *event)
{
    switch (event->kind) {
    case EVENT_THREAD_END:
        proceed(machine, warp, event, (LaneFates){.ended = event->path.lanes});
        break;
    case EVENT_BARRIER:
        threads_arrive_at_barrier(machine->target, machine_engine(machine, warp), warp, event);
        break;
    case EVENT_SEMIHOSTING:
    case EVENT_SYSCALL:
    case EVENT_FAULT:
    case EVENT_EXTENSION:
        machine->environment.ops->handle(machine, warp, event);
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
    if (waited && !warp->block->threads_at_barrier) {
        FOR_EACH_OBSERVER (observer, machine, barrier_passed)
            observer->barrier_passed(observer->context, warp->block);
    }
}
