#include "target-riscv-simt/reconverge/vortex.h"

#include <inttypes.h>

#include "emu/base/text.h"
#include "target-riscv-simt/warp/flow.h"

/* ---- The mask ---- */

static LaneMask suspended_lanes(const VortexWarp *warp)
{
    LaneMask lanes = 0;
    for (unsigned i = 0; i < warp->depth; i++)
        lanes |= warp->stack[i].suspended;
    return lanes;
}

/* Parks every path where it stands, and returns their lanes. */
static LaneMask park_paths(Cpu *cpu, Counters *counters)
{
    LaneMask lanes = cpu->live & ~cpu->parked;
    for (const Path *active = &cpu->schedule.active; active->lanes;)
        flow_proceed(cpu, counters, active->pc, active->lanes, 0);
    return lanes;
}

/* The parked lanes `from` hand over to the lanes `to`. Of those, the ones that were off start at
 * `pc`; and the ones that are busy on another path stay there. */
static void switch_lanes(Cpu *cpu, LaneMask from, LaneMask to, GuestAddr pc)
{
    VortexWarp *warp = vortex_warp(cpu);
    LaneMask starting = to & warp->off;
    warp->off = (warp->off | from) & ~to;
    flow_move_parked(cpu, starting, pc);
    /* Lanes that were off have missed calls and returns. */
    if (!cpu->schedule.paths && !warp->gathering_count && !suspended_lanes(warp))
        deep_paths_start(cpu);
    flow_wake(cpu, starting | (from & to));
}

/* As in hardware, the stack stays. */
static void stop(Cpu *cpu)
{
    VortexWarp *warp = vortex_warp(cpu);
    warp->off = cpu->live;
    warp->gathering_count = 0;
    for (unsigned i = 0; i < warp->depth; i++)
        warp->stack[i].suspended = 0;
    warp->request = (VortexRequest){.kind = VORTEX_STOP};
}

void vortex_reset(Cpu *cpu)
{
    park_paths(cpu, &(Counters){0});
    stop(cpu);
}

void vortex_spawn(Cpu *cpu, GuestAddr pc)
{
    vortex_warp(cpu)->off &= ~lane_bit(0);
    flow_move_parked(cpu, lane_bit(0), pc);
}

VortexWaits vortex_waits(const Cpu *cpu)
{
    const VortexWarp *warp = vortex_warp(cpu);
    VortexWaits waits = {.in_splits = suspended_lanes(warp)};
    for (unsigned i = 0; i < warp->depth && warp->off != cpu->live; i++)
        waits.in_splits |= warp->stack[i].lanes & warp->off;
    for (unsigned i = 0; i < warp->gathering_count; i++)
        waits.gathering |= warp->gatherings[i].lanes;
    waits.off = warp->off & ~waits.in_splits;
    return waits;
}

/* ---- The stack ---- */

void vortex_split(Cpu *cpu, Counters *counters, LaneMask first_side, GuestAddr next_pc)
{
    VortexWarp *warp = vortex_warp(cpu);
    LaneMask lanes = cpu->schedule.active.lanes;
    if (counters->branch_costs)
        blame_charge(cpu, counters->branch_costs, 1);
    flow_proceed(cpu, counters, next_pc, lanes, 0);
    LaneMask suspended = park_paths(cpu, counters);
    warp->stack[warp->depth++] =
        (VortexSplit){lanes, lanes & ~first_side, suspended, next_pc, false};
    cpu->schedule.depth = warp->depth;
    switch_lanes(cpu, lanes, first_side, next_pc);
    warp->request.kind = VORTEX_NOTHING;
    counters->splits++;
    flow_note_peaks(cpu, counters);
}

static void join(Cpu *cpu, Counters *counters, const Gathering *arrived)
{
    VortexWarp *warp = vortex_warp(cpu);
    VortexSplit *top = &warp->stack[warp->depth - 1];
    if (!top->is_on_second_side) {
        top->is_on_second_side = true;
        warp->off |= arrived->lanes;
        switch_lanes(cpu, 0, top->second_side, top->next_pc);
        return;
    }
    switch_lanes(cpu, arrived->lanes, top->lanes, arrived->next_pc);
    flow_wake(cpu, top->suspended);
    cpu->schedule.depth = --warp->depth;
    counters->merges++;
    if (counters->branch_costs)
        blame_settle(cpu, counters->branch_costs);
}

/* ---- Gathering ---- */

