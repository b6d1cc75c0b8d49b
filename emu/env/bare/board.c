#include "emu/env/bare/board.h"

#include "emu/base/abi.h"
#include "emu/env/bare/htif.h"
#include "emu/env/bare/input_end.h"
#include "emu/env/bare/startup.h"
#include "emu/machine/machine.h"

/* picolibc's semihosting start-up code sets a trap handler too, so that alone does not make ecall
 * the handler's. */
static bool call_is_for_handler(const Machine *machine, const Warp *warp, const Event *event)
{
    Syscall call;
    machine->target->read_syscall(warp->cpu, lanes_first(event->path.lanes), &call);
    return machine->program->to_host ||
           !(host_serves(call.number) || call.number == RVSIMT_SYS_EXIT ||
             call.number == RVSIMT_SYS_EXIT_GROUP || call.number == RVSIMT_SYS_FUTEX);
}

static bool trap(Machine *machine, Warp *warp, const Event *event)
{
    return machine->target->trap(machine_engine(machine, warp), warp->cpu, event);
}

bool board_takes(Machine *machine, Warp *warp, const Event *event)
{
    switch (event->kind) {
    case EVENT_FAULT:
        return htif_takes_store(machine, warp, event) || trap(machine, warp, event);
    case EVENT_SYSCALL:
        return call_is_for_handler(machine, warp, event) && trap(machine, warp, event);
    case EVENT_SEMIHOSTING:
        machine->semihosted = true;
        return input_end_takes_call(machine, warp, event);
    default:
        return false;
    }
}

/* Finding out is slow, and the answer stays the same while the thread stays in its loop. */
static bool has_just_arrived(Machine *machine)
{
    uint64_t issued = machine->target->issued(machine->main.cpu);
    bool is_new = issued != machine->end_checked_until;
    machine->end_checked_until = issued + 1;
    return is_new;
}

/* picolibc's default start-up code ends in a jump to itself, with main's result in place. */
static ProbeVerdict on_endless_jump(void *context, GuestAddr pc, LaneMask lanes G_GNUC_UNUSED)
{
    Machine *machine = context;
    if (!htif_handle_pending(machine) && machine->semihosted &&
        machine_is_main(machine, machine->current) && has_just_arrived(machine) &&
        startup_has_ended(machine, pc)) {
        Syscall registers;
        machine->target->read_syscall(machine->current->cpu, 0, &registers);
        machine->stop = (Stop){.kind = STOP_EXITED, .status = (uint8_t)registers.args[0]};
    }
    return machine->stop.kind == STOP_NONE ? PROBE_CONTINUE : PROBE_STOP;
}

void board_init(Machine *machine)
{
    htif_init(machine);
    machine->semihosted = machine->program->has_semihosting;
    machine->end_probe =
        (Probe){.hit = on_endless_jump, .context = machine, .classes = PROBE_ENDLESS_JUMPS};
    probes_add(&machine->probes, &machine->end_probe);
}
