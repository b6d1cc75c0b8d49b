/* Vortex's console. Each of its bytes gathers a line, which is printed after that byte's number. */
#include "emu/env/vortex/state.h"
#include "emu/host/resources.h"
#include "emu/machine/threads.h"

/* The host holds unfinished lines by thread, and lets them go when that ends. These ids are no
 * thread's, since several may share a byte. */
static void put(Machine *machine, unsigned core, unsigned slot, char byte)
{
    ThreadId writer = ((ThreadId)1 << 32) + (ThreadId)core * CONSOLE_SIZE + slot;
    console_put(machine->host->console, STREAM_OUTPUT, writer, byte);
}

static void print(Machine *machine, unsigned core, unsigned slot, char byte)
{
    uint64_t *open_lines = &vortex_of(machine)->open_lines[core];
    if (host_is_replaying(machine->host))
        return;
    if (!(*open_lines & lane_bit(slot))) {
        g_autofree char *prefix = g_strdup_printf("#%u: ", slot);
        for (const char *next = prefix; *next; next++)
            put(machine, core, slot, *next);
    }
    put(machine, core, slot, byte);
    *open_lines = byte == '\n' ? *open_lines & ~lane_bit(slot) : *open_lines | lane_bit(slot);
}

void console_end_lines(Machine *machine)
{
    const Vortex *vortex = vortex_of(machine);
    for (unsigned core = 0; core < vortex->core_count; core++) {
        FOR_EACH_LANE (slot, vortex->open_lines[core])
            print(machine, core, slot, '\n');
    }
}

/* A warp's turn ends with its line, so that the warps' lines alternate as they do in hardware. */
bool console_takes_store(Machine *machine, Warp *warp, const Event *event)
{
    const DebugTarget *debug = machine->target->debug;
    Instruction store;
    if (event->fault.kind != FAULT_STORE || !machine_decode(machine, event->path.pc, &store) ||
        store.access != ACCESS_WRITE || store.size != 1)
        return false;
    FOR_EACH_LANE (lane, event->fault.lanes) {
        if (debug->address(warp->cpu, lane, &store) - CONSOLE_START >= CONSOLE_SIZE)
            return false;
    }
    FOR_EACH_LANE (lane, event->path.lanes) {
        GuestAddr address = debug->address(warp->cpu, lane, &store);
        uint64_t value = 0;
        debug->read_register(warp->cpu, lane, store.reads[1], &value);
        if (!(event->fault.lanes & lane_bit(lane))) {
            memory_write(machine->memory, address, &value, 1);
            continue;
        }
        print(machine, warp->block->id, (unsigned)(address - CONSOLE_START), (char)value);
        warp->gives_way |= (char)value == '\n';
    }
    threads_proceed(machine, warp, event, (LaneFates){0});
    return true;
}
