/* How a program begins: on the main thread, or in boot mode with several warps at once. */
#include "emu/base/error.h"
#include "emu/env/environments.h"
#include "emu/env/main_stack.h"
#include "emu/memory/space.h"

enum { BOOT_STACK_SIZE = 16 << 10, BOOT_SHARED_SIZE = 64 << 10 };

Kernel kernel_at_entry(const Machine *machine, uint32_t threads)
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

bool start_main_thread(Machine *machine, const MainThreadSetup *setup, GError **error)
{
    MainStack stack;
    if (!main_stack_build(machine->program, &machine->isa, machine->memory, setup, &stack, error))
        return false;
    Kernel kernel = kernel_at_entry(machine, 1);
    kernel.entry = setup->interpreter ? setup->interpreter->entry : kernel.entry;
    kernel.sp_offset = stack.sp - stack.bottom;
    kernel.main_argv = setup->passes_argv ? stack.argv : 0;
    machine_start_main_thread(
        machine, &kernel, &(WarpStacks){.bottom = stack.bottom, .size = stack.top - stack.bottom});
    return true;
}

static bool start_boot_warps(Machine *machine, unsigned warps, GError **error)
{
    enum { MAX_THREADS = MEMORY_STACKS_SPAN / (BOOT_STACK_SIZE + STACK_GAP) };
    unsigned lanes = machine->config.lanes;
    if (warps > MAX_THREADS / lanes)
        return error_set(error, ERROR_OPTION,
                         "--warps %u: the stacks of at most %u warps of %u lanes fit; start fewer, "
                         "or launch a grid in hosted mode",
                         warps, MAX_THREADS / lanes, lanes);

    Kernel kernel = kernel_at_entry(machine, warps * lanes);
    kernel.sp_offset = BOOT_STACK_SIZE;
    kernel.shared_size = BOOT_SHARED_SIZE;
    if (!launch_sole(machine, &kernel, BOOT_STACK_SIZE))
        return space_refuse(error, "the stacks of so many --warps");
    return true;
}

bool start_first_threads(Machine *machine, const EnvironmentConfig *config,
                         unsigned stack_permissions, GError **error)
{
    if (config->boot_warps)
        return start_boot_warps(machine, config->boot_warps, error);
    MainThreadSetup setup = {config->argv, config->envp, stack_permissions, .passes_argv = true};
    return start_main_thread(machine, &setup, error);
}
