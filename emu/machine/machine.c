#include "emu/machine/machine.h"

#include "emu/base/error.h"
#include "emu/env/bare/board.h"
#include "emu/host/heap/heap.h"
#include "emu/memory/space.h"

static uint64_t read_host_clock(void *host)
{
    return host_nanoseconds(host);
}

Engine *machine_new_engine(Machine *machine, unsigned lanes, const ProbeSet *probes,
                           Counters *counters, Engine *leader)
{
    return machine->target->engine_new(&(EngineConfig){
        .program = machine->program,
        .memory = machine->memory,
        .isa = machine->isa,
        .nanoseconds = read_host_clock,
        .clock_context = machine->host,
        .probes = probes,
        .leader = leader,
        .counters = counters,
        .lanes = lanes,
        .shared_sp = machine->config.shared_sp,
        .for_main_thread = counters == &machine->main_counters,
        .simd = machine->config.simd,
        .mechanism = machine->config.mechanism,
    });
}

/* The main thread is a launch of one thread that has an ordinary stack. */
static bool start_main_thread(Machine *machine, GError **error)
{
    const MachineConfig *config = &machine->config;
    MainStack stack;
    if (!program_build_stack(machine->program, machine->memory, config->argv, config->envp, &stack,
                             error))
        return false;

    machine->main_kernel = launch_from_entry(machine, 1);
    machine->main_kernel.sp_offset = stack.sp - stack.bottom;
    machine->main_kernel.main_argv = machine->process ? 0 : stack.argv;
    machine->main_engine =
        machine_new_engine(machine, 1, &machine->probes, &machine->main_counters, NULL);
    machine->main_block = (Block){.kernel = &machine->main_kernel,
                                  .live_threads = 1,
                                  .warp_count = 1,
                                  .warps = &machine->main};
    WarpStacks stacks = {.bottom = stack.bottom, .size = stack.top - stack.bottom};
    machine->main = (Warp){.cpu = machine->target->cpu_new(machine->main_engine, &stacks),
                           .block = &machine->main_block,
                           .live = 1};
    machine->target->start(machine->main.cpu,
                           &(WarpStart){.kernel = &machine->main_kernel, .lanes = 1});
    machine->current = &machine->main;
    return true;
}

static bool load_program(Machine *machine, GError **error)
{
    const MachineConfig *config = &machine->config;
    machine->program = program_open(config->argv[0], &config->image, error);
    if (!machine->program)
        return false;
    const Program *program = machine->program;
    machine->isa = (Isa){program->xlen, program->kind == PROGRAM_BARE_METAL, program->is_embedded,
                         program->floats_in_integers, program->doubles_in_integers};
    machine->memory = memory_new(machine->isa.xlen, error);
    if (!machine->memory || !program_load(machine->program, machine->memory, error))
        return false;

    HostConfig host = {
        .xlen = machine->isa.xlen,
        .heap_start = machine->program->end,
        .argv = config->argv,
        .cpus = config->cpus,
        .memory_cap = config->memory_cap,
        .sandbox = config->sandbox,
        .flat_ram = machine->program->kind == PROGRAM_BARE_METAL,
        .interrupted = config->interrupted,
    };
    memcpy(host.stdio, config->stdio, sizeof host.stdio);
    machine->host = host_new(machine->memory, &host, error);
    machine->debug_info = debuginfo_new(machine->program, machine->target->debug);
    if (!machine->host)
        return false;
    heap_use_program(host_heap(machine->host), machine->program);
    return host_check_memory(machine->host, error);
}

static bool prepare_surroundings(Machine *machine, GError **error)
{
    const Program *program = machine->program;
    if (program->kind == PROGRAM_BARE_METAL)
        board_init(machine);
    if (program->kind == PROGRAM_BARE_METAL && space_is_sparse(machine->memory->space))
        machine->config.jobs = 1; /* see memory_reserve */
    if (program->kind != PROGRAM_LINUX)
        return true;
    if (machine->config.boot_warps)
        return error_set(
            error, "%s is a Linux program, and starts its own threads; use --threads, not --warps",
            program->path);
    if (machine->mechanism->is_structured)
        return error_set(
            error,
            "%s is a Linux program, which %s cannot run; use a mechanism for ordinary binaries",
            program->path, machine->mechanism->name);
    machine->process = process_new(machine);
    return true;
}

static bool resolve_names(Machine *machine, GError **error)
{
    MachineConfig *config = &machine->config;
    if (!(config->simd = config->target->choose_simd(config->simd, error)) ||
        !(machine->mechanism = config->target->choose_mechanism(
              config->mechanism
                  ?: machine->program->kind == PROGRAM_LINUX ? "lorie-strong"
                                                             : NULL,
              error)))
        return false;
    config->mechanism = machine->mechanism->name;
    config->yield &= machine->mechanism->can_yield;
    return true;
}

