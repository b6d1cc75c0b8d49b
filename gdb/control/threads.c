/* Lanes as gdb's threads. */
#include <inttypes.h>

#include "emu/diagnostics/describe.h"
#include "emu/env/device.h"
#include "gdb/control/inferior.h"

/* gdb's time per command grows faster than its list of threads. */
enum { MAX_LISTED_THREADS = MAX_RESIDENT_THREADS };

GdbThread thread_of(const Machine *machine, const Warp *warp, unsigned lane)
{
    return (GdbThread)(machine_thread_id(machine, warp, lane) + THREAD_ID_OFFSET);
}

Lane thread_find(Machine *machine, GdbThread thread)
{
    Lane found = {0};
    found.warp = machine_find_thread(machine, (ThreadId)(thread - THREAD_ID_OFFSET), &found.lane);
    return found;
}

bool thread_issues_next(const Inferior *inferior, GdbThread thread)
{
    Machine *machine = inferior->machine;
    Lane found = thread_find(machine, thread);
    return found.warp == machine->current &&
           (machine->target->active_path(found.warp->cpu).lanes & lane_bit(found.lane));
}

GdbThread thread_choose(const Inferior *inferior, GdbThread first, LaneMask lanes)
{
    uint64_t lane = inferior->focus - first;
    return first + (lane < MAX_LANES && (lanes & lane_bit(lane)) ? lane : lanes_first(lanes));
}

GdbThread thread_running(const Inferior *inferior)
{
    const Machine *machine = inferior->machine;
    const Warp *warp = machine->current;
    LaneMask lanes = machine->target->active_path(warp->cpu).lanes ?: warp->live ?: 1;
    return thread_choose(inferior, thread_of(machine, warp, 0), lanes);
}

const Preview *thread_stand_in(const Inferior *inferior, GdbThread thread)
{
    const ReportedStop *entry = reported_find(&inferior->reported, thread);
    if (entry && entry->preview)
        return entry->preview;
    const Preview *ghost = inferior->ghost;
    bool haunts = ghost && ghost->thread == thread && !thread_find(inferior->machine, thread).warp;
    return haunts ? ghost : NULL;
}

bool thread_exists(const Inferior *inferior, GdbThread thread)
{
    return thread_find(inferior->machine, thread).warp || thread_stand_in(inferior, thread);
}

GuestAddr thread_pc(const Inferior *inferior, GdbThread thread)
{
    uint64_t pc = 0;
    registers_read(inferior, thread, inferior->debug->pc, &pc);
    return pc;
}

void thread_keep_ghost(Inferior *inferior, GdbThread thread, GuestAddr pc)
{
    Lane found = thread_find(inferior->machine, thread);
    g_clear_pointer(&inferior->ghost, preview_free);
    inferior->ghost = preview_new(inferior->machine, thread, found.warp, found.lane);
    inferior->ghost->pc = pc;
}

void thread_prepare_for_exit(Inferior *inferior, GdbThread thread, GuestAddr pc)
{
    const Machine *machine = inferior->machine;
    Instruction instruction;
    if (machine_decode(machine, pc, &instruction) && instruction.synchronous)
        thread_keep_ghost(inferior, thread, pc + instruction.length);
}

Warp *thread_focused_warp(const Inferior *inferior)
{
    Warp *warp = thread_find(inferior->machine, inferior->focus).warp;
    const Preview *ghost = warp ? NULL : thread_stand_in(inferior, inferior->focus);
    for (unsigned lane = 0; ghost && !warp && lane < inferior->machine->config.lanes; lane++) {
        Lane sibling = thread_find(inferior->machine, inferior->focus - ghost->lane + lane);
        warp = sibling.lane == lane ? sibling.warp : NULL;
    }
    return warp;
}

void thread_reveal(Inferior *inferior, GdbThread thread)
{
    const Warp *warp = thread_find(inferior->machine, thread).warp;
    if (warp && warp->id * inferior->machine->config.lanes >= MAX_LISTED_THREADS)
        g_hash_table_add(inferior->revealed, GUINT_TO_POINTER(warp->id));
}

static void list_warp(const Machine *machine, const Warp *warp, GArray *threads)
{
    FOR_EACH_LANE (lane, warp->live)
        g_array_append_vals(threads, &(GdbThread){thread_of(machine, warp, lane)}, 1);
}

/* Only boot mode's one block can exceed the limit. */
void thread_list(const Inferior *inferior, GArray *threads)
{
    const Machine *machine = inferior->machine;
    list_warp(machine, &machine->main, threads);
    FOR_EACH_WARP (warp, machine) {
        if (warp->id * machine->config.lanes < MAX_LISTED_THREADS ||
            g_hash_table_contains(inferior->revealed, GUINT_TO_POINTER(warp->id)))
            list_warp(machine, warp, threads);
    }
    const Preview *ghost = inferior->ghost;
    if (ghost && thread_stand_in(inferior, ghost->thread) == ghost)
        g_array_append_val(threads, ghost->thread);
}

static const char *state_of(const Machine *machine, const Warp *warp, unsigned lane)
{
    const char *const states[] = {
        [LANE_ACTIVE] = "active",
        [LANE_READY] = "waiting on another path",
        [LANE_AT_BARRIER] = "at a barrier",
        [LANE_IN_COLLECTIVE] = "in a collective",
        [LANE_SLEEPING] = "sleeping",
        [LANE_OFF] = "off",
        [LANE_HELD] = "waiting to run in step",
        [LANE_ON_FUTEX] =
            machine->environment.has_grid ? "waiting for a lock" : "waiting on a futex",
    };
    return states[machine_lane_activity(machine, warp, lane)];
}

static void describe_lane(const Machine *machine, Lane found, GString *text)
{
    if (machine->config.dialect->name_thread)
        describe_thread(text, machine, found.warp, found.lane);
    else
        g_string_append_printf(text, "tid %" PRId64 ", block %u",
                               warp_global_id(found.warp, found.lane), found.warp->block->id);
    g_string_append_printf(text, ", warp %u, lane %u, %s", found.warp->id, found.lane,
                           state_of(machine, found.warp, found.lane));
}

bool thread_describe(const Inferior *inferior, GdbThread thread, GString *text)
{
    Machine *machine = inferior->machine;
    Lane found = thread_find(machine, thread);
    if (!found.warp)
        g_string_append(text, "exited");
    else if (machine_is_main(machine, found.warp) && machine_is_device(machine))
        g_string_append(text, "the host");
    else if (machine_is_main(machine, found.warp))
        g_string_append(text, machine_in_launch(machine) ? "main, waiting for its launch" : "main");
    else
        describe_lane(machine, found, text);
    return thread_exists(inferior, thread);
}
