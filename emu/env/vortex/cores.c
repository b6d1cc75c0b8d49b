/* Starts and stops a core's warps, and keeps its barriers. */
#include "emu/env/vortex/state.h"
#include "emu/machine/threads.h"

static Block *core_block(Machine *machine, unsigned core)
{
    return &machine->residency.slots[core];
}

static Core *core_of(const Machine *machine, const Block *block)
{
    return &vortex_of(machine)->cores[block->id];
}

static VortexRequest *wait_of(const Machine *machine, const Warp *warp)
{
    return &vortex_of(machine)->waits[warp_number(warp)];
}

/* Every core runs the start-up code, which clears the variables that all share. That works in
 * hardware because the cores keep in step. So they do here, while they run one warp. */
static void set_active_warps(Machine *machine, Block *block, uint64_t active)
{
    bool keeps_step = vortex_of(machine)->core_count > 1 && lanes_count(active) == 1;
    core_of(machine, block)->active_warps = active;
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        machine->target->vortex->set_active_warps(warp->cpu, active);
        warp->keeps_step = keeps_step;
    }
}

static void set_scratch(Machine *machine, Block *block, uint64_t value)
{
    for (unsigned i = 0; i < block->warp_count; i++)
        machine->target->vortex->set_scratch(block->warps[i].cpu, value);
}

static void start_warps(Machine *machine, Block *block, uint64_t warps, GuestAddr pc)
{
    FOR_EACH_LANE (i, warps) {
        machine->target->vortex->spawn(block->warps[i].cpu, pc & ~(GuestAddr)1);
        scheduler_wake(machine, &block->warps[i], lane_bit(0));
    }
    set_active_warps(machine, block, core_of(machine, block)->active_warps | warps);
}

bool cores_start(Machine *machine, GuestAddr entry, uint64_t scratch)
{
    Vortex *vortex = vortex_of(machine);
    unsigned lanes = machine->config.lanes;
    Kernel kernel = {.grid = {vortex->core_count, 1, 1},
                     .block = {lanes, vortex->warp_count, 1},
                     .blocks = vortex->core_count,
                     .block_size = lanes * vortex->warp_count,
                     .warp_size = lanes,
                     .entry = entry,
                     .fixed_shared = local_memory_start(machine)};
    if (!launch_sole(machine, &kernel, 0))
        return false;
    memset(vortex->cores, 0, sizeof vortex->cores);
    while (residency_can_admit(machine))
        residency_admit(machine);
    FOR_EACH_WARP (warp, machine) {
        machine->target->vortex->reset(warp->cpu);
        wait_of(machine, warp)->kind = VORTEX_NOTHING;
    }
    for (unsigned core = 0; core < vortex->core_count; core++) {
        set_scratch(machine, core_block(machine, core), scratch);
        start_warps(machine, core_block(machine, core), 1, entry);
    }
    machine->current = core_block(machine, 0)->warps;
    return true;
}

void cores_halt(Machine *machine, Warp *warp, const Event *event)
{
    Block *block = warp->block;
    *core_of(machine, block) = (Core){0};
    for (Warp *each = block->warps; each < block->warps + block->warp_count; each++) {
        wait_of(machine, each)->kind = VORTEX_NOTHING;
        threads_proceed(machine, each, event, (LaneFates){.ended = each->live});
    }
}

/* ---- Meetings ---- */

static void add_warps(GPtrArray *list, Block *block, uint64_t warps)
{
    FOR_EACH_LANE (i, warps)
        g_ptr_array_add(list, &block->warps[i]);
}

/* All that these warps have done comes before all that they will do. Those that waited go on. */
static void meet(Machine *machine, const GPtrArray *warps)
{
    for (guint i = 0; i < warps->len; i++) {
        Warp *warp = warps->pdata[i];
        VortexRequest *wait = wait_of(machine, warp);
        if (wait->kind != VORTEX_NOTHING)
            scheduler_wake(machine, warp, wait->lanes);
        wait->kind = VORTEX_NOTHING;
        warp->at_barrier = 0;
    }
    FOR_EACH_OBSERVER (observer, machine, warps_met)
        observer->warps_met(observer->context, (Warp *const *)warps->pdata, warps->len);
}

static void meet_in_core(Machine *machine, Block *block, uint64_t warps)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    add_warps(list, block, warps);
    meet(machine, list);
}

/* The new warps get their turn first, as some programs read their results without waiting. */
static void spawn_if_alone(Machine *machine, Block *block)
{
    uint64_t active = core_of(machine, block)->active_warps;
    Warp *caller = &block->warps[lanes_first(active)];
    VortexRequest request = *wait_of(machine, caller);
    if (lanes_count(active) != 1 || request.kind != VORTEX_SPAWN)
        return;
    unsigned count = MIN((uint32_t)request.operands[0], block->warp_count);
    uint64_t spawned = count ? lanes_below(count) & ~active & ~(uint64_t)1 : 0;
    meet_in_core(machine, block, lanes_below(block->warp_count));
    start_warps(machine, block, spawned, request.operands[1]);
    caller->gives_way = spawned && caller == machine->current;
}

/* A core arrives with the last of its active warps. The count is one of cores. */
static void arrive_across_cores(Machine *machine, const Block *block, const VortexRequest *request)
{
    Vortex *vortex = vortex_of(machine);
    uint32_t id = barrier_id(request);
    if (waits_at_barrier(machine, block, id) != core_of(machine, block)->active_warps)
        return;
    core_of(machine, block)->has_arrived = true;
    uint64_t arrived = 0;
    for (unsigned core = 0; core < vortex->core_count; core++) {
        if (vortex->cores[core].has_arrived &&
            waits_at_barrier(machine, core_block(machine, core), id))
            arrived |= lane_bit(core);
    }
    if (lanes_count(arrived) != barrier_count(request))
        return;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    FOR_EACH_LANE (core, arrived) {
        vortex->cores[core].has_arrived = false;
        add_warps(list, core_block(machine, core), vortex->cores[core].active_warps);
    }
    meet(machine, list);
}

static void arrive(Machine *machine, Warp *warp, const VortexRequest *request)
{
    uint64_t arrived = waits_at_barrier(machine, warp->block, barrier_id(request));
    warp->at_barrier = request->lanes;
    if (barrier_count(request) < 2)
        meet_in_core(machine, warp->block, lane_bit(warp->id));
    else if (barrier_id(request) & ACROSS_CORES)
        arrive_across_cores(machine, warp->block, request);
    else if (lanes_count(arrived) == barrier_count(request))
        meet_in_core(machine, warp->block, arrived);
}

static void stop_warp(Machine *machine, Warp *warp, const Event *event)
{
    uint64_t left = core_of(machine, warp->block)->active_warps & ~lane_bit(warp->id);
    set_active_warps(machine, warp->block, left);
    if (left)
        spawn_if_alone(machine, warp->block);
    else
        cores_halt(machine, warp, event);
}

void cores_grant(Machine *machine, Warp *warp, const Event *event)
{
    VortexRequest request = machine->target->vortex->request(warp->cpu);
    switch (request.kind) {
    case VORTEX_STOP:
        stop_warp(machine, warp, event);
        break;
    case VORTEX_BARRIER:
        *wait_of(machine, warp) = request;
        arrive(machine, warp, &request);
        break;
    case VORTEX_SPAWN:
        *wait_of(machine, warp) = request;
        spawn_if_alone(machine, warp->block);
        break;
    case VORTEX_SCRATCH:
        set_scratch(machine, warp->block, request.operands[0]);
        break;
    case VORTEX_NOTHING:
        break;
    }
}
