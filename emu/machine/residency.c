#include "emu/machine/residency.h"

#include "emu/machine/machine.h"
#include "emu/memory/pages.h"

static unsigned warps_per_block(const Kernel *kernel)
{
    return (kernel->block_size + kernel->warp_size - 1) / kernel->warp_size;
}

void residency_clear(Machine *machine)
{
    Residency *residency = &machine->residency;
    if (!residency->warps)
        return;
    for (unsigned i = 0; i < machine->memory->stacks.warps; i++)
        g_clear_pointer(&residency->warps[i].cpu, machine->target->cpu_free);
    g_clear_pointer(&residency->warps, g_free);
    memory_drop_stacks(machine->memory);
}

/* Leaves at least `needed` warps' stacks of this size, and as many as can be resident. */
static bool prepare_stacks(Machine *machine, uint64_t size, unsigned needed)
{
    Memory *memory = machine->memory;
    unsigned lanes = machine->config.lanes;
    uint64_t stride = page_ceiling(size) + STACK_GAP;
    uint64_t fitting = MEMORY_STACKS_SPAN / stride / lanes;
    if (fitting < needed)
        return false;
    unsigned for_jobs = (unsigned)MIN((uint64_t)needed * machine->config.jobs, fitting);
    if (memory->stacks.size == size && memory->stacks.warps >= for_jobs)
        return true;

    unsigned wanted = MAX(MAX_RESIDENT_THREADS / lanes, MAX_RESIDENT_BLOCKS);
    residency_clear(machine);
    memory->stacks = (Stacks){
        .base = memory_stacks_start(memory),
        .size = size,
        .stride = stride,
        .warps = machine->launch.kind == LAUNCH_SOLE ? needed : MAX(for_jobs, MIN(wanted, fitting)),
        .lanes = lanes,
        .word_size = machine->isa.xlen / 8,
        .row_size = machine->target->stack_row_size(machine->warp_engine),
    };
    if (!memory_make_stacks(memory))
        return false;
    machine->residency.warps = g_new0(Warp, memory->stacks.warps);
    return true;
}

/* An unmapped page precedes each slot's shared memory. */
static uint64_t shared_stride(uint32_t shared_size)
{
    return page_ceiling(shared_size) + GUEST_PAGE_SIZE;
}

GuestAddr residency_shared_address(const Machine *machine, unsigned slot)
{
    uint32_t size = machine->residency.shared_size;
    return memory_shared_start(machine->memory) + GUEST_PAGE_SIZE + slot * shared_stride(size);
}

void residency_open_shared_span(Machine *machine)
{
    machine->residency.shared_span_is_open = true;
    memory_map(machine->memory, memory_shared_start(machine->memory), MEMORY_SHARED_SPAN,
               ACCESS_READ | ACCESS_WRITE);
}

static bool prepare_shared(Machine *machine, uint32_t size)
{
    Residency *residency = &machine->residency;
    if (size != residency->shared_size) {
        memory_unmap(machine->memory, memory_shared_start(machine->memory), MEMORY_SHARED_SPAN);
        residency->shared_size = size;
        residency->shared_mapped = 0;
        if (residency->shared_span_is_open)
            residency_open_shared_span(machine);
    }
    for (; residency->shared_mapped < residency->slot_count; residency->shared_mapped++) {
        GuestAddr address = residency_shared_address(machine, residency->shared_mapped);
        if (!memory_map(machine->memory, address, size, ACCESS_READ | ACCESS_WRITE))
            return false;
    }
    return true;
}

static unsigned count_slots(const Machine *machine, const Kernel *kernel)
{
    uint64_t by_threads = MAX(MAX_RESIDENT_THREADS / kernel->block_size, machine->config.jobs);
    uint64_t by_stacks = machine->memory->stacks.warps / warps_per_block(kernel);
    uint64_t by_shared = (MEMORY_SHARED_SPAN - MEMORY_GAP) / shared_stride(kernel->shared_size);
    uint64_t by_grid = MIN(kernel->blocks, MAX_RESIDENT_BLOCKS);
    return (unsigned)MIN(MIN(by_threads, by_stacks), MIN(by_shared, by_grid));
}

/* A job takes whole blocks. So threads that run apart are dealt in turn to this many blocks, which
 * gives every job some even if they are few. It divides the number of blocks. */
static unsigned choose_thread_step(const Machine *machine)
{
    unsigned jobs = machine->config.threads_apart ? machine->config.jobs : 1;
    return jobs == 1 ? 1 : 1u << g_bit_storage(jobs - 1);
}

bool residency_prepare(Machine *machine, uint64_t stack_size)
{
    Residency *residency = &machine->residency;
    const Kernel *kernel = &machine->launch.kernel;
    unsigned warp_count = warps_per_block(kernel);
    residency->thread_step = choose_thread_step(machine);
    if (stack_size && !prepare_stacks(machine, stack_size, warp_count))
        return false;
    if (!stack_size && !residency->warps) {
        machine->memory->stacks.warps = kernel->blocks * warp_count;
        residency->warps = g_new0(Warp, machine->memory->stacks.warps);
    }
    residency->slot_count = stack_size ? count_slots(machine, kernel) : kernel->blocks;
    if (!residency->slot_count || !prepare_shared(machine, kernel->shared_size))
        return false;

    for (unsigned slot = 0; slot < residency->slot_count; slot++) {
        residency->blocks[slot] = &residency->slots[slot];
        residency->slots[slot] = (Block){
            .kernel = kernel,
            .slot = slot,
            .warp_count = warp_count,
            .warps = residency->warps + (size_t)slot * warp_count,
        };
    }
    return true;
}

