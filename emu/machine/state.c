#include "emu/machine/state.h"

#include "emu/base/archive.h"

/* The array of warps is made anew when a launch wants other stacks, so saved pointers into it have
 * to follow. Saving is the case in which they stay. */
typedef struct {
    uintptr_t saved;
    size_t count;
    Warp *now;
} WarpMove;

static Warp *moved(const WarpMove *move, const Warp *warp)
{
    size_t index = ((uintptr_t)warp - move->saved) / sizeof(Warp);
    return index < move->count ? &move->now[index] : (Warp *)warp;
}

static void resize_warps(Machine *machine, unsigned old_count, unsigned count)
{
    Warp **warps = &machine->residency.warps;
    for (unsigned i = 0; i < old_count; i++)
        g_clear_pointer(&(*warps)[i].cpu, machine->target->cpu_free);
    g_free(*warps);
    *warps = g_new0(Warp, count);
}

static WarpMove archive_residency(Archive *archive, Machine *machine)
{
    Residency *residency = &machine->residency;
    Stacks *stacks = &machine->memory->stacks;
    unsigned old_count = stacks->warps;
    ARCHIVE(archive, *stacks);
    if (stacks->warps != old_count)
        resize_warps(machine, old_count, stacks->warps);

    WarpMove move = {.count = stacks->warps, .now = residency->warps};
    ARCHIVE(archive, *residency);
    move.saved = (uintptr_t)residency->warps;
    residency->warps = move.now;
    for (unsigned slot = 0; slot < MAX_RESIDENT_BLOCKS; slot++)
        residency->slots[slot].warps = moved(&move, residency->slots[slot].warps);
    return move;
}

static void archive_engine(Archive *archive, const Machine *machine, Engine *engine)
{
    size_t size = 0;
    void *state = engine ? machine->target->engine_state(engine, &size) : NULL;
    archive_bytes(archive, state, size);
}

static void archive_warp(Archive *archive, const Machine *machine, Warp *warp)
{
    const Target *target = machine->target;
    Cpu *own = warp->cpu;
    ARCHIVE(archive, *warp);
    if (!warp->cpu) {
        g_clear_pointer(&own, target->cpu_free);
        return;
    }
    warp->cpu = own ? own : target->cpu_new(machine->warp_engine, &(WarpStacks){0});
    archive_bytes(archive, warp->cpu, target->cpu_size(warp->cpu));
}

static void archive_tallies(Archive *archive, Launch *launch)
{
    guint count = archive_count(archive, launch->tallies->len), running = 0;
    g_ptr_array_find(launch->tallies, launch->tally, &running);
    g_ptr_array_set_size(launch->tallies, (gint)count);
    g_hash_table_remove_all(launch->tallies_by_entry);
    for (guint i = 0; i < count; i++) {
        if (!launch->tallies->pdata[i])
            launch->tallies->pdata[i] = g_new0(KernelTally, 1);
        KernelTally *tally = launch->tallies->pdata[i];
        ARCHIVE(archive, *tally);
        g_hash_table_insert(launch->tallies_by_entry, GSIZE_TO_POINTER(tally->entry), tally);
    }
    ARCHIVE(archive, running);
    launch->tally = count ? launch->tallies->pdata[running] : NULL;
}

static void archive_launch(Archive *archive, Launch *launch)
{
    ARCHIVE(archive, *launch);
    GByteArray *tls = launch->tls_image;
    g_byte_array_set_size(tls, archive_count(archive, tls->len));
    archive_bytes(archive, tls->data, tls->len);
    launch->kernel.tls_image = tls->data;
    archive_tallies(archive, launch);
}

static void archive_futexes(Archive *archive, Futexes *futexes, const WarpMove *move)
{
    guint count = archive_count(archive, futexes->waiting.length);
    while (futexes->waiting.length > count)
        g_free(g_queue_pop_tail(&futexes->waiting));
    while (futexes->waiting.length < count)
        g_queue_push_tail(&futexes->waiting, g_new0(Waiter, 1));
    for (const GList *link = futexes->waiting.head; link; link = link->next) {
        Waiter *waiter = link->data;
        ARCHIVE(archive, *waiter);
        waiter->warp = moved(move, waiter->warp);
    }
}

static void archive_addresses(Archive *archive, GHashTable *addresses)
{
    guint count = archive_count(archive, g_hash_table_size(addresses));
    g_autofree gpointer *pcs =
        archive->loading ? g_new(gpointer, count) : g_hash_table_get_keys_as_array(addresses, NULL);
    archive_bytes(archive, pcs, count * sizeof(gpointer));
    if (!archive->loading)
        return;
    g_hash_table_remove_all(addresses);
    for (guint i = 0; i < count; i++)
        g_hash_table_add(addresses, pcs[i]);
}

static void archive_outcome(Archive *archive, Machine *machine, const WarpMove *move)
{
    archive_bytes(archive, &machine->current, sizeof(Warp *));
    machine->current = moved(move, machine->current);
    ARCHIVE(archive, machine->stop);
    machine->stop.warp = moved(move, machine->stop.warp);
    ARCHIVE(archive, machine->failed_thread);
    ARCHIVE(archive, machine->failed_status);
}

static void archive_machine(Archive *archive, Machine *machine)
{
    WarpMove move = archive_residency(archive, machine);
    archive_outcome(archive, machine, &move);
    ARCHIVE(archive, machine->scheduler);
    ARCHIVE(archive, machine->main_counters);
    ARCHIVE(archive, machine->main_block);
    archive_engine(archive, machine, machine->main_engine);
    archive_engine(archive, machine, machine->warp_engine);
    archive_warp(archive, machine, &machine->main);
    for (size_t i = 0; i < move.count; i++)
        archive_warp(archive, machine, &move.now[i]);

    archive_launch(archive, &machine->launch);
    ARCHIVE(archive, machine->progress);
    archive_addresses(archive, machine->progress.poll_probe.addresses);
    ARCHIVE(archive, machine->semihosted);
    if (machine->process) {
        ARCHIVE(archive, *machine->process);
        archive_addresses(archive, machine->process->entry_probe.addresses);
    }
    host_archive(machine->host, archive);
    archive_array(archive, machine->memory->regions);
    archive_futexes(archive, &machine->futexes, &move);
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
    return size + machine->futexes.waiting.length * sizeof(Waiter);
}

size_t state_save(Machine *machine, uint8_t *image)
{
    Archive archive = {.next = image};
    archive_machine(&archive, machine);
    return (size_t)(archive.next - image);
}

void state_load(Machine *machine, uint8_t *image)
{
    archive_machine(&(Archive){.next = image, .loading = true}, machine);
    machine->memory->version++; /* code, permissions and polls may all have changed */
}
