#include "emu/machine/observer.h"

#include "emu/machine/machine.h"

void machine_add_observer(Machine *machine, Observer *observer)
{
    machine->observers.list = g_slist_append(machine->observers.list, observer);
    machine->observers.want_retired |= observer->retired != NULL;
    machine->config.jobs = 1;
}

void machine_remove_observer(Machine *machine, Observer *observer)
{
    machine->observers.list = g_slist_remove(machine->observers.list, observer);
    machine->observers.want_retired = false;
    FOR_EACH_OBSERVER (other, machine, retired)
        machine->observers.want_retired = true;
}