Machine *machine_new(const MachineConfig *config, GError **error)
{
    g_autoptr(Machine) machine = g_aligned_alloc0(1, sizeof(Machine), _Alignof(Machine));
    machine->config = *config;
    machine->config.jobs = MAX(config->jobs, 1);
    machine->target = config->target;
    machine->config.cpus = config->cpus ?: config->lanes;
    launch_init(&machine->launch);
    machine->launch.counters.branch_costs = config->blames_branches ? branch_costs_new() : NULL;
    progress_init(machine);
    if (!load_program(machine, error) || !resolve_names(machine, error) ||
        !prepare_surroundings(machine, error))
        return NULL;

    machine->warp_engine = machine_new_engine(machine, config->lanes, &machine->probes,
                                              &machine->launch.counters, NULL);
    if (config->boot_warps ? !launch_boot(machine, error) : !start_main_thread(machine, error))
        return NULL;
    scheduler_settle(machine);
    return g_steal_pointer(&machine);
}

void machine_free(Machine *machine)
{
    if (!machine)
        return;
    const Target *target = machine->target;
    g_clear_pointer(&machine->phase_runner, phase_runner_free);
    g_clear_pointer(&machine->process, process_free);
    futexes_clear(&machine->futexes);
    residency_clear(machine);
    progress_clear(&machine->progress);
    launch_clear(&machine->launch);
    probes_clear(&machine->probes);
    g_clear_pointer(&machine->main.cpu, target->cpu_free);
    g_clear_pointer(&machine->main_engine, target->engine_free);
    g_clear_pointer(&machine->warp_engine, target->engine_free);
    g_clear_pointer(&machine->host, host_free);
    g_clear_pointer(&machine->debug_info, debuginfo_free);
    g_clear_pointer(&machine->memory, memory_free);
    g_clear_pointer(&machine->program, program_free);
    g_aligned_free(machine);
}

/* Flat RAM is metered between slices, and each instruction can touch a page for every lane. */
static uint64_t longest_slice(const Machine *machine)
{
    enum { SHORTEST = 1024 };
    const MachineConfig *config = &machine->config;
    if (!config->memory_cap || machine->program->kind != PROGRAM_BARE_METAL)
        return UINT64_MAX;
    unsigned lanes = config->boot_warps ? config->lanes : 1;
    return MAX(config->memory_cap / GUEST_PAGE_SIZE / lanes, SHORTEST);
}

/* Which access it was is no longer known, so the fault has no size, and its place is only near. */
static void stop_past_file_end(Machine *machine, GuestAddr address)
{
    const Warp *warp = machine->current;
    Path path = machine->target->active_path(warp->cpu);
    Fault fault = {FAULT_LOAD, lane_bit(lanes_first(path.lanes ?: 1)), .address = address};
    machine->stop = (Stop){.kind = STOP_FAULT, .warp = warp, .pc = path.pc, .fault = fault};
}

const Stop *machine_run(Machine *machine, uint64_t *budget)
{
    if (machine->stop.kind == STOP_NOTICE)
        machine->stop.kind = STOP_NONE;
    uint64_t withheld = *budget - MIN(*budget, longest_slice(machine));
    *budget -= withheld;
    (machine->config.jobs > 1 ? jobs_run : scheduler_run)(machine, budget);
    *budget += withheld;

    Heap *heap = host_heap(machine->host);
    if (heap_missed_file_end(heap))
        stop_past_file_end(machine, heap_take_missed_address(heap));
    return &machine->stop;
}

Warp *machine_find_thread(Machine *machine, ThreadId thread, unsigned *lane)
{
    const Kernel *kernel = &machine->launch.kernel;
    *lane = 0;
    if (machine->main.live && thread == machine_thread_id(machine, &machine->main, 0))
        return &machine->main;
    for (unsigned i = 0; i < machine->residency.count; i++) {
        const Block *block = machine->residency.blocks[i];
        uint64_t within = (uint64_t)thread - (uint64_t)block->id * kernel->block_size;
        if (within < kernel->block_size) {
            Warp *warp = &block->warps[within / kernel->warp_size];
            *lane = within % kernel->warp_size;
            return warp->live & lane_bit(*lane) ? warp : NULL;
        }
    }
    return NULL;
}

bool machine_expects_wake(const Machine *machine)
{
    FOR_EACH_RESIDENT_WARP (warp, &machine->residency) {
        if (warp->progress.pending || warp->progress.held)
            return true;
    }
    return futex_next_deadline(&machine->futexes) != 0;
}
