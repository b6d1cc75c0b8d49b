/* Debugging a device. Between launches gdb takes the machine to be running, while in truth the host
 * writes its memory, loads modules and starts the next launch. */
#include "emu/env/device.h"
#include "gdb/control/inferior.h"

void host_side_list_modules(const Inferior *inferior, GArray *libraries)
{
    const GPtrArray *modules = device_modules(inferior->machine);
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        const Program *program = module->program;
        GdbLibrary library = {module->id, program->path, program->start, program->file_bytes,
                              program->file_size};
        g_array_append_val(libraries, library);
    }
}

/* The history keeps what the host does as it keeps gdb's own edits. It cannot see the host store
 * into shared pages, and a replay could not get past a launch that has failed. */
void host_side_will_act(Inferior *inferior)
{
    Machine *machine = inferior->machine;
    if (machine->stop.kind != STOP_IDLE || device_shares_memory(machine))
        history_forget(inferior->history);
    else
        history_edit(inferior->history);
    if (machine_has_ended(machine)) {
        edits_abandon_calls(inferior);
        reported_reset(&inferior->reported);
    }
    inferior->reverse.has_place = false;
    inferior->host.last_action = history_now(inferior->history);
}

/* gdb does not remove the breakpoints of a library that has gone. */
void host_side_will_change_modules(Inferior *inferior, const Program *leaving)
{
    host_side_will_act(inferior);
    history_forget(inferior->history);
    inferior->host.modules_changed = true;
    GArray *points = inferior->points.all;
    for (guint i = points->len; leaving && i-- > 0;) {
        const Point *point = &g_array_index(points, Point, i);
        if (point_is_break(point) && program_spans(leaving, point->where.address))
            g_array_remove_index(points, i);
    }
}

bool host_side_report_modules(Inferior *inferior)
{
    if (!inferior->host.modules_changed)
        return false;
    inferior->host.modules_changed = false;
    const Machine *machine = inferior->machine;
    inferior_report(inferior, (GdbStop){.kind = GDB_STOP_LIBRARIES,
                                        .thread = thread_of(machine, &machine->main, 0)});
    return true;
}

bool host_side_take_turn(Inferior *inferior)
{
    if (!machine_is_device(inferior->machine))
        return false;
    inferior->host.was_given_turn = !history_in_past(inferior->history);
    return true;
}

bool host_side_has_turn(const Inferior *inferior)
{
    return inferior->host.was_given_turn && machine_has_ended(inferior->machine);
}

bool host_side_has_moved_on(const Inferior *inferior)
{
    bool is_before_launch = inferior->machine->stop.kind == STOP_IDLE;
    return history_in_past(inferior->history) &&
           history_now(inferior->history) < inferior->host.last_action + is_before_launch;
}
