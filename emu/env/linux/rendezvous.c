/* Brings threads into step that a threading library sends to one function by different ways.
 *
 * OpenMP's first thread calls a parallel region from the depths of the program, and the others from
 * their start routine. Whoever has priority would run all of it alone. But both call through a
 * pointer, soon after a wake-up. So for a while after one, lanes that enter such a function wait
 * there for the rest of their warp; and then their differences in call depth are forgotten. */
#include "emu/env/linux/process.h"

enum { RENDEZVOUS_LENGTH = 1 << 14 }; /* in the warp's instructions */

static Rendezvous *rendezvous_of(const Machine *machine, const Warp *warp)
{
    return &process_of(machine)->rendezvous[warp_number(warp)];
}

static LaneMask expected_lanes(const Machine *machine, const Warp *warp)
{
    return warp->review_left ? rendezvous_of(machine, warp)->expected : 0;
}

/* An entry that is new takes effect when the engine is entered again. */
static ProbeVerdict on_call(void *context, GuestAddr pc, LaneMask lanes)
{
    Machine *machine = context;
    const Warp *warp = machine->current;
    const DebugTarget *debug = machine->target->debug;
    Instruction call;
    if (!(lanes & expected_lanes(machine, warp)) || !machine_decode(machine, pc, &call))
        return PROBE_CONTINUE;
    uint64_t version = machine->probes.version;
    probes_extend(&machine->probes, &process_of(machine)->entry_probe,
                  debug->address(warp->cpu, lanes_first(lanes), &call));
    return machine->probes.version == version ? PROBE_CONTINUE : PROBE_STOP;
}

static ProbeVerdict on_entry(void *context, GuestAddr pc G_GNUC_UNUSED, LaneMask lanes)
{
    const Machine *machine = context;
    if (!(lanes & expected_lanes(machine, machine->current)))
        return PROBE_CONTINUE;
    rendezvous_of(machine, machine->current)->arriving = lanes;
    return PROBE_STOP;
}

void rendezvous_init(Machine *machine, Process *process)
{
    process->call_probe = (Probe){
        .hit = on_call, .context = machine, .classes = PROBE_POINTER_CALLS, .warps_only = true};
    process->entry_probe = (Probe){.hit = on_entry,
                                   .context = machine,
                                   .addresses = g_hash_table_new(NULL, NULL),
                                   .warps_only = true};
    if (machine->config.threads_apart)
        return;
    probes_add(&machine->probes, &process->call_probe);
    probes_add(&machine->probes, &process->entry_probe);
}

void rendezvous_begin(Machine *machine, Warp *warp)
{
    if (machine->config.threads_apart)
        return;
    rendezvous_of(machine, warp)->expected = warp->live;
    warp->review_left = RENDEZVOUS_LENGTH;
}

void rendezvous_review(Machine *machine, Warp *warp, uint64_t issued)
{
    const Target *target = machine->target;
    Rendezvous *rendezvous = rendezvous_of(machine, warp);
    if (rendezvous->arriving) {
        target->proceed(machine->warp_engine, warp->cpu, target->active_path(warp->cpu).pc,
                        rendezvous->arriving, 0);
        warp->held |= rendezvous->arriving;
        rendezvous->expected &= ~rendezvous->arriving;
        rendezvous->arriving = 0;
    }
    warp->review_left -= MIN(warp->review_left, issued);
    bool all_came = !target->runnable_lanes(warp->cpu);
    if (warp->held && (all_came || !warp->review_left)) {
        if (all_came)
            target->forget_depths(warp->cpu);
        target->wake(warp->cpu, warp->held);
        warp->held = 0;
    }
    if (!warp->held && (!rendezvous->expected || all_came))
        warp->review_left = 0;
}
