#include "gdb/control/preview.h"

Preview *preview_new(const Machine *machine, GdbThread thread, Warp *warp, unsigned lane)
{
    const DebugTarget *debug = machine->target->debug;
    debug->complete_memory(warp->cpu);
    Preview *preview = g_new(Preview, 1);
    *preview = (Preview){
        .thread = thread,
        .block = warp->block->id,
        .warp = warp->id,
        .lane = lane,
        .cpu = debug->copy(warp->cpu),
        .pc = debug->path_of(warp->cpu, lane).pc,
        .exact = true,
        .target = machine->target,
    };
    return preview;
}

void preview_free(Preview *preview)
{
    preview->target->cpu_free(preview->cpu);
    g_free(preview);
}

void preview_overlay(const GArray *stores, GuestAddr address, uint8_t *bytes, size_t size)
{
    for (guint i = 0; i < stores->len; i++) {
        const PreviewStore *store = &g_array_index(stores, PreviewStore, i);
        for (unsigned byte = 0; byte < store->size; byte++) {
            if (store->address + byte - address < size)
                bytes[store->address + byte - address] = store->bytes[byte];
        }
    }
}

static bool dry_run_access(Preview *preview, const Machine *machine, Engine *engine,
                           const Instruction *instruction, GArray *stores)
{
    const DebugTarget *debug = machine->target->debug;
    PreviewStore store = {.thread = preview->thread,
                          .address = debug->address(preview->cpu, preview->lane, instruction),
                          .size = instruction->size};
    uint8_t real[sizeof store.bytes];
    if (!memory_peek(machine->memory, store.address, real, store.size))
        return false;
    memcpy(store.bytes, real, store.size);
    preview_overlay(stores, store.address, store.bytes, store.size);

    memory_poke(machine->memory, store.address, store.bytes, store.size);
    bool ran = debug->dry_run(engine, preview->cpu);
    memory_peek(machine->memory, store.address, store.bytes, store.size);
    memory_poke(machine->memory, store.address, real, store.size);
    if (ran && (instruction->access & ACCESS_WRITE))
        g_array_append_val(stores, store);
    return ran;
}

void preview_step(Preview *preview, const Machine *machine, Engine *engine, GArray *stores)
{
    const DebugTarget *debug = machine->target->debug;
    Instruction instruction = {.length = 2, .synchronous = true};
    machine_decode(machine, preview->pc, &instruction);
    debug->isolate(preview->cpu, preview->lane);
    bool ran = !instruction.synchronous &&
               (instruction.access ? dry_run_access(preview, machine, engine, &instruction, stores)
                                   : debug->dry_run(engine, preview->cpu));
    if (!ran)
        debug->move(preview->cpu, preview->lane, preview->pc + instruction.length, 0);
    preview->exact &= ran;
    preview->pc = debug->path_of(preview->cpu, preview->lane).pc;
}
