/* The environment of kernels that a host launches.
 *
 * The machine's main thread stands for the host. It is parked for good and issues nothing, but it
 * gives a debugger a thread to stop in between launches. */
#include <inttypes.h>

#include "emu/env/device/state.h"
#include "emu/env/environments.h"

void device_become_idle(Machine *machine)
{
    machine->current = &machine->main;
    machine_stop(machine, (Stop){.kind = STOP_IDLE});
}

bool machine_is_device(const Machine *machine)
{
    return machine->environment.ops->nothing_to_run == device_become_idle;
}

void device_init(Machine *machine, const EnvironmentConfig *config)
{
    Device *device = device_of(machine);
    device->modules = g_ptr_array_new_with_free_func(module_free);
    device->unloaded = g_ptr_array_new_with_free_func(module_free);
    device->keeps_unloaded = config->keeps_unloaded;
    device->buffers = g_hash_table_new_full(NULL, NULL, NULL, buffer_free);

    Kernel host = {
        .grid = {1, 1, 1}, .block = {1, 1, 1}, .blocks = 1, .block_size = 1, .warp_size = 1};
    machine_start_main_thread(machine, &host, &(WarpStacks){0});
    machine->target->proceed(machine->main_engine, machine->main.cpu, 0, lane_bit(0), 0);
    device_become_idle(machine);
}

void device_clear(Device *device)
{
    g_ptr_array_unref(device->modules);
    g_ptr_array_unref(device->unloaded);
    g_hash_table_unref(device->buffers);
}

static void free_state(void *device)
{
    device_clear(device);
    g_free(device);
}

static bool start(Machine *machine, const EnvironmentConfig *config, GError **error G_GNUC_UNUSED)
{
    static const EnvironmentOps ops = {.handle = hosted_handle,
                                       .call_changes_threads = hosted_call_changes_threads,
                                       .launch_ended = device_become_idle,
                                       .nothing_to_run = device_become_idle,
                                       .free = free_state};
    machine->environment = hosted_defaults(&ops, g_new0(Device, 1));
    device_init(machine, config);
    return true;
}

const EnvironmentKind device_environment = {.start = start};

GuestAddr device_heap_start(unsigned xlen)
{
    return xlen == 32 ? MOVABLE_START : LUI_REACH;
}

bool device_refuse_memory(const Machine *machine, const char *what, uint64_t size, GError **error)
{
    return error_set(error, ERROR_MEMORY,
                     "there is no room for %s of %" PRIu64 " bytes in the machine's %" PRIu64
                     " MiB; free some memory, or raise that with --memory%s",
                     what, size,
                     MIN(heap_cap(host_heap(machine->host)), memory_program_end(machine->memory)) >>
                         20,
                     machine->isa.xlen == 32 ? " and build for RV64" : "");
}

bool device_release(Machine *machine, Range range)
{
    if (heap_unmap(host_heap(machine->host), range) != 0)
        return false;
    FOR_EACH_OBSERVER (observer, machine, host_released)
        observer->host_released(observer->context, range.start, range.end - range.start);
    return true;
}
