/* Says what a parked lane waits for. */
#include "emu/env/vortex/state.h"

uint64_t waits_at_barrier(const Machine *machine, const Block *core, uint32_t id)
{
    const VortexRequest *waits = &vortex_of(machine)->waits[warp_number(core->warps)];
    uint64_t warps = 0;
    for (unsigned i = 0; i < core->warp_count; i++) {
        if (waits[i].kind == VORTEX_BARRIER && barrier_id(&waits[i]) == id)
            warps |= lane_bit(i);
    }
    return warps;
}

LaneActivity waits_activity(const Machine *machine, const Warp *warp, unsigned lane)
{
    VortexWaits waits = machine->target->vortex->waits(warp->cpu);
    if (waits.off & lane_bit(lane))
        return LANE_OFF;
    return (waits.in_splits | waits.gathering) & lane_bit(lane) ? LANE_READY : LANE_AT_BARRIER;
}

static void describe_barrier(const Machine *machine, const Warp *warp, const VortexRequest *request,
                             GString *text)
{
    uint32_t id = barrier_id(request);
    unsigned present = lanes_count(waits_at_barrier(machine, warp->block, id));
    if (id & ACROSS_CORES)
        g_string_append_printf(
            text,
            "waits at barrier %u across %u cores, to which %u of this core's %u active warps have "
            "come",
            id & ~ACROSS_CORES, barrier_count(request), present,
            lanes_count(vortex_of(machine)->cores[warp->block->id].active_warps));
    else
        g_string_append_printf(text, "waits at barrier %u, to which %u of %u warps have come", id,
                               present, barrier_count(request));
}

LaneMask waits_describe(const Machine *machine, const Warp *warp, unsigned lane, GString *text)
{
    const VortexRequest *request = &vortex_of(machine)->waits[warp_number(warp)];
    VortexWaits waits = machine->target->vortex->waits(warp->cpu);
    const struct {
        LaneMask lanes;
        const char *state;
    } states[] = {
        {waits.off, waits.off == warp->live ? "is off, and the warp has stopped" : "is off"},
        {waits.in_splits, "waits for a join"},
        {waits.gathering, "waits for the warp's other paths"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        if (states[i].lanes & lane_bit(lane)) {
            g_string_append(text, states[i].state);
            return states[i].lanes;
        }
    }
    if (request->kind == VORTEX_BARRIER)
        describe_barrier(machine, warp, request, text);
    else if (request->kind == VORTEX_SPAWN)
        g_string_append(text, "waits in wspawn for the other warps to stop");
    return request->kind == VORTEX_NOTHING   ? 0
           : request->lanes & lane_bit(lane) ? request->lanes
                                             : 0;
}
