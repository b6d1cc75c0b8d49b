#include "emu/machine/launch.h"

#include <errno.h>

#include "emu/base/abi.h"
#include "emu/base/error.h"
#include "emu/machine/machine.h"
#include "emu/memory/space.h"

enum { STACK_ALIGNMENT = 16, MAX_REQUEST_SIZE = 4096 };

void launch_init(Launch *launch)
{
    launch->tls_image = g_byte_array_new();
    launch->tallies = g_ptr_array_new_with_free_func(g_free);
    launch->tallies_by_entry = g_hash_table_new(NULL, NULL);
}

void launch_clear(Launch *launch)
{
    g_clear_pointer(&launch->counters.branch_costs, g_hash_table_unref);
    g_byte_array_unref(launch->tls_image);
    g_ptr_array_unref(launch->tallies);
    g_hash_table_unref(launch->tallies_by_entry);
}

void counters_add(Counters *sum, const Counters *more)
{
    sum->warp_instructions += more->warp_instructions;
    sum->thread_instructions += more->thread_instructions;
    sum->splits += more->splits;
    sum->merges += more->merges;
    sum->max_paths = MAX(sum->max_paths, more->max_paths);
    sum->max_depth = MAX(sum->max_depth, more->max_depth);
}

void counters_move(Counters *sum, Counters *more)
{
    counters_add(sum, more);
    if (sum->branch_costs)
        branch_costs_move(sum->branch_costs, more->branch_costs);
    *more = (Counters){.branch_costs = more->branch_costs};
}

void launch_tally(Launch *launch)
{
    if (!launch->running)
        return;
    int64_t now = g_get_monotonic_time();
    launch->tallied_instructions += launch->counters.warp_instructions;
    counters_move(&launch->tally->counters, &launch->counters);
    launch->tally->microseconds += now - launch->tally_time;
    launch->tally_time = now;
}

static KernelTally *tally_of(Launch *launch, GuestAddr entry)
{
    KernelTally *tally = g_hash_table_lookup(launch->tallies_by_entry, GSIZE_TO_POINTER(entry));
    if (!tally) {
        tally = g_new0(KernelTally, 1);
        tally->entry = entry;
        g_ptr_array_add(launch->tallies, tally);
        g_hash_table_insert(launch->tallies_by_entry, GSIZE_TO_POINTER(entry), tally);
    }
    return tally;
}

/* Fails if not even one block fits. */
static bool start(Machine *machine, const Kernel *kernel, uint64_t stack_size)
{
    Launch *launch = &machine->launch;
    launch->kernel = *kernel;
    if (!residency_prepare(machine, stack_size))
        return false;
    launch->running = true;
    launch->count++;
    launch->blocks_started = launch->blocks_ended = 0;
    launch->start_time = launch->tally_time = g_get_monotonic_time();
    launch->tally = tally_of(launch, kernel->entry);
    launch->tally->launches++;
    launch->tally->threads += (uint64_t)kernel->blocks * kernel->block_size;
    scheduler_restart(&machine->scheduler);
    progress_launch_started(&machine->progress);
    if (machine->config.jobs > 1)
        machine_pause(machine);
    return true;
}

void launch_finish(Machine *machine)
{
    launch_tally(&machine->launch);
    machine->launch.running = false;
    if (machine->config.jobs > 1)
        machine_pause(machine);
}

Kernel launch_from_entry(const Machine *machine, uint32_t threads)
{
    return (Kernel){
        .grid = {1, 1, 1},
        .block = {threads, 1, 1},
        .blocks = 1,
        .block_size = threads,
        .warp_size = machine->config.lanes,
        .entry = machine->program->entry,
        .global_pointer = machine->program->global_pointer,
    };
}

bool launch_boot(Machine *machine, GError **error)
{
    enum { MAX_THREADS = MEMORY_STACKS_SPAN / (BOOT_STACK_SIZE + STACK_GAP) };
    unsigned warps = machine->config.boot_warps, lanes = machine->config.lanes;
    if (warps > MAX_THREADS / lanes)
        return error_set(error,
                         "--warps %u: the stacks of at most %u warps of %u lanes fit; start fewer, "
                         "or launch a grid in hosted mode",
                         warps, MAX_THREADS / lanes, lanes);

    Kernel kernel = launch_from_entry(machine, warps * lanes);
    kernel.sp_offset = BOOT_STACK_SIZE;
    kernel.shared_size = 64 << 10;
    if (!start(machine, &kernel, BOOT_STACK_SIZE))
        return space_refuse(error, "the stacks of so many --warps");
    return true;
}

