#include "emu/env/bare/input_end.h"

#include <errno.h>

#include "emu/env/calls/semihosting.h"
#include "emu/env/syscalls.h"
#include "emu/machine/machine.h"

#define KEEP_LOW_BYTE ((uint32_t)0x0ff57513) /* andi a0, a0, 255 */

enum { PICOLIBC_EOF = -2, STATUS_REFUSED = 125 };

static bool caller_keeps_low_byte(const Machine *machine, GuestAddr return_address)
{
    uint32_t instruction = 0;
    memory_peek(machine->memory, return_address, &instruction, sizeof instruction);
    return instruction == KEEP_LOW_BYTE;
}

/* picolibc's getc understands PICOLIBC_EOF. Its read, which uses the same function, does not. */
static bool is_for_picolibc_getc(const Machine *machine, GuestAddr pc, const uint64_t *registers)
{
    g_autoptr(GArray) frames =
        debuginfo_backtrace(machine->debug_info, machine->memory, pc, registers, 3);
    return frames->len >= 3 &&
           g_str_equal(g_array_index(frames, Frame, 1).function, "sys_semihost_getc") &&
           strstr(g_array_index(frames, Frame, 2).function, "getc");
}

/* Returns READC's result. picolibc cuts that down to a byte, so the call returns past the cut. */
static int64_t report_end(Machine *machine, Warp *warp, GuestAddr pc)
{
    const DebugTarget *debug = machine->target->debug;
    uint64_t registers[UNWIND_REGISTERS];
    machine->target->read_registers(warp->cpu, 0, registers);
    GuestAddr return_address = registers[debug->return_address];
    if (!caller_keeps_low_byte(machine, return_address))
        return -1;
    if (is_for_picolibc_getc(machine, pc, registers)) {
        debug->write_register(warp->cpu, 0, debug->return_address,
                              return_address + sizeof KEEP_LOW_BYTE);
        return PICOLIBC_EOF;
    }
    semihosting_tell_user(machine->host,
                          "the program reads past the end of its input, and would take that for "
                          "the byte 0xff; read with stdio and keep the program's symbols, or open "
                          "/dev/stdin\n");
    machine_exit(machine, STATUS_REFUSED);
    return -1;
}

bool input_end_takes_call(Machine *machine, Warp *warp, const Event *event)
{
    Syscall call;
    machine->target->read_syscall(warp->cpu, lanes_first(event->path.lanes), &call);
    if (!machine_is_main(machine, warp) || call.args[0] != SEMI_READC)
        return false;
    call = semihosting_as_syscall(machine->host, SEMI_READC, 0);
    int64_t result = host_syscall(machine->host, MAIN_THREAD, &call);
    if (result == -EINTR)
        return true; /* the call will be made again */
    if (result < 0)
        result = report_end(machine, warp, event->path.pc);
    machine->target->write_syscall_result(warp->cpu, 0, result);
    machine->target->proceed(machine_engine(machine, warp), warp->cpu, event->next_pc, 0, 0);
    return true;
}