/* Removes the gathering whose turn it is. Those of outer splits must wait for the join. */
static bool take_gathering(VortexWarp *warp, Gathering *taken)
{
    Gathering *best = NULL;
    for (Gathering *each = warp->gatherings; each < warp->gatherings + warp->gathering_count;
         each++) {
        if (each->depth >= warp->depth && (!best || each->kind < best->kind))
            best = each;
    }
    if (!best)
        return false;
    *taken = *best;
    *best = warp->gatherings[--warp->gathering_count];
    return true;
}

static void carry_out(Cpu *cpu, Counters *counters, const Gathering *arrived)
{
    if (arrived->kind == GATHER_JOIN)
        join(cpu, counters, arrived);
    else if (arrived->kind == GATHER_MASK)
        switch_lanes(cpu, arrived->lanes, arrived->operands[0], arrived->next_pc);
    else
        vortex_warp(cpu)->request =
            (VortexRequest){arrived->kind == GATHER_BARRIER ? VORTEX_BARRIER : VORTEX_SPAWN,
                            arrived->lanes,
                            {arrived->operands[0], arrived->operands[1]}};
}

/* Goes on until some lane can run, or the environment is needed. */
static void settle(Cpu *cpu, Counters *counters)
{
    VortexWarp *warp = vortex_warp(cpu);
    warp->request.kind = VORTEX_NOTHING;
    for (Gathering next; !cpu->schedule.paths && warp->request.kind == VORTEX_NOTHING;) {
        if (take_gathering(warp, &next))
            carry_out(cpu, counters, &next);
        else
            stop(cpu);
    }
}

void vortex_gather(Cpu *cpu, Counters *counters, Gathering arrival)
{
    VortexWarp *warp = vortex_warp(cpu);
    Gathering *place = warp->gatherings, *end = place + warp->gathering_count;
    while (place < end && (place->kind != arrival.kind || place->depth != warp->depth))
        place++;
    arrival.depth = warp->depth;
    arrival.lanes = cpu->schedule.active.lanes | (place < end ? place->lanes : 0);
    warp->gathering_count += place == end;
    *place = arrival;
    flow_proceed(cpu, counters, arrival.next_pc, cpu->schedule.active.lanes, 0);
    settle(cpu, counters);
}

void vortex_predicate(Cpu *cpu, Counters *counters, LaneMask lanes, GuestAddr next_pc)
{
    LaneMask own = cpu->schedule.active.lanes;
    flow_proceed(cpu, counters, next_pc, own, 0);
    switch_lanes(cpu, own, lanes, next_pc);
    settle(cpu, counters);
}

/* ---- The mechanism ---- */

static void start(Cpu *cpu)
{
    memset(vortex_warp(cpu), 0, sizeof(VortexWarp));
    cpu->schedule.depth = 0;
    deep_paths_start(cpu);
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls)
{
    VortexWarp *warp = vortex_warp(cpu);
    if (count > 1 && !warp->first_plain_parting)
        warp->first_plain_parting = cpu->schedule.active.pc;
    depth_pc_mechanism.step(cpu, next, count, calls);
}

static void wake(Cpu *cpu, Path woken)
{
    depth_pc_mechanism.wake(cpu, woken);
}

static void describe(const Cpu *cpu, GString *text)
{
    const VortexWarp *warp = vortex_warp(cpu);
    for (unsigned i = warp->depth; i-- > 0;) {
        const VortexSplit *split = &warp->stack[i];
        g_string_append_printf(text, "    split stack entry %u: ", i);
        text_append_mask(text, split->lanes, cpu->kernel->warp_size);
        g_string_append_printf(text, " split at 0x%08" PRIx64 "; its second side, ",
                               split->next_pc - sizeof(uint32_t));
        text_append_mask(text, split->second_side, cpu->kernel->warp_size);
        g_string_append(text, split->is_on_second_side ? ", has begun\n" : ", is yet to run\n");
    }
}

/* A PC and a mask, and for each split two masks, a PC and a flag. */
static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks)
{
    return xlen + lanes + peaks->max_depth * (2 * lanes + xlen + 1);
}

const Mechanism vortex_mechanism = {
    .info = {"vortex", state_bits},
    .state_size = sizeof(VortexWarp),
    .start = start,
    .step = step,
    .wake = wake,
    .has_no_rival = deep_paths_has_no_rival,
    .list_waiting = deep_paths_list_waiting,
    .describe = describe,
};