bool residency_can_admit(const Machine *machine)
{
    return machine->residency.count < machine->residency.slot_count &&
           machine->launch.blocks_started < machine->launch.kernel.blocks;
}

static Cpu *new_cpu(const Machine *machine, unsigned index)
{
    const Stacks *stacks = &machine->memory->stacks;
    WarpStacks own = {0};
    if (stacks->size)
        own = (WarpStacks){stacks_bottom(stacks, index, 0), stacks->size, stacks->stride,
                           stacks_rows(stacks, index)};
    return machine->target->cpu_new(machine->warp_engine, &own);
}

ThreadPlace residency_place_of(const Machine *machine, ThreadId thread)
{
    uint64_t step = machine->residency.thread_step, span = step * machine->launch.kernel.block_size;
    return (ThreadPlace){(uint64_t)thread / span * step + (uint64_t)thread % step,
                         (uint32_t)((uint64_t)thread % span / step)};
}

static void start_block(const Machine *machine, Block *block, uint32_t id, uint32_t threads)
{
    const Residency *residency = &machine->residency;
    const Kernel *kernel = block->kernel;
    block->id = id;
    block->live_threads = threads;
    block->thread_step = machine->residency.thread_step;
    uint32_t turn = id & (block->thread_step - 1);
    block->first_thread = (ThreadId)(id - turn) * kernel->block_size + turn;

    WarpStart start = {.kernel = kernel, .block_id = block->id};
    start.shared = kernel->shared_size ? residency_shared_address(machine, block->slot) : 0;
    for (; start.warp_id < block->warp_count; start.warp_id++) {
        Warp *warp = &block->warps[start.warp_id];
        Cpu *cpu = warp->cpu ? warp->cpu : new_cpu(machine, (unsigned)(warp - residency->warps));
        start.lanes =
            threads
                ? lanes_below(MIN(kernel->warp_size, threads - start.warp_id * kernel->warp_size))
                : 0;
        *warp = (Warp){.cpu = cpu, .block = block, .id = start.warp_id, .live = start.lanes};
        machine->target->start(cpu, &start);
    }
}

void residency_start_block(const Machine *machine, Block *block, uint32_t id)
{
    start_block(machine, block, id, block->kernel->block_size);
}

void residency_start_empty_block(const Machine *machine, Block *block, uint32_t id)
{
    start_block(machine, block, id, 0);
}

void residency_admit(Machine *machine)
{
    Residency *residency = &machine->residency;
    residency_start_block(machine, residency->blocks[residency->count++],
                          machine->launch.blocks_started++);
}

static uint64_t order_of(const Block *block)
{
    return block->live_threads ? block->id : UINT64_MAX;
}

void residency_sort(Residency *residency)
{
    Block **blocks = residency->blocks;
    residency->count = 0;
    for (unsigned i = 0; i < residency->slot_count; i++) {
        Block *block = blocks[i];
        unsigned place = i;
        for (; place > 0 && order_of(blocks[place - 1]) > order_of(block); place--)
            blocks[place] = blocks[place - 1];
        blocks[place] = block;
        residency->count += block->live_threads != 0;
    }
}

void residency_retire(Machine *machine, unsigned index)
{
    Residency *residency = &machine->residency;
    Block *ended = residency->blocks[index];
    for (residency->count--; index < residency->count; index++)
        residency->blocks[index] = residency->blocks[index + 1];
    residency->blocks[index] = ended;
    machine->launch.blocks_ended++;
}

void residency_evict_all(Machine *machine)
{
    FOR_EACH_WARP (warp, machine) {
        warp->block->live_threads = warp->block->threads_at_barrier = 0;
        warp->live = warp->at_barrier = 0;
    }
    machine->residency.count = 0;
}

/* ---- Saving and loading ---- */

static void resize_warps(Machine *machine, unsigned old_count, unsigned count)
{
    Warp **warps = &machine->residency.warps;
    for (unsigned i = 0; i < old_count; i++)
        g_clear_pointer(&(*warps)[i].cpu, machine->target->cpu_free);
    g_free(*warps);
    *warps = g_new0(Warp, count);
}

static void archive_warp(Machine *machine, Archive *archive, Warp *warp)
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

void residency_archive(Machine *machine, Archive *archive)
{
    Residency *residency = &machine->residency;
    Stacks *stacks = &machine->memory->stacks;
    unsigned old_count = stacks->warps;
    ARCHIVE(archive, *stacks);
    if (stacks->warps != old_count)
        resize_warps(machine, old_count, stacks->warps);

    Warp *warps = residency->warps;
    ARCHIVE(archive, *residency);
    residency->warps = warps;
    for (Block *slot = residency->slots; warps && slot < residency->slots + residency->slot_count;
         slot++)
        slot->warps = warps + (size_t)slot->slot * slot->warp_count;

    archive_warp(machine, archive, &machine->main);
    for (unsigned i = 0; warps && i < stacks->warps; i++)
        archive_warp(machine, archive, &warps[i]);
}

Warp *residency_archive_warp(Machine *machine, Archive *archive, const Warp *warp)
{
    enum { NO_WARP = -1, MAIN = -2 };
    Warp *warps = machine->residency.warps;
    int64_t index = !warp ? NO_WARP
                    : machine_is_main(machine, warp)
                        ? MAIN
                        : (int64_t)(((uintptr_t)warp - (uintptr_t)warps) / sizeof(Warp));
    ARCHIVE(archive, index);
    return index == NO_WARP ? NULL : index == MAIN ? &machine->main : warps + index;
}
