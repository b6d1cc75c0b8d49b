#include "emu/env/start.h"

#include "emu/base/error.h"
#include "emu/env/environments.h"
#include "emu/host/heap/heap.h"
#include "emu/machine/control.h"

enum { MINGLING_QUANTUM = 16 };

static const EnvironmentKind *const kinds[] = {
    [PROGRAM_BARE_METAL] = &bare_metal_environment,
    [PROGRAM_RVSIMT] = &hosted_environment,
    [PROGRAM_LINUX] = &linux_environment,
};

/* One thread at a time on compiled code outruns a warp on the interpreter, unless the warp's lanes
 * nearly always agree. Long turns let a thread keep its data in the host's cache. */
static MachineConfig suit_to_kind(MachineConfig machine, const EnvironmentConfig *config,
                                  const EnvironmentKind *kind)
{
    enum { TURN_APART = 1 << 17 };
    if (kind->dialect) {
        machine.dialect = kind->dialect;
        machine.adapts = false;
    }
    if (!machine.mechanism && machine.dialect && !machine.adapts)
        machine.mechanism = machine.dialect->default_mechanism;
    machine.mechanism = machine.mechanism ?: kind->default_mechanism;
    bool compiles = machine.jit != JIT_NEVER && machine.target->can_compile();
    machine.threads_apart = config->may_leave_lockstep && kind->needs_no_warps && compiles;
    machine.adapts &= compiles && !machine.threads_apart;
    if (config->mingles_threads && kind->needs_no_warps) {
        machine.lanes = 1;
        machine.quantum = MINGLING_QUANTUM;
    }
    if (machine.threads_apart) {
        machine.lanes = 1;
        machine.quantum = MAX(machine.quantum, TURN_APART);
    }
    return machine;
}

static Host *new_host(const MachineConfig *machine_config, const EnvironmentConfig *config,
                      const MachineParts *parts, bool flat_ram, GError **error)
{
    HostConfig host_config = {
        .xlen = parts->isa.xlen,
        .heap_start = parts->program ? parts->program->end : device_heap_start(parts->isa.xlen),
        .argv = config->argv,
        .cpus = config->cpus ?: machine_config->lanes,
        .memory_cap = config->memory_cap,
        .sandbox = config->sandbox,
        .flat_ram = flat_ram,
        .stdio = {config->stdio[0], config->stdio[1], config->stdio[2]},
        .interrupted = machine_config->interrupted,
    };
    g_autoptr(Host) host = host_new(parts->memory, &host_config, error);
    if (!host)
        return NULL;
    heap_use_program(host_heap(host), parts->program);
    return host_check_memory(host, error) ? g_steal_pointer(&host) : NULL;
}

/* A program for RV32E has its own way of making system calls, on any machine. */
static bool choose_isa(Isa *isa, const Isa *wanted, const Program *program, GError **error)
{
    if (!wanted)
        return true;
    if (program && program->xlen != wanted->xlen)
        return error_set(error, ERROR_PROGRAM, "%s is built for RV%u, and --isa is for RV%u",
                         program->path, program->xlen, wanted->xlen);
    bool is_embedded = isa->is_embedded;
    *isa = *wanted;
    isa->is_embedded |= is_embedded;
    return true;
}

/* `program` may be NULL. */
static Machine *start(const EnvironmentKind *kind, const MachineConfig *machine_config,
                      const EnvironmentConfig *config, Isa isa, Program *program, GError **error)
{
    MachineParts parts = {.program = program, .isa = isa};
    if (!choose_isa(&parts.isa, config->isa, program, error) ||
        !(parts.memory = memory_new(isa.xlen, error)) ||
        (program && !program_load(program, parts.memory, error)) ||
        !(parts.host = new_host(machine_config, config, &parts, kind->is_bare_metal, error))) {
        g_clear_pointer(&parts.memory, memory_free);
        program_free(program);
        return NULL;
    }

    parts.isa.has_machine_mode = kind->is_bare_metal;
    if (kind->dialect)
        parts.isa.extensions =
            (parts.isa.extensions & ~EXTENSION_BIT(XSIMT)) | extension_bit(kind->own_extension);
    MachineConfig chosen = suit_to_kind(*machine_config, config, kind);
    g_autoptr(Machine) machine = machine_new(&chosen, &parts, error);
    if (!machine || !kind->start(machine, config, error))
        return NULL;
    machine_settle(machine);
    return g_steal_pointer(&machine);
}

Isa isa_of_program(const Program *program)
{
    return (Isa){.xlen = program->xlen,
                 .extensions = isa_default(program->xlen).extensions,
                 .is_embedded = program->is_embedded,
                 .floats_in_integers = program->floats_in_integers,
                 .doubles_in_integers = program->doubles_in_integers};
}

Machine *start_program(const MachineConfig *machine_config, const EnvironmentConfig *config,
                       Program *program, GError **error)
{
    const EnvironmentKind *kind = config->vortex_cores ? &vortex_environment : kinds[program->kind];
    return start(kind, machine_config, config, isa_of_program(program), program, error);
}

Machine *start_device(const MachineConfig *machine_config, const EnvironmentConfig *config, Isa isa,
                      GError **error)
{
    const EnvironmentKind *kind = config->vortex_cores ? &vortex_environment : &device_environment;
    return start(kind, machine_config, config, isa, NULL, error);
}
