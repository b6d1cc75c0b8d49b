#include "emu/machine/machine.h"

#include "emu/host/heap/heap.h"

static uint64_t read_host_clock(void *host)
{
    return host_nanoseconds(host);
}

Engine *machine_new_engine(Machine *machine, unsigned lanes, const ProbeSet *probes,
                           Counters *counters, Engine *leader)
{
    return machine->target->engine_new(&(EngineConfig){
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
        .adapts = machine->config.adapts,
        .jit = machine->config.jit,
        .simd = machine->config.simd,
        .mechanism = machine->config.mechanism,
    });
}

static bool resolve_names(Machine *machine, GError **error)
{
    MachineConfig *config = &machine->config;
    if (!(config->simd = config->target->choose_simd(config->simd, error)) ||
        !(machine->mechanism = config->target->choose_mechanism(config->mechanism, error)))
        return false;
    config->mechanism = machine->mechanism->name;
    config->yield &= machine->mechanism->can_yield;
    return true;
}

Machine *machine_new(const MachineConfig *config, const MachineParts *parts, GError **error)
{
    g_autoptr(Machine) machine = g_aligned_alloc0(1, sizeof(Machine), _Alignof(Machine));
    machine->config = *config;
    machine->config.dialect = config->dialect ?: &simt_dialect;
    machine->config.jobs = MAX(config->jobs, 1);
    machine->target = config->target;
    machine->isa = parts->isa;
    machine->program = parts->program;
    machine->memory = parts->memory;
    machine->host = parts->host;
    machine->debug_info = debuginfo_new(machine->target->debug);
    machine->programs = g_ptr_array_new();
    launch_init(&machine->launch);
    machine->launch.counters.branch_costs = config->blames_branches ? branch_costs_new() : NULL;
    progress_init(machine);
    if (!resolve_names(machine, error))
        return NULL;
    machine->warp_engine = machine_new_engine(machine, config->lanes, &machine->probes,
                                              &machine->launch.counters, NULL);
    if (machine->program) {
        debuginfo_add(machine->debug_info, machine->program);
        machine_add_program(machine, machine->program);
    }
    return g_steal_pointer(&machine);
}

void machine_free(Machine *machine)
{
    if (!machine)
        return;
    g_clear_pointer(&machine->launch_order.concurrent, g_array_unref);
    const Target *target = machine->target;
    g_clear_pointer(&machine->phase_runner, phase_runner_free);
    if (machine->environment.state)
        machine->environment.ops->free(machine->environment.state);
    futexes_clear(&machine->futexes);
    residency_clear(machine);
    progress_clear(&machine->progress);
    launch_clear(&machine->launch);
    probes_clear(&machine->probes);
    g_slist_free(machine->observers.list);
    g_clear_pointer(&machine->main.cpu, target->cpu_free);
    g_clear_pointer(&machine->main_engine, target->engine_free);
    g_clear_pointer(&machine->warp_engine, target->engine_free);
    g_clear_pointer(&machine->host, host_free);
    g_clear_pointer(&machine->debug_info, debuginfo_free);
    g_clear_pointer(&machine->memory, memory_free);
    g_clear_pointer(&machine->program, program_free);
    g_ptr_array_unref(machine->programs);
    g_aligned_free(machine);
}

static void note_code_changed(Machine *machine)
{
    machine->programs_version++;
    machine->memory->version++;
}

void machine_add_program(Machine *machine, Program *program)
{
    g_ptr_array_add(machine->programs, program);
    machine->target->add_program(machine->warp_engine, program);
    note_code_changed(machine);
}

static gboolean lies_in_program(void *address, void *value G_GNUC_UNUSED, void *program)
{
    return program_spans(program, GPOINTER_TO_SIZE(address));
}

void machine_remove_program(Machine *machine, Program *program)
{
    g_ptr_array_remove(machine->programs, program);
    machine->target->remove_program(machine->warp_engine, program);
    g_hash_table_foreach_remove(machine->progress.poll_probe.addresses, lies_in_program, program);
    note_code_changed(machine);
}

const Program *machine_program_at(const Machine *machine, GuestAddr address)
{
    for (guint i = 0; i < machine->programs->len; i++) {
        if (program_holds_code(machine->programs->pdata[i], address))
            return machine->programs->pdata[i];
    }
    return NULL;
}

void machine_start_main_thread(Machine *machine, const Kernel *kernel, const WarpStacks *stack)
{
    machine->main_kernel = *kernel;
    machine->main_engine =
        machine_new_engine(machine, 1, &machine->probes, &machine->main_counters, NULL);
    if (machine->program)
        machine->target->add_program(machine->main_engine, machine->program);
    machine->main_block = (Block){.kernel = &machine->main_kernel,
                                  .live_threads = 1,
                                  .warp_count = 1,
                                  .warps = &machine->main};
    machine->main = (Warp){.cpu = machine->target->cpu_new(machine->main_engine, stack),
                           .block = &machine->main_block,
                           .live = 1};
    machine->target->start(machine->main.cpu,
                           &(WarpStart){.kernel = &machine->main_kernel, .lanes = 1});
    machine->current = &machine->main;
}

/* Which access it was is no longer known, so the fault has no size, and its place is only near. */
static void stop_past_file_end(Machine *machine, GuestAddr address)
{
    const Warp *warp = machine->current;
    Path path = machine->target->active_path(warp->cpu);
    Fault fault = {FAULT_LOAD, lane_bit(lanes_first(path.lanes ?: 1)), .address = address};
    machine_stop(machine, (Stop){.kind = STOP_FAULT, .warp = warp, .pc = path.pc, .fault = fault});
}

const Stop *machine_run(Machine *machine, uint64_t *budget)
{
    if (machine->stop.kind == STOP_NOTICE)
        machine->stop.kind = STOP_NONE;
    uint64_t withheld = *budget - MIN(*budget, machine->environment.longest_slice);
    *budget -= withheld;
    (machine->config.jobs > 1 ? jobs_run : scheduler_run)(machine, budget);
    *budget += withheld;
    return machine_end_slice(machine);
}

const Stop *machine_end_slice(Machine *machine)
{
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
        ThreadPlace place = residency_place_of(machine, thread);
        if (block->id == place.block) {
            Warp *warp = &block->warps[place.thread / kernel->warp_size];
            *lane = place.thread % kernel->warp_size;
            return warp->live & lane_bit(*lane) ? warp : NULL;
        }
    }
    return NULL;
}

bool machine_expects_wake(const Machine *machine)
{
    FOR_EACH_WARP (warp, machine) {
        if (warp->unstarted || warp->held)
            return true;
    }
    const EnvironmentOps *ops = machine->environment.ops;
    return futex_has_deadlines(&machine->futexes) ||
           (ops->expects_news && ops->expects_news(machine));
}

unsigned machine_count_threads(const Machine *machine)
{
    unsigned count = 0;
    FOR_EACH_WARP (warp, machine)
        count += lanes_count(warp->live);
    return count;
}
