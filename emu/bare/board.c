#include "emu/bare/board.h"

#include "emu/bare/startup.h"
#include "emu/host/abi.h"
#include "emu/machine.h"

enum { HTIF_WORD = 8, HTIF_CONSOLE_WRITE = 0x0101 };

static void exit_with(Machine *machine, uint64_t status)
{
    /* A failure must not wrap round to success. */
    machine->stop = (Stop){.kind = STOP_EXITED, .status = (uint8_t)status ?: status != 0};
}

static void answer(Machine *machine, uint64_t reply)
{
    memory_poke(machine->memory, machine->program->to_host, &(uint64_t){0}, HTIF_WORD);
    if (machine->program->from_host)
        memory_poke(machine->memory, machine->program->from_host, &reply, HTIF_WORD);
}

/* The block holds a call's number and arguments, and gets its result. */
static void serve_call_block(Machine *machine, GuestAddr block)
{
    Syscall call = {0};
    memory_read(machine->memory, block, &call, sizeof call);
    if (call.number == RVSIMT_SYS_EXIT || call.number == RVSIMT_SYS_EXIT_GROUP) {
        exit_with(machine, call.args[0]);
        return;
    }
    int64_t result = host_syscall(machine->host, MAIN_THREAD, &call);
    memory_write(machine->memory, block, &result, sizeof result);
    answer(machine, 1);
}

static uint64_t pending_command(const Machine *machine)
{
    uint64_t command = 0;
    if (machine->program->to_host)
        memory_peek(machine->memory, machine->program->to_host, &command, sizeof command);
    return command;
}

static void obey_htif(Machine *machine)
{
    uint64_t command = pending_command(machine), device = command >> 48;
    if (device == HTIF_CONSOLE_WRITE)
        host_syscall(machine->host, MAIN_THREAD,
                     &(Syscall){RVSIMT_SYS_PUTC, {1, (uint8_t)command}});
    if (device)
        answer(machine, device << 48);
    else if (command & 1)
        exit_with(machine, command >> 1);
    else if (command)
        serve_call_block(machine, command);
}

/* RV32 stores a command in two halves, low first. Some programs store only that, repeatedly. */
static bool store_to_host(Machine *machine, Warp *warp, const Event *event)
{
    const DebugTarget *debug = machine->target->debug;
    GuestAddr to_host = machine->program->to_host;
    Instruction store;
    if (!to_host || event->fault.kind != FAULT_STORE ||
        event->fault.address - to_host >= HTIF_WORD ||
        !machine_decode(machine, event->path.pc, &store) || store.access != ACCESS_WRITE ||
        store.reads[1] >= FIRST_FLOAT_OPERAND)
        return false;
    FOR_EACH_LANE (lane, event->path.lanes) {
        GuestAddr address = debug->address(warp->cpu, lane, &store);
        bool repeats = pending_command(machine) != 0;
        uint64_t value = 0;
        debug->read_register(warp->cpu, lane, store.reads[1], &value);
        memory_poke(machine->memory, address, &value, store.size);
        if (machine->stop.kind == STOP_NONE &&
            (repeats || address + store.size == to_host + HTIF_WORD))
            obey_htif(machine);
    }
    machine->target->proceed(machine_engine(machine, warp), warp->cpu, event->next_pc, 0, 0);
    return true;
}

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

bool board_takes(Machine *machine, Warp *warp, const Event *event)
{
    if (event->kind == EVENT_FAULT && store_to_host(machine, warp, event))
        return true;
    return (event->kind == EVENT_FAULT ||
            (event->kind == EVENT_SYSCALL && call_is_for_handler(machine, warp, event))) &&
           machine->target->trap(machine_engine(machine, warp), warp->cpu, event);
}

/* picolibc's default start-up code ends in a jump to itself, with main's result in place. */
static ProbeVerdict meet_endless_jump(void *context, GuestAddr pc, LaneMask lanes G_GNUC_UNUSED)
{
    Machine *machine = context;
    Syscall registers;
    if (pending_command(machine)) {
        obey_htif(machine);
    } else if (machine->semihosted && machine_is_main(machine, machine->current) &&
               startup_has_ended(machine, pc)) {
        machine->target->read_syscall(machine->current->cpu, 0, &registers);
        exit_with(machine, (uint8_t)registers.args[0]);
    }
    return machine->stop.kind == STOP_NONE ? PROBE_CONTINUE : PROBE_STOP;
}

void board_init(Machine *machine)
{
    const Program *program = machine->program;
    if (memory_allows(machine->memory, program->to_host, HTIF_WORD, 0) && program->to_host)
        memory_map(machine->memory, program->to_host, HTIF_WORD, ACCESS_READ);
    machine->semihosted = program->has_semihosting;
    machine->end_probe =
        (Probe){.hit = meet_endless_jump, .context = machine, .classes = PROBE_ENDLESS_JUMPS};
    probes_add(&machine->probes, &machine->end_probe);
}