void launch_for_threads(Machine *machine, uint32_t block_size)
{
    Kernel kernel = launch_from_entry(machine, block_size);
    kernel.blocks = kernel.grid[0] = MAX_RESIDENT_BLOCKS;
    start(machine, &kernel, 0);
    machine->launch.blocks_started = kernel.blocks;
    machine->launch.tally->threads -= (uint64_t)kernel.blocks * block_size;
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* 0 if the product is 0 or above `most`. */
static uint32_t volume(const uint32_t sizes[3], uint64_t most)
{
    uint64_t area = (uint64_t)sizes[0] * sizes[1];
    return area <= most && area * sizes[2] <= most ? (uint32_t)(area * sizes[2]) : 0;
}

/* A newer runtime may send more, as long as it leaves zero what this version does not know. */
static int read_request(const Memory *memory, GuestAddr address, struct rvsimt_launch *request)
{
    if (!memory_read(memory, address, request, sizeof *request))
        return -EFAULT;
    if (request->size < sizeof *request || request->size > MAX_REQUEST_SIZE || request->flags ||
        request->reserved)
        return -EINVAL;
    for (uint32_t offset = sizeof *request; offset < request->size; offset++) {
        uint8_t byte;
        if (!memory_read(memory, address + offset, &byte, 1) || byte)
            return -EINVAL;
    }
    return 0;
}

static int read_geometry(const struct rvsimt_launch *request, Kernel *kernel)
{
    memcpy(kernel->grid, request->grid, sizeof kernel->grid);
    memcpy(kernel->block, request->block, sizeof kernel->block);
    kernel->block_size = volume(request->block, MAX_BLOCK_SIZE);
    if (!kernel->block_size)
        return -EINVAL;
    kernel->blocks = volume(request->grid, UINT32_MAX / kernel->block_size);
    kernel->shared_size = request->shared_size;
    return kernel->blocks && request->stack_size ? 0 : -EINVAL;
}

/* Thread-local storage goes above the stack proper. Stacks begin on page boundaries. */
static int read_tls(Machine *machine, const struct rvsimt_launch *request, Kernel *kernel)
{
    uint32_t alignment = MAX(request->tls_align, STACK_ALIGNMENT);
    if (request->tls_image_size > request->tls_size || alignment > GUEST_PAGE_SIZE ||
        (alignment & (alignment - 1)))
        return -EINVAL;
    kernel->sp_offset = kernel->tls_offset = round_up(request->stack_size, alignment);
    kernel->tls_size = round_up(request->tls_size, sizeof(uint64_t));
    if (kernel->tls_size > MEMORY_STACKS_SPAN / MAX_LANES)
        return -ENOMEM;

    GByteArray *image = g_byte_array_set_size(machine->launch.tls_image, (guint)kernel->tls_size);
    if (image->len)
        memset(image->data, 0, image->len);
    kernel->tls_image = image->data;
    return memory_read(machine->memory, request->tls_image, image->data, request->tls_image_size)
               ? 0
               : -EFAULT;
}

int64_t launch_request(Machine *machine, GuestAddr address)
{
    struct rvsimt_launch request;
    Kernel kernel = {.warp_size = machine->config.lanes};
    int failure = read_request(machine->memory, address, &request);
    if (!failure)
        failure = read_geometry(&request, &kernel);
    if (!failure)
        failure = read_tls(machine, &request, &kernel);
    if (failure)
        return failure;
    if (request.entry % 2 || request.exit % 2 ||
        !memory_allows(machine->memory, request.entry, 2, ACCESS_EXECUTE))
        return -EFAULT;

    kernel.entry = request.entry;
    kernel.argument = request.argument;
    kernel.return_address = request.exit;
    machine->target->inherit(&kernel, machine->main.cpu);
    uint64_t stack_size = round_up(kernel.tls_offset + kernel.tls_size, STACK_ALIGNMENT);
    return start(machine, &kernel, stack_size) ? 0 : -ENOMEM;
}
