#include "emu/diagnostics/diagnostics.h"

#include "emu/diagnostics/describe.h"
#include "emu/diagnostics/fault.h"
#include "emu/machine/control.h"

/* Neighbouring warps whose paths read the same. */
typedef struct {
    const Warp *first, *last;
    GString *paths;
} WarpGroup;

static void describe_group(GString *text, const Machine *machine, const WarpGroup *group)
{
    const Warp *first = group->first, *last = group->last;
    if (!first)
        return;
    g_string_append(text, "  ");
    describe_warp(text, machine, first);
    if (last->block != first->block || (!machine->environment.has_grid && last != first))
        describe_warp(g_string_append(text, " to "), machine, last);
    else if (last != first)
        g_string_append_printf(text, " to warp %u", last->id);
    g_string_append_printf(text, ":\n%s", group->paths->str);
}

static void describe_warps(GString *text, const Machine *machine)
{
    g_autoptr(GString) paths = g_string_new(NULL), previous = g_string_new(NULL);
    WarpGroup group = {.paths = previous};
    FOR_EACH_WARP (warp, machine) {
        g_string_truncate(paths, 0);
        describe_paths(paths, machine, warp);
        if (!g_string_equal(paths, previous)) {
            describe_group(text, machine, &group);
            group.first = warp->live ? warp : NULL;
            g_string_assign(previous, paths->str);
        }
        group.last = warp;
    }
    describe_group(text, machine, &group);
}

void diagnose_whereabouts(const Machine *machine, GString *text)
{
    const Launch *launch = &machine->launch;
    if (launch->running) {
        describe_launch(text, machine);
        g_string_append(text, "  ");
        if (!machine->environment.has_grid)
            g_string_append_printf(text, "threads: %u", machine_count_threads(machine));
        else
            g_string_append_printf(text, "in %s, with %u of %u blocks done",
                                   debuginfo_function(machine->debug_info, launch->kernel.entry),
                                   launch->blocks_ended, launch->kernel.blocks);
        g_string_append(text, "; lane 0 is leftmost\n");
        describe_warps(text, machine);
        return;
    }
    g_string_append(text, "  the main thread:\n");
    describe_paths(text, machine, &machine->main);
    Path path = machine->target->active_path(machine->main.cpu);
    if (path.lanes)
        describe_backtrace(text, machine, &machine->main, 0, path.pc);
}

static bool find_waiting_path(const Machine *machine, const Warp *warp, Path *found)
{
    Path paths[MAX_LANES];
    unsigned count = warp->live ? machine->target->parked_paths(warp->cpu, paths) : 0;
    for (unsigned i = 0; i < count; i++) {
        *found = paths[i];
        FOR_EACH_LANE (lane, paths[i].lanes) {
            if (machine_lane_activity(machine, warp, lane) == LANE_OFF)
                found->lanes &= ~lane_bit(lane);
        }
        if (found->lanes)
            return true;
    }
    return false;
}

/* No lane is more to blame for a deadlock than another, so the first that waits is named. */
const Warp *diagnose_culprits(const Machine *machine, const Stop *stop, Path *culprits)
{
    if (stop->kind != STOP_DEADLOCK) {
        *culprits = (Path){stop->pc, stop->kind == STOP_FAULT ? stop->fault.lanes : stop->lanes};
        return stop->warp;
    }
    FOR_EACH_WARP (warp, machine) {
        if (find_waiting_path(machine, warp, culprits))
            return warp;
    }
    find_waiting_path(machine, &machine->main, culprits);
    return &machine->main;
}

static void describe_deadlock(GString *text, const Machine *machine, const Stop *stop)
{
    Path path;
    const Warp *first = diagnose_culprits(machine, stop, &path);
    unsigned lane = lanes_first(path.lanes);
    GuestAddr pc = describe_waiting_pc(first, lane, path.pc);

    g_string_append(text, "deadlock: no thread can run, and ");
    describe_thread(text, machine, first, lane);
    g_string_append(text, " waits at ");
    describe_place(text, machine, first, lane, pc);
    g_string_append_c(text, '\n');
    describe_backtrace(text, machine, first, lane, pc);
    diagnose_whereabouts(machine, text);
}

