/* Vortex's address space: RAM from the end of the console to the end of local memory. */
#include "emu/env/vortex/state.h"
#include "emu/memory/space.h"

/* The console is left unmapped, so that a store to it faults. */
bool vortex_map_memory(Machine *machine, GError **error)
{
    GuestAddr start = CONSOLE_START + CONSOLE_SIZE;
    GuestAddr end = local_memory_start(machine) + LOCAL_MEMORY_SIZE;
    memory_unmap(machine->memory, 0, start);
    return memory_reserve(machine->memory, start, end - start, ACCESS_ALL) ||
           space_refuse(error, "Vortex's RAM");
}

void vortex_show_local_memory(Machine *machine, const Warp *warp)
{
    Vortex *vortex = vortex_of(machine);
    GuestAddr start = local_memory_start(machine);
    if (machine_is_main(machine, warp) || warp->block->id == vortex->local_owner)
        return;
    memory_peek(machine->memory, start, vortex->local_memories[vortex->local_owner],
                LOCAL_MEMORY_SIZE);
    FOR_EACH_OBSERVER (observer, machine, bank_switched)
        observer->bank_switched(observer->context, start, LOCAL_MEMORY_SIZE, vortex->local_owner,
                                warp->block->id);
    vortex->local_owner = warp->block->id;
    memory_poke(machine->memory, start, vortex->local_memories[vortex->local_owner],
                LOCAL_MEMORY_SIZE);
}
