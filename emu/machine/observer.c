#include "emu/machine/observer.h"

#include "emu/machine/machine.h"

void machine_add_observer(Machine *machine, Observer *observer)
{
    machine->observers.list = g_slist_append(machine->observers.list, observer);
    machine->observers.watch_each_issue |= observer->issued != NULL;
    machine->config.jobs = 1;
}

void machine_remove_observer(Machine *machine, Observer *observer)
{
    machine->observers.list = g_slist_remove(machine->observers.list, observer);
    machine->observers.watch_each_issue = false;
    FOR_EACH_OBSERVER (other, machine, issued)
        machine->observers.watch_each_issue = true;
}
