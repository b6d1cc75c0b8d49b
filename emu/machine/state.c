#include "emu/machine/state.h"

static void archive_engine(const Machine *machine, Archive *archive, Engine *engine)
{
    size_t size = 0;
    void *state = engine ? machine->target->engine_state(engine, &size) : NULL;
    archive_bytes(archive, state, size);
}

/* Each part archives its own state. The warps come first, since others point at them. */
static void archive_machine(Machine *machine, Archive *archive)
{
    residency_archive(machine, archive);
    machine->current = residency_archive_warp(machine, archive, machine->current);
    ARCHIVE(archive, machine->stop);
    machine->stop.warp = residency_archive_warp(machine, archive, machine->stop.warp);
    ARCHIVE(archive, machine->failed_thread);
    ARCHIVE(archive, machine->failed_status);
    ARCHIVE(archive, machine->scheduler);
    ARCHIVE(archive, machine->main_counters);
    ARCHIVE(archive, machine->main_block);
    archive_engine(machine, archive, machine->main_engine);
    archive_engine(machine, archive, machine->warp_engine);

    launch_archive(&machine->launch, archive);
    progress_archive(&machine->progress, archive);
    if (machine->environment.ops->archive)
        machine->environment.ops->archive(machine, archive);
    host_archive(machine->host, archive);
    archive_array(archive, machine->memory->regions);
    futexes_archive(machine, archive);
}

size_t state_size_bound(const Machine *machine)
{
    enum { SMALL_PARTS = 8 << 20 }; /* those that do not grow, or only up to a fixed number */
    const Launch *launch = &machine->launch;
    size_t size = SMALL_PARTS + launch->tls_image->len + launch->tallies->len * sizeof(KernelTally);
    for (unsigned i = 0; i < machine->memory->stacks.warps; i++) {
        const Cpu *cpu = machine->residency.warps[i].cpu;
        size += sizeof(Warp) + (cpu ? machine->target->cpu_size(cpu) : 0);
    }
    return size + machine->futexes.waiting.length * (sizeof(Waiter) + sizeof(int64_t));
}

size_t state_save(Machine *machine, uint8_t *image)
{
    Archive archive = {.next = image};
    archive_machine(machine, &archive);
    return (size_t)(archive.next - image);
}

void state_load(Machine *machine, uint8_t *image)
{
    archive_machine(machine, &(Archive){.next = image, .loading = true});
    machine->memory->version++; /* code, permissions and polls may all have changed */
}
