/* Faults, deadlocks and the program's end, as gdb sees them. */
#include "emu/diagnostics/diagnostics.h"
#include "gdb/control/inferior.h"

static int gdb_signal(const Machine *machine)
{
    enum { UNKNOWN = 143 };
    static const uint8_t by_linux_number[] = {0, 1, 2,  3,  4,  5,  6,  10,
                                              8, 9, 30, 11, 31, 13, 14, 15};
    if (machine->stop.kind != STOP_FAULT)
        return GDB_SIGNAL_STOP;
    unsigned number = (unsigned)(diagnose_status(machine, &machine->stop) - STATUS_SIGNAL_BASE);
    return number < G_N_ELEMENTS(by_linux_number) ? by_linux_number[number] : UNKNOWN;
}

static bool call_is_stuck(const Inferior *inferior)
{
    const Machine *machine = inferior->machine;
    return machine->stop.kind == STOP_DEADLOCK && inferior->edits.calls &&
           !machine_call_has_launched(machine);
}

bool stops_concern(const Inferior *inferior, GdbThread thread)
{
    Machine *machine = inferior->machine;
    Lane lane = thread_find(machine, thread);
    if (machine->stop.kind != STOP_FAULT)
        return true;
    return lane.warp == machine->stop.warp && (machine->stop.fault.lanes & lane_bit(lane.lane));
}

static GdbThread culprit(const Inferior *inferior)
{
    const Machine *machine = inferior->machine;
    if (inferior->forward.request.alone)
        return inferior->forward.request.thread;
    if (call_is_stuck(inferior))
        return thread_running(inferior);
    Path culprits;
    const Warp *warp = diagnose_culprits(machine, &machine->stop, &culprits);
    return thread_of(machine, warp, lanes_first(culprits.lanes));
}

static void report_end(Inferior *inferior, int status, GdbStop stop)
{
    inferior->status = status;
    inferior_report(inferior, stop);
}

void stops_report(Inferior *inferior)
{
    Machine *machine = inferior->machine;
    const Stop *stop = &machine->stop;
    if (stop->kind == STOP_IDLE || stop->kind == STOP_EXITED) {
        if (!host_side_take_turn(inferior))
            report_end(inferior, stop->status,
                       (GdbStop){.kind = GDB_STOP_EXITED, .code = stop->status});
        return;
    }
    g_autoptr(GString) text = g_string_new("rvsimt: ");
    if (call_is_stuck(inferior))
        g_string_append(text, "a function that gdb calls runs alone, so it cannot wait for other "
                              "threads or end its own; use 'return' to leave it\n");
    else
        diagnose_stop(machine, stop, text);
    gdbstub_print(inferior->stub, text->str);
    if (stop->kind == STOP_NOTICE) {
        GdbThread guilty = stop->finding ? culprit(inferior) : 0;
        machine_dismiss_notice(machine);
        if (guilty)
            inferior_report_signal(inferior, guilty, GDB_SIGNAL_NONE);
        return;
    }
    inferior->stop_reported = true;
    inferior_report_signal(inferior, culprit(inferior), gdb_signal(machine));
}

static void pass_ebreak(Inferior *inferior)
{
    Machine *machine = inferior->machine;
    const Warp *warp = machine->stop.warp;
    GuestAddr pc = machine->stop.pc;
    Instruction instruction;
    if (machine->target->active_path(warp->cpu).pc != pc ||
        !machine_decode(machine, pc, &instruction))
        return;
    machine->target->proceed(machine_engine(machine, warp), warp->cpu, pc + instruction.length, 0,
                             0);
}

/* Passing on the signal runs its handler, or else ends the program, or on a device the launch.
 * Without it, or once the user has changed something, the machine tries again. */
bool stops_overcome(Inferior *inferior, int signal)
{
    Machine *machine = inferior->machine;
    const Stop *stop = &machine->stop;
    bool reported = inferior->stop_reported && stop->kind != STOP_NONE;
    inferior->stop_reported = false;
    if (!reported)
        return true;
    if (signal && !inferior->edits.any) {
        if (host_side_take_turn(inferior))
            return true;
        history_edit(inferior->history);
        if (machine_pass_fault(machine))
            return true;
        int status = diagnose_status(machine, stop);
        report_end(inferior, status,
                   stop->kind == STOP_FAULT
                       ? (GdbStop){.kind = GDB_STOP_TERMINATED, .code = gdb_signal(machine)}
                       : (GdbStop){.kind = GDB_STOP_EXITED, .code = status});
        return false;
    }
    history_edit(inferior->history);
    if (stop->kind == STOP_FAULT && stop->fault.kind == FAULT_BREAKPOINT)
        pass_ebreak(inferior);
    machine_retry(machine);
    return true;
}
