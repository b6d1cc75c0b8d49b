#include "emu/machine/launch.h"

#include <errno.h>

#include "emu/machine/machine.h"

enum { STACK_ALIGNMENT = 16 };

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
static bool start(Machine *machine, const Kernel *kernel, uint64_t stack_size, LaunchKind kind)
{
    Launch *launch = &machine->launch;
    launch->kernel = *kernel;
    launch->kind = kind;
    launch->caller = machine->caller;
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
    progress_launch_started(&machine->progress, machine->environment.has_grid);
    FOR_EACH_OBSERVER (observer, machine, launch_began)
        observer->launch_began(observer->context);
    g_clear_pointer(&machine->launch_order.concurrent, g_array_unref);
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

void launch_drop(Machine *machine)
{
    machine->failed_status = 0;
    if (!machine->launch.running)
        return;
    launch_finish(machine);
    futexes_clear(&machine->futexes);
    residency_evict_all(machine);
    host_flush_all(machine->host);
}

const char *launch_kernel_name(const Machine *machine, const KernelTally *tally)
{
    return tally->name ?: debuginfo_function(machine->debug_info, tally->entry);
}

void launch_retire_kernels(Machine *machine, const Program *program, bool keep)
{
    Launch *launch = &machine->launch;
    launch->tally = NULL;
    for (guint i = launch->tallies->len; i-- > 0;) {
        KernelTally *tally = launch->tallies->pdata[i];
        if (tally->name || !program_spans(program, tally->entry))
            continue;
        g_hash_table_remove(launch->tallies_by_entry, GSIZE_TO_POINTER(tally->entry));
        if (keep)
            tally->name = launch_kernel_name(machine, tally);
        else
            g_ptr_array_remove_index(launch->tallies, i);
    }
}

bool launch_sole(Machine *machine, const Kernel *kernel, uint64_t stack_size)
{
    return start(machine, kernel, stack_size, LAUNCH_SOLE);
}

void launch_open(Machine *machine, const Kernel *kernel)
{
    start(machine, kernel, 0, LAUNCH_OPEN);
    machine->launch.blocks_started = kernel->blocks;
    machine->launch.tally->threads -= (uint64_t)kernel->blocks * kernel->block_size;
}

/* ---- Requests ---- */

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

static int read_geometry(const LaunchRequest *request, Kernel *kernel)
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
static int read_tls(Machine *machine, const LaunchRequest *request, Kernel *kernel)
{
    uint32_t alignment = MAX(request->tls_alignment, STACK_ALIGNMENT);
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

int machine_launch(Machine *machine, const LaunchRequest *request)
{
    Kernel kernel = {.warp_size = machine->config.lanes,
                     .entry = request->entry,
                     .argument = request->argument,
                     .return_address = request->return_address,
                     .global_pointer = request->global_pointer,
                     .float_mode = request->float_mode};
    int failure = read_geometry(request, &kernel) ?: read_tls(machine, request, &kernel);
    if (failure)
        return failure;
    if (request->entry % 2 || request->return_address % 2 ||
        !memory_allows(machine->memory, request->entry, 2, ACCESS_EXECUTE))
        return -EFAULT;
    uint64_t stack_size = round_up(kernel.tls_offset + kernel.tls_size, STACK_ALIGNMENT);
    machine->launch.arguments_size = request->arguments_size;
    return start(machine, &kernel, stack_size, LAUNCH_GRID) ? 0 : -ENOMEM;
}

/* ---- Saving and loading ---- */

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
        if (!tally->name)
            g_hash_table_insert(launch->tallies_by_entry, GSIZE_TO_POINTER(tally->entry), tally);
    }
    ARCHIVE(archive, running);
    launch->tally = count ? launch->tallies->pdata[running] : NULL;
}

void launch_archive(Launch *launch, Archive *archive)
{
    ARCHIVE(archive, *launch);
    GByteArray *tls = launch->tls_image;
    g_byte_array_set_size(tls, archive_count(archive, tls->len));
    archive_bytes(archive, tls->data, tls->len);
    launch->kernel.tls_image = tls->data;
    archive_tallies(archive, launch);
}
