#include "emu/env/syscalls.h"

#include <inttypes.h>

#include "emu/base/signal_mask.h"
#include "emu/env/calls/calls.h"
#include "emu/env/calls/semihosting.h"
#include "emu/env/linux/process.h"
#include "emu/host/cpu_time.h"
#include "emu/host/journal.h"
#include "emu/machine/control.h"

/* ---- The table ---- */

typedef struct {
    const char *name;
    HostHandler *on_host;
    ThreadHandler *on_thread;
    unsigned properties;
} SyscallRow;

/* For calls that programs try, and do without. */
static int64_t sys_absent(Host *host G_GNUC_UNUSED, ThreadId thread G_GNUC_UNUSED,
                          const uint64_t *args G_GNUC_UNUSED)
{
    return -ENOSYS;
}

#define HOST(handler) .on_host = (handler),
#define THREAD(handler) .on_thread = (handler),
#define MISSING

/* NOLINTNEXTLINE(readability-function-size): it is a table */
static const SyscallRow *find_row(uint64_t number)
{
    static const SyscallRow unknown = {0};
    switch (number) {
#define SYSCALL(row_number, row_name, handlers, row_properties)                                    \
    case row_number: {                                                                             \
        static const SyscallRow row = {.name = #row_name, handlers.properties = (row_properties)}; \
        return &row;                                                                               \
    }
#include "emu/env/syscalls.def"
#undef SYSCALL
    default:
        return &unknown;
    }
}

bool syscall_bypasses_handler(uint64_t number)
{
    const SyscallRow *row = find_row(number);
    return (row->on_host || row->on_thread) && !(row->properties & (HANDLER_FIRST | NEEDS_PROCESS));
}

/* ---- Calls on the host's resources ---- */

int64_t copy_out(Host *host, GuestAddr to, const void *from, size_t size)
{
    if (!memory_write(host->memory, to, from, size))
        return -EFAULT;
    if (host->journal)
        journal_add_store(host->journal, to, from, size);
    return 0;
}

int64_t call_through_journal(Host *host, HostHandler *handler, ThreadId thread,
                             const uint64_t *args)
{
    return JOURNALED(host, handler(host, thread, args));
}

static int file_of(const Host *host, const SyscallRow *row, const uint64_t *args)
{
    if (row->properties & USES_ANY_FILE)
        return ANY_FILE;
    const Descriptor *descriptor = descriptors_get(&host->descriptors, int_argument(args[0]));
    return descriptor ? descriptor->fd : NO_FILE;
}

/* Keeps mapped files coherent with a call that reaches them through a descriptor. */
static int64_t call_beside_mappings(Host *host, const SyscallRow *row, ThreadId thread,
                                    const uint64_t *args)
{
    /* The guest has gone on with zeros for a file's lost bytes. No result of that may get out. */
    if (heap_missed_file_end(host->heap))
        return -EFAULT;
    heap_store_files(host->heap, file_of(host, row, args));
    int64_t result = call_through_journal(host, row->on_host, thread, args);
    heap_load_files(host->heap, file_of(host, row, args));
    return result;
}

static int64_t refuse(Host *host, uint64_t number, const char *name)
{
    return name ? host_refuse(host, ENOSYS, "system call %" PRIu64 " (%s)", number, name)
                : host_refuse(host, ENOSYS, "system call %" PRIu64, number);
}

int64_t host_syscall(Host *host, ThreadId thread, const Syscall *call)
{
    const SyscallRow *row = find_row(call->number);
    if (row->properties & NEEDS_PROCESS && !host->attempt && host->flat_ram && host->xlen == 64)
        host_warn(
            host,
            "rvsimt has taken this program for bare metal, and it makes a call that only Linux "
            "has; if it is a Linux program, give --machine linux");
    if (!row->on_host || (row->properties & NEEDS_PROCESS && !host->attempt))
        return refuse(host, call->number, row->name);
    signal_mask_prepare();
    if (row->properties & MANAGES_MEMORY)
        return row->on_host(host, thread, call->args);
    if (row->properties & USES_NO_FILE || !heap_maps_files(host->heap))
        return call_through_journal(host, row->on_host, thread, call->args);
    return call_beside_mappings(host, row, thread, call->args);
}

int64_t host_thread_syscall(Host *host, pid_t id, const Syscall *call, Attempt *attempt)
{
    host->caller = id;
    host->attempt = attempt;
    cpu_time_note_host_call(host->cpu_time);
    int64_t result = host_syscall(host, MAIN_THREAD, call);
    host->attempt = NULL;
    return result;
}

/* ---- A warp's calls ---- */

bool syscall_is_from_lone_main(const ThreadCall *call)
{
    return machine_is_main(call->machine, call->warp) && !call->personality;
}

static int64_t dispatch(const ThreadCall *call, const Syscall *registers)
{
    Host *host = call->machine->host;
    const SyscallRow *row = find_row(registers->number);
    if (row->properties & READS_CLOCK)
        progress_note_clock_reading(&call->warp->progress);
    if (row->on_thread && (call->personality || !(row->properties & NEEDS_PROCESS)))
        return row->on_thread(call);
    return call->personality ? call->personality->call_host(call)
                             : host_syscall(host, call->thread, registers);
}

bool syscalls_make(Machine *machine, const Personality *personality, Warp *warp, const Event *event,
                   CallOutcome *outcome)
{
    *outcome = (CallOutcome){0};
    FOR_EACH_LANE (lane, event->path.lanes) {
        Syscall registers;
        machine->target->read_syscall(warp->cpu, lane, &registers);
        if (event->kind == EVENT_SEMIHOSTING)
            registers = semihosting_as_syscall(machine->host, registers.args[0], registers.args[1]);
        ThreadCall call = {.machine = machine,
                           .personality = personality,
                           .warp = warp,
                           .lane = lane,
                           .thread = machine_thread_id(machine, warp, lane),
                           .number = registers.number,
                           .args = registers.args,
                           .outcome = outcome};
        int64_t result = dispatch(&call, &registers);
        if (machine->config.debugged && result == -EINTR && lane == lanes_first(event->path.lanes))
            return false;
        if (result != NO_RESULT)
            machine->target->write_syscall_result(warp->cpu, lane, result);
    }
    return true;
}

bool syscalls_conclude(Machine *machine, Warp *warp, const Event *event, const CallOutcome *outcome)
{
    if (outcome->fault.lanes) {
        machine_stop(machine, (Stop){.kind = STOP_FAULT,
                                     .warp = warp,
                                     .pc = event->path.pc,
                                     .fault = outcome->fault,
                                     .signal = outcome->signal});
    } else if (outcome->ends_program) {
        threads_end_program(machine);
    } else {
        threads_proceed(machine, warp, event, outcome->fates);
        futex_wake_chosen(machine);
    }
    return !machine_has_ended(machine);
}

bool syscalls_change_threads(const Machine *machine, const Personality *personality,
                             const Warp *warp, const Event *event)
{
    Syscall call;
    machine->target->read_syscall(warp->cpu, lanes_first(event->path.lanes), &call);
    unsigned properties = find_row(call.number)->properties;
    bool is_main = machine_is_main(machine, warp);
    return properties & CHANGES_THREADS || (properties & SLEEPS && (personality || !is_main)) ||
           (properties & LAUNCHES && is_main && machine_in_launch(machine));
}
