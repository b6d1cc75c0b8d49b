#include "emu/env/bare/startup.h"

#include "emu/machine/machine.h"

#define NO_TARGET UINT64_MAX

enum { SHORT_INSTRUCTION = 2, LONG_INSTRUCTION = 4 };
enum { ARGC_REGISTER = 10, ARGV_REGISTER = 11, MAX_STARTUP_LENGTH = 64 };

static GuestAddr offset_from(const Machine *machine, GuestAddr pc, int64_t offset)
{
    return (pc + (uint64_t)offset) & (UINT64_MAX >> (64 - machine->isa.xlen));
}

/* A far jump adds its offset to what the auipc before it has made. */
static GuestAddr target_of(const Machine *machine, GuestAddr pc, const Instruction *jump)
{
    Instruction upper;
    if (!jump->indirect)
        return offset_from(machine, pc, jump->offset);
    if (!machine_decode(machine, pc - LONG_INSTRUCTION, &upper) || upper.writes != jump->base)
        return NO_TARGET;
    return offset_from(machine, pc - LONG_INSTRUCTION, upper.offset + jump->offset);
}

static bool is_call(const Machine *machine, const Instruction *instruction)
{
    return instruction->jumps && instruction->writes == machine->target->debug->return_address;
}

/* Where the call that returns to `pc` leads. */
static GuestAddr callee_before(const Machine *machine, GuestAddr pc)
{
    for (unsigned length = LONG_INSTRUCTION; length; length -= SHORT_INSTRUCTION) {
        Instruction call;
        if (machine_decode(machine, pc - length, &call) && call.length == length &&
            is_call(machine, &call))
            return target_of(machine, pc - length, &call);
    }
    return NO_TARGET;
}

/* Without symbols, picolibc's start-up code is known by its shape: it runs straight from the entry
 * point to `end`, and its last call has an argc and an argv of zero. */
static bool ends_stripped_picolibc(const Machine *machine, GuestAddr end)
{
    const uint64_t arguments = 1 << ARGC_REGISTER | 1 << ARGV_REGISTER;
    uint64_t zeroed = 0;
    GuestAddr pc = machine->program->entry;
    Instruction next;
    for (unsigned i = 0; i < MAX_STARTUP_LENGTH && machine_decode(machine, pc, &next); i++) {
        if (pc + next.length == end)
            return (zeroed & arguments) == arguments;
        if (is_call(machine, &next))
            zeroed = 0;
        else if (next.adds_offset && !next.base && !next.offset)
            zeroed |= (uint64_t)1 << next.writes;
        pc = next.jumps && !next.writes ? target_of(machine, pc, &next) : pc + next.length;
    }
    return false;
}

bool startup_has_ended(const Machine *machine, GuestAddr pc)
{
    const DebugTarget *debug = machine->target->debug;
    uint64_t return_address = 0;
    debug->read_register(machine->main.cpu, 0, debug->return_address, &return_address);
    GuestAddr callee = return_address == pc ? callee_before(machine, pc) : NO_TARGET;
    if (callee == NO_TARGET)
        return false;
    const char *name = debuginfo_symbol(machine->debug_info, callee);
    return name ? g_str_equal(name, "main") : ends_stripped_picolibc(machine, pc);
}
