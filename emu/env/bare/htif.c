#include "emu/env/bare/htif.h"

#include <errno.h>
#include <unistd.h>

#include "emu/base/abi.h"
#include "emu/env/syscalls.h"
#include "emu/machine/machine.h"

enum { WORD = 8, HALF = 4, PAYLOAD_BITS = 48 };

/* What a command has above its payload: a device, and a request to it. */
enum { SYSTEM_CALL = 0x0000, CONSOLE_READ = 0x0100, CONSOLE_WRITE = 0x0101 };

enum { CONSOLE_HAS_BYTE = 0x100 };

/* The stores of a command's two halves lie within so many bytes of code. */
enum { PAIR_DISTANCE = 16 };

static uint64_t read_word(const Machine *machine, GuestAddr address)
{
    uint64_t word = 0;
    if (address)
        memory_peek(machine->memory, address, &word, WORD);
    return word;
}

static void answer(Machine *machine, uint64_t request, uint64_t payload)
{
    uint64_t word = request << PAYLOAD_BITS | payload;
    if (machine->program->from_host)
        memory_poke(machine->memory, machine->program->from_host, &word, WORD);
}

static int64_t exit_with(Machine *machine, uint64_t status)
{
    /* A failure must not wrap round to success. */
    machine_exit(machine, (uint8_t)status ?: status != 0);
    return 0;
}

/* The block holds a call's number and arguments, and gets its result. */
static int64_t serve_call_block(Machine *machine, GuestAddr block)
{
    HtifCall call = {0};
    memory_read(machine->memory, block, &call, sizeof call);
    if (call.number == RVSIMT_SYS_EXIT || call.number == RVSIMT_SYS_EXIT_GROUP)
        return exit_with(machine, call.args[0]);
    int64_t result = htif_call(machine, &call);
    if (result != -EINTR) {
        memory_write(machine->memory, block, &result, sizeof result);
        answer(machine, SYSTEM_CALL, 1);
    }
    return result;
}

/* At the end of the input there is no answer, as when nobody types. */
static int64_t read_console(Machine *machine)
{
    GuestAddr place = machine->program->from_host;
    int64_t count = host_syscall(machine->host, MAIN_THREAD,
                                 &(Syscall){RVSIMT_SYS_READ, {STDIN_FILENO, place, 1}});
    if (count == 1)
        answer(machine, CONSOLE_READ, CONSOLE_HAS_BYTE | (uint8_t)read_word(machine, place));
    return count;
}

/* Its answer must not replace input that the program has yet to take. */
static int64_t write_console(Machine *machine, uint8_t byte)
{
    host_syscall(machine->host, MAIN_THREAD, &(Syscall){RVSIMT_SYS_PUTC, {STDOUT_FILENO, byte}});
    if (read_word(machine, machine->program->from_host) >> PAYLOAD_BITS != CONSOLE_READ)
        answer(machine, CONSOLE_WRITE, CONSOLE_HAS_BYTE | byte);
    return 0;
}

static int64_t carry_out(Machine *machine, uint64_t command)
{
    unsigned request = (unsigned)(command >> PAYLOAD_BITS);
    switch (request) {
    case SYSTEM_CALL:
        return command & 1 ? exit_with(machine, command >> 1) : serve_call_block(machine, command);
    case CONSOLE_READ:
        return read_console(machine);
    case CONSOLE_WRITE:
        return write_console(machine, (uint8_t)command);
    default:
        return host_refuse(machine->host, ENOSYS, "command %u of HTIF device %u",
                           request & UINT8_MAX, request >> 8);
    }
}

/* Returns false if the command was interrupted, and stays in `tohost`. */
static bool handle_command(Machine *machine)
{
    GuestAddr to_host = machine->program->to_host;
    uint64_t command = read_word(machine, to_host);
    if (command && carry_out(machine, command) == -EINTR)
        return false;
    memory_poke(machine->memory, to_host, &(uint64_t){0}, WORD);
    return true;
}

