/* Brings threads into step that a threading library sends to one function by different ways.
 *
 * OpenMP's first thread calls a parallel region from the depths of the program, and the others from
 * their start routine. Whoever has priority would run all of it alone. But both call through a
 * pointer, soon after a wake-up. So for a while after one, lanes that enter such a function wait
 * there for the rest of their warp; and then their differences in call depth are forgotten. */
#include "emu/cpu/debug_target.h"
#include "emu/machine/machine.h"

enum { RENDEZVOUS_LENGTH = 1 << 14 }; /* in the warp's instructions */

/* An entry that is new takes effect when the engine is entered again. */
static ProbeVerdict on_call(void *context, GuestAddr pc, LaneMask lanes)
{
    Machine *machine = context;
    const Warp *warp = machine->current;
    const DebugTarget *debug = machine->target->debug;
    Instruction call;
    if (!(lanes & warp->progress.expected) || !machine_decode(machine, pc, &call))
        return PROBE_CONTINUE;
    uint64_t version = machine->probes.version;
    probes_extend(&machine->probes, &machine->process->entry_probe,
                  debug->address(warp->cpu, lanes_first(lanes), &call));
    return machine->probes.version == version ? PROBE_CONTINUE : PROBE_STOP;
}

static ProbeVerdict on_entry(void *context, GuestAddr pc G_GNUC_UNUSED, LaneMask lanes)
{
    WarpProgress *progress = &((Machine *)context)->current->progress;
    progress->arriving = lanes & progress->expected ? lanes : 0;
    return progress->arriving ? PROBE_STOP : PROBE_CONTINUE;
}

void rendezvous_init(Machine *machine, Process *process)
{
    process->call_probe = (Probe){
        .hit = on_call, .context = machine, .classes = PROBE_POINTER_CALLS, .warps_only = true};
    process->entry_probe = (Probe){.hit = on_entry,
                                   .context = machine,
                                   .addresses = g_hash_table_new(NULL, NULL),
                                   .warps_only = true};
    probes_add(&machine->probes, &process->call_probe);
    probes_add(&machine->probes, &process->entry_probe);
}

void rendezvous_begin(Warp *warp)
{
    warp->progress.expected = warp->live;
    warp->progress.rendezvous_left = RENDEZVOUS_LENGTH;
}

void rendezvous_review(Machine *machine, Warp *warp, uint64_t issued)
{
    const Target *target = machine->target;
    WarpProgress *progress = &warp->progress;
    if (progress->arriving) {
        target->proceed(machine->warp_engine, warp->cpu, target->active_path(warp->cpu).pc,
                        progress->arriving, 0);
        progress->held |= progress->arriving;
        progress->expected &= ~progress->arriving;
        progress->arriving = 0;
    }
    progress->rendezvous_left -= MIN(progress->rendezvous_left, issued);
    bool all_came = !target->runnable_lanes(warp->cpu);
    if (progress->held && (all_came || !progress->rendezvous_left)) {
        if (all_came)
            target->forget_depths(warp->cpu);
        target->wake(warp->cpu, progress->held);
        progress->held = 0;
    }
    if (!progress->held && (!progress->expected || all_came))
        progress->rendezvous_left = 0;
    if (!progress->rendezvous_left)
        progress->expected = 0;
}
