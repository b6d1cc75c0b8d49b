/* Starts a module's kernel as its own runtime would, and clears up after one that has failed. */
#include <errno.h>
#include <inttypes.h>

#include "emu/base/abi.h"
#include "emu/env/device/state.h"
#include "emu/machine/control.h"

static const Module *module_with_code_at(const Device *device, GuestAddr address)
{
    for (guint i = 0; i < device->modules->len; i++) {
        const Module *module = device->modules->pdata[i];
        if (program_holds_code(module->program, address))
            return module;
    }
    return NULL;
}

/* The threads that held the runtime's locks are gone. */
static void release_locks(Machine *machine, const Module *module)
{
    static const uint32_t zero = 0;
    for (GuestAddr word = module->locks; word < module->locks_end; word += sizeof zero) {
        if (!memory_write(machine->memory, word, &zero, sizeof zero))
            return;
    }
}

void device_drop_launch(Machine *machine)
{
    if (machine_in_launch(machine) && !device_of(machine)->raw)
        release_locks(machine, device_of(machine)->launched);
    launch_drop(machine);
    device_become_idle(machine);
}

static bool copy_arguments(Machine *machine, const DeviceLaunch *launch, GError **error)
{
    enum { LEAST_CAPACITY = 2048 };
    Device *device = device_of(machine);
    if (launch->arguments_size > device->arguments_capacity) {
        uint64_t capacity = MAX(launch->arguments_size, LEAST_CAPACITY);
        GuestAddr larger = device_allocate(machine, capacity, NULL, error);
        if (!larger)
            return false;
        if (device->arguments)
            device_free(machine, device->arguments, NULL);
        device->arguments = larger;
        device->arguments_capacity = capacity;
    }
    memory_poke(machine->memory, device->arguments, launch->arguments, launch->arguments_size);
    return true;
}

static bool refuse_kernel(GuestAddr kernel, GError **error)
{
    return error_set(error, ERROR_ADDRESS,
                     "0x%" PRIx64 " is not a kernel of any loaded module; get its address from "
                     "rvsimt_find_symbol",
                     kernel);
}

static bool refuse_request(const LaunchRequest *request, int failure, GError **error)
{
    const uint32_t *grid = request->grid, *block = request->block;
    if (failure == -EFAULT)
        return refuse_kernel(request->entry, error);
    if (failure == -ENOMEM)
        return error_set(
            error, ERROR_MEMORY,
            "a block with %u bytes of shared memory and stacks of %u bytes does not fit; "
            "ask for less, or for fewer threads per block",
            request->shared_size, request->stack_size);
    return error_set(error, ERROR_ARGUMENT,
                     "cannot launch %ux%ux%u blocks of %ux%ux%u threads; a block has 1 to %d "
                     "threads, and a grid at least one block and fewer than 2^32 threads",
                     grid[0], grid[1], grid[2], block[0], block[1], block[2], MAX_BLOCK_SIZE);
}

bool device_launch(Machine *machine, const DeviceLaunch *launch, GError **error)
{
    Device *device = device_of(machine);
    if (device->raw)
        return device->raw->launch(machine, launch, error);
    const Module *module = module_with_code_at(device, launch->kernel);
    if (!module)
        return refuse_kernel(launch->kernel, error);
    device_drop_launch(machine);
    if (!copy_arguments(machine, launch, error))
        return false;

    const TlsTemplate *tls = &module->program->tls;
    LaunchRequest request = {
        .entry = launch->kernel,
        .argument = launch->arguments_size ? device->arguments : 0,
        .arguments_size = launch->arguments_size,
        .return_address = module->kernel_return,
        .global_pointer = module->program->global_pointer,
        .grid = {launch->grid[0], launch->grid[1] ?: 1, launch->grid[2] ?: 1},
        .block = {launch->block[0], launch->block[1] ?: 1, launch->block[2] ?: 1},
        .shared_size = launch->shared_size ?: RVSIMT_DEFAULT_SHARED_SIZE,
        .stack_size = launch->stack_size ?: RVSIMT_DEFAULT_STACK_SIZE,
        .tls_image = tls->image,
        .tls_image_size = (uint32_t)tls->image_size,
        .tls_size = (uint32_t)tls->size,
        .tls_alignment = (uint32_t)tls->alignment,
    };
    int failure = machine_launch(machine, &request);
    if (failure)
        return refuse_request(&request, failure, error);
    device->launched = module;
    heap_set_owner(host_heap(machine->host), module->id);
    machine_retry(machine);
    return true;
}