/* The runtime's atomic helpers poll on behalf of their callers. */
static void describe_spin(GString *text, const Machine *machine, const Stop *stop)
{
    bool in_helper = g_str_has_prefix(debuginfo_function(machine->debug_info, stop->pc), "__");
    describe_thread(text, machine, stop->warp, lanes_first(stop->lanes));
    g_string_append_printf(
        text, " spins at %s",
        debuginfo_location(machine->debug_info, in_helper ? stop->call_pc : stop->pc));
}

static void describe_starvation(GString *text, const Machine *machine)
{
    g_string_append(text, ", and keeps other lanes of its warp from running\n"
                          "  lockstep hardware hangs so; ");
    if (machine->environment.has_grid)
        g_string_append_printf(text, "repeat the attempt until %s finds no lane left to serve, or ",
                               dialect_name(machine->config.dialect, "simt_any"));
    g_string_append(text, machine->mechanism->can_yield
                              ? "leave out --no-yield\n"
                              : "use a mechanism that can yield, such as depth-pc\n");
}

static void describe_livelock(GString *text, const Machine *machine, const Stop *stop)
{
    const Launch *launch = &machine->launch;
    g_string_append(text, "livelock: ");
    describe_spin(text, machine, stop);
    if (stop->starving)
        describe_starvation(text, machine);
    else if (launch->running)
        g_string_append(text, ", and no thread that can run will end the loop\n");
    else
        g_string_append(text, ", and nothing can end the loop\n");
    if (!stop->starving && launch->running && machine->environment.has_grid &&
        launch->blocks_started < launch->kernel.blocks)
        g_string_append(
            text,
            "  later blocks start only as these end, so blocks must not wait for each other\n");
    if (machine->environment.ops->explain_hang)
        machine->environment.ops->explain_hang(machine, stop->warp, text);

    Path active = machine->target->active_path(stop->warp->cpu);
    if (active.lanes)
        describe_backtrace(text, machine, stop->warp, lanes_first(active.lanes), active.pc);
    if (launch->running)
        diagnose_whereabouts(machine, text);
}

/* A bare-metal program that runs as a Linux one soon touches a CSR or RAM that is not there. */
static void describe_guess(GString *text, const Machine *machine, const Stop *stop)
{
    if (machine->program && machine->program->kind_is_guessed && stop->fault.kind != FAULT_SIGNAL)
        g_string_append(text, "  rvsimt took this for a Linux program; if it is for bare metal, "
                              "give --machine bare\n");
}

void diagnose_stop(const Machine *machine, const Stop *stop, GString *text)
{
    switch (stop->kind) {
    case STOP_FAULT:
        fault_describe(text, machine, stop);
        describe_guess(text, machine, stop);
        break;
    case STOP_DEADLOCK:
        describe_deadlock(text, machine, stop);
        break;
    case STOP_LIVELOCK:
        describe_livelock(text, machine, stop);
        break;
    case STOP_NOTICE:
        if (stop->finding) {
            g_string_append(text, stop->finding);
            break;
        }
        g_string_append(text, "warning: ");
        describe_spin(text, machine, stop);
        g_string_append(text, " and starves lanes of its own warp; lockstep hardware would hang "
                              "here, but rvsimt lets them run\n");
        break;
    case STOP_NONE:
    case STOP_IDLE:
    case STOP_EXITED:
        break;
    }
}

int diagnose_status(const Machine *machine, const Stop *stop)
{
    return stop->kind == STOP_FAULT ? STATUS_SIGNAL_BASE + fault_signal(machine, stop)
                                    : STATUS_STUCK;
}
