/* The environment of the Vortex GPU: for a program, or as a device that a host starts. */
#include <inttypes.h>

#include "emu/env/environments.h"
#include "emu/env/vortex/state.h"
#include "emu/machine/control.h"
#include "emu/machine/threads.h"
#include "emu/memory/space.h"

static const Dialect dialect = {
    .default_mechanism = "vortex",
    .allows_equal_stores = true,
    .runs_in_lockstep = true,
    .names =
        (const char *const[]){"simt_barrier", "vx_barrier", "simt_sync_warp", "vx_split", NULL},
    .assertion_before = "assert(",
    .assertion_after = ")",
    .before_owner = "allocated at",
    .bad_nesting =
        "finds the split stack empty, or full; give each join the result of its own split",
    .for_more_shared = "use less local memory",
    .for_more_stack = "make large arrays static",
};

static void warn_of_plain_parting(Machine *machine, const Warp *warp)
{
    GuestAddr pc = machine->target->vortex->first_plain_parting(warp->cpu);
    if (!pc || vortex_of(machine)->has_warned)
        return;
    vortex_of(machine)->has_warned = true;
    host_warn(machine->host,
              "the branch at %s parts a warp's lanes without a split. rvsimt follows it, but "
              "Vortex cannot: build with Vortex's compiler, or add vx_split and vx_join",
              debuginfo_location(machine->debug_info, pc));
}

/* There are no traps and no system calls. An ecall halts the core. */
static void handle(Machine *machine, Warp *warp, const Event *event)
{
    warn_of_plain_parting(machine, warp);
    if (event->kind == EVENT_EXTENSION)
        cores_grant(machine, warp, event);
    else if (event->kind != EVENT_FAULT)
        cores_halt(machine, warp, event);
    else if (!console_takes_store(machine, warp, event))
        threads_stop_at_fault(machine, warp, event);
}

static bool call_changes_threads(const Machine *machine G_GNUC_UNUSED,
                                 const Warp *warp G_GNUC_UNUSED, const Event *event G_GNUC_UNUSED)
{
    return true;
}

static void launch_ended(Machine *machine)
{
    uint8_t status = 0;
    console_end_lines(machine);
    memory_peek(machine->memory, EXIT_STATUS_WORD, &status, sizeof status);
    if (machine->program)
        machine_exit(machine, status);
    else
        device_become_idle(machine);
}

static void archive(Machine *machine, Archive *archive)
{
    Vortex *vortex = vortex_of(machine);
    size_t cores = vortex->core_count;
    ARCHIVE(archive, vortex->cores);
    ARCHIVE(archive, vortex->local_owner);
    archive_bytes(archive, vortex->waits, cores * vortex->warp_count * sizeof *vortex->waits);
    archive_bytes(archive, vortex->local_memories, cores > 1 ? cores * LOCAL_MEMORY_SIZE : 0);
}

static void free_state(void *state)
{
    Vortex *vortex = state;
    if (vortex->device.modules)
        device_clear(&vortex->device);
    g_free(vortex->waits);
    g_free(vortex->local_memories);
    g_free(vortex);
}

/* ---- As a device ---- */

static bool check_module(const Machine *machine, const Program *program, GError **error)
{
    g_autoptr(GArray) pieces = program_instructions(program);
    for (guint i = 0; i < pieces->len; i++) {
        const CodeSegment *code = &g_array_index(pieces, CodeSegment, i);
        g_autofree void *present = g_malloc(code->size);
        if (!memory_peek(machine->memory, code->address, present, code->size) ||
            (code->size && memcmp(present, code->bytes, code->size) != 0))
            return error_set(error, ERROR_PROGRAM,
                             "the code of %s is not in memory at 0x%" PRIx64
                             "; on Vortex a module only names code, so write its image there first",
                             program->path, code->address);
    }
    return true;
}

static bool launch(Machine *machine, const DeviceLaunch *request, GError **error)
{
    uint64_t scratch = 0;
    if (request->arguments_size > sizeof scratch)
        return error_set(
            error, ERROR_ARGUMENT,
            "on Vortex a launch's arguments are the value of mscratch; pass at most 8 bytes");
    if (request->kernel % 2 || !memory_allows(machine->memory, request->kernel, 2, ACCESS_EXECUTE))
        return error_set(error, ERROR_ADDRESS,
                         "0x%" PRIx64 " is no place for code in Vortex's memory", request->kernel);
    if (request->arguments_size)
        memcpy(&scratch, request->arguments, request->arguments_size);
    device_drop_launch(machine);
    if (!cores_start(machine, request->kernel, scratch))
        return space_refuse(error, "Vortex's cores");
    machine_retry(machine);
    return true;
}

/* ---- Starting ---- */

static bool check_shape(const Machine *machine, const EnvironmentConfig *config, GError **error)
{
    unsigned most = machine->isa.xlen;
    return (machine->config.lanes <= most && config->boot_warps <= most) ||
           error_set(
               error, ERROR_OPTION,
               "on RV%u, Vortex's masks have room for %u lanes and %u warps; lower --lanes or "
               "--warps, or add --cores",
               most, most, most);
}

static bool start(Machine *machine, const EnvironmentConfig *config, GError **error)
{
    static const RawDevice raw = {check_module, launch};
    if (!check_shape(machine, config, error))
        return false;
    Vortex *vortex = g_new0(Vortex, 1);
    vortex->core_count = config->vortex_cores;
    vortex->warp_count = config->boot_warps;
    vortex->waits = g_new0(VortexRequest, (size_t)vortex->core_count * vortex->warp_count);
    vortex->local_memories = g_malloc0_n(vortex->core_count, LOCAL_MEMORY_SIZE);
    vortex->ops = (EnvironmentOps){
        .handle = handle,
        .call_changes_threads = call_changes_threads,
        .will_issue = vortex->core_count > 1 ? vortex_show_local_memory : NULL,
        .launch_ended = launch_ended,
        .nothing_to_run = machine->program ? NULL : device_become_idle,
        .activity = waits_activity,
        .describe_wait = waits_describe,
        .archive = archive,
        .free = free_state,
    };
    machine->environment = bare_metal_defaults(machine, config, &vortex->ops, vortex);
    machine->environment.moves_parked_lanes = true;
    machine->config.jobs = 1; /* for local memory, which the cores take turns to have */
    if (!vortex_map_memory(machine, error))
        return false;
    if (machine->program)
        return cores_start(machine, machine->program->entry, 0) ||
               space_refuse(error, "Vortex's cores");
    vortex->device.raw = &raw;
    device_init(machine, config);
    return true;
}

const EnvironmentKind vortex_environment = {
    .dialect = &dialect,
    .is_bare_metal = true,
    .own_extension = EXTENSION_XVORTEX,
    .start = start,
};
