/* The bare-metal environment: traps, HTIF, semihosting, and an end to the run. */
#include "emu/env/bare/board.h"

#include "emu/env/bare/htif.h"
#include "emu/env/bare/input_end.h"
#include "emu/env/bare/startup.h"
#include "emu/env/environments.h"
#include "emu/env/syscalls.h"
#include "emu/memory/space.h"

/* picolibc's semihosting start-up code sets a trap handler too, so that alone does not make ecall
 * the handler's. */
static bool call_is_for_handler(const Machine *machine, const Warp *warp, const Event *event)
{
    Syscall call;
    machine->target->read_syscall(warp->cpu, lanes_first(event->path.lanes), &call);
    return machine->program->to_host || !syscall_bypasses_handler(call.number);
}

static bool trap(Machine *machine, Warp *warp, const Event *event)
{
    return machine->target->trap(machine_engine(machine, warp), warp->cpu, event);
}

/* Returns whether it has dealt with the event, as by HTIF or by a trap. */
static bool takes_event(Machine *machine, Warp *warp, const Event *event)
{
    switch (event->kind) {
    case EVENT_FAULT:
        return htif_takes_store(machine, warp, event) || trap(machine, warp, event);
    case EVENT_SYSCALL:
        return call_is_for_handler(machine, warp, event) && trap(machine, warp, event);
    case EVENT_SEMIHOSTING:
        board_of(machine)->semihosted = true;
        return input_end_takes_call(machine, warp, event);
    default:
        return false;
    }
}

static void handle(Machine *machine, Warp *warp, const Event *event)
{
    if (!takes_event(machine, warp, event))
        hosted_handle(machine, warp, event);
}

/* Finding out is slow, and the answer stays the same while the thread stays in its loop. */
static bool has_just_arrived(Machine *machine)
{
    uint64_t issued = machine->target->issued(machine->main.cpu);
    bool is_new = issued != board_of(machine)->end_checked_until;
    board_of(machine)->end_checked_until = issued + 1;
    return is_new;
}

/* picolibc's default start-up code ends in a jump to itself, with main's result in place. */
static ProbeVerdict on_endless_jump(void *context, GuestAddr pc, LaneMask lanes G_GNUC_UNUSED)
{
    Machine *machine = context;
    if (!htif_handle_pending(machine) && board_of(machine)->semihosted &&
        machine_is_main(machine, machine->current) && has_just_arrived(machine) &&
        startup_has_ended(machine, pc)) {
        Syscall registers;
        machine->target->read_syscall(machine->current->cpu, 0, &registers);
        machine_exit(machine, (uint8_t)registers.args[0]);
    }
    return machine->stop.kind == STOP_NONE ? PROBE_CONTINUE : PROBE_STOP;
}

static void archive(Machine *machine, Archive *archive)
{
    ARCHIVE(archive, *board_of(machine));
}

/* RAM is metered between slices, and each instruction can touch a page for every lane. */
static uint64_t longest_slice(const Machine *machine, const EnvironmentConfig *config)
{
    enum { SHORTEST = 1024 };
    unsigned lanes = config->boot_warps ? machine->config.lanes : 1;
    return config->memory_cap ? MAX(config->memory_cap / GUEST_PAGE_SIZE / lanes, SHORTEST)
                              : UINT64_MAX;
}

Environment bare_metal_defaults(const Machine *machine, const EnvironmentConfig *config,
                                const EnvironmentOps *ops, void *state)
{
    Environment environment = hosted_defaults(ops, state);
    /* There is no signal to wait for here, and an endless loop is how a program gives up. */
    environment.endless_loop_patience = 1 << 21;
    environment.longest_slice = longest_slice(machine, config);
    return environment;
}

static bool start(Machine *machine, const EnvironmentConfig *config, GError **error)
{
    static const EnvironmentOps ops = {.handle = handle,
                                       .call_changes_threads = hosted_call_changes_threads,
                                       .launch_ended = hosted_launch_ended,
                                       .explain_hang = board_explain_hang,
                                       .archive = archive,
                                       .free = g_free};
    Board *board = g_new0(Board, 1);
    machine->environment = bare_metal_defaults(machine, config, &ops, board);
    if (space_is_sparse(machine->memory->space))
        machine->config.jobs = 1; /* see memory_reserve */

    htif_init(machine);
    board->semihosted = machine->program->has_semihosting;
    board->end_probe =
        (Probe){.hit = on_endless_jump, .context = machine, .classes = PROBE_ENDLESS_JUMPS};
    probes_add(&machine->probes, &board->end_probe);
    return start_first_threads(machine, config, ACCESS_ALL, error);
}

const EnvironmentKind bare_metal_environment = {.is_bare_metal = true, .start = start};