bool htif_handle_pending(Machine *machine)
{
    return read_word(machine, machine->program->to_host) && handle_command(machine);
}

static bool stores_half(const Instruction *instruction, unsigned base, int64_t offset)
{
    return instruction->access == ACCESS_WRITE && instruction->size == HALF &&
           instruction->base == base && instruction->offset == offset;
}

static bool store_follows(const Machine *machine, GuestAddr start, unsigned base, int64_t offset)
{
    Instruction next;
    for (GuestAddr pc = start; pc < start + PAIR_DISTANCE; pc += next.length) {
        if (!machine_decode(machine, pc, &next) || next.jumps)
            return false;
        if (next.access)
            return stores_half(&next, base, offset);
    }
    return false;
}

static bool store_precedes(const Machine *machine, GuestAddr pc, unsigned base, int64_t offset)
{
    Instruction earlier;
    for (unsigned distance = 2; distance <= PAIR_DISTANCE; distance += 2) {
        if (machine_decode(machine, pc - distance, &earlier) && stores_half(&earlier, base, offset))
            return true;
    }
    return false;
}

/* Whether the code goes round a loop before it can store anything more. */
static bool wait_follows(const Machine *machine, GuestAddr start)
{
    Instruction next;
    for (GuestAddr pc = start; pc < start + PAIR_DISTANCE; pc += next.length) {
        if (!machine_decode(machine, pc, &next) || (next.access & ACCESS_WRITE))
            return false;
        if (next.jumps)
            return !next.writes && !next.indirect && next.offset <= 0;
    }
    return false;
}

/* RV32 stores a command in two halves, in either order. Some programs store only the low one. */
static bool completes_command(const Machine *machine, const Event *event, const Instruction *store,
                              GuestAddr address)
{
    GuestAddr to_host = machine->program->to_host;
    if (store->size == WORD || read_word(machine, to_host))
        return true;
    if (address + store->size == to_host + WORD)
        return !store_follows(machine, event->next_pc, store->base, store->offset - HALF);
    return wait_follows(machine, event->next_pc) ||
           (store_precedes(machine, event->path.pc, store->base, store->offset + HALF) &&
            !store_follows(machine, event->next_pc, store->base, store->offset + HALF));
}

static uint64_t stored_value(const DebugTarget *debug, const Warp *warp, unsigned lane,
                             const Instruction *store)
{
    unsigned operand = store->reads[1];
    uint64_t value = 0;
    /* A debugger numbers the float registers from just after the PC. */
    debug->read_register(
        warp->cpu, lane,
        operand < FIRST_FLOAT_OPERAND ? operand : debug->pc + 1 + operand - FIRST_FLOAT_OPERAND,
        &value);
    return value;
}

bool htif_takes_store(Machine *machine, Warp *warp, const Event *event)
{
    const DebugTarget *debug = machine->target->debug;
    GuestAddr to_host = machine->program->to_host;
    Instruction store;
    if (!to_host || event->fault.kind != FAULT_STORE || event->fault.address - to_host >= WORD ||
        !machine_decode(machine, event->path.pc, &store) || store.access != ACCESS_WRITE)
        return false;
    FOR_EACH_LANE (lane, event->path.lanes) {
        GuestAddr address = debug->address(warp->cpu, lane, &store);
        bool is_complete =
            address - to_host < WORD && completes_command(machine, event, &store, address);
        memory_poke(machine->memory, address, &(uint64_t){stored_value(debug, warp, lane, &store)},
                    store.size);
        if (is_complete && machine->stop.kind == STOP_NONE && !handle_command(machine) &&
            lane == lanes_first(event->path.lanes))
            return true; /* the store will be made again */
    }
    machine->target->proceed(machine_engine(machine, warp), warp->cpu, event->next_pc, 0, 0);
    return true;
}

void htif_init(Machine *machine)
{
    GuestAddr to_host = machine->program->to_host;
    if (to_host && memory_allows(machine->memory, to_host, WORD, 0))
        memory_map(machine->memory, to_host, WORD, ACCESS_READ);
}
