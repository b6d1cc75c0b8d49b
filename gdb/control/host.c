/* Debugging a device. Between launches gdb takes the machine to be running, while in truth the host
 * writes its memory, loads modules and starts the next launch. */
#include "emu/env/device.h"
#include "gdb/control/inferior.h"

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

void host_side_will_change_modules(Inferior *inferior)
{
    host_side_will_act(inferior);
    history_forget(inferior->history);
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
