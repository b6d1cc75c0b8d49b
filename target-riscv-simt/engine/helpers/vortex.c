/* Vortex's instructions and CSRs. This reads their operands; reconverge/vortex.c moves the lanes.
 */
#include "target-riscv-simt/reconverge/vortex.h"

#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/warp/flow.h"
#include "target-riscv-simt/warp/machine_mode.h"

/* An operand that holds for the whole warp comes from the last active lane. */
static uint64_t warp_operand(const Cpu *cpu, unsigned row)
{
    return cpu_integer(cpu, row, lanes_last(cpu->schedule.active.lanes));
}

/* The active lanes in which bit 0 of rs1 is set, or with `negated` clear. */
static LaneMask lanes_where(const Op *op, const Cpu *cpu, bool negated)
{
    LaneMask lanes = 0;
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes)
        lanes |= ((cpu_integer(cpu, op->rs1, lane) & 1) ^ negated) << lane;
    return lanes;
}

/* Ends a helper that has moved the lanes. */
static bool pass_on_request(const Op *op, const Cpu *cpu, Engine *engine)
{
    return vortex_warp(cpu)->request.kind != VORTEX_NOTHING &&
           raise_event(op, cpu, engine, EVENT_EXTENSION);
}

static bool refuse_nesting(const Op *op, const Cpu *cpu, Engine *engine)
{
    return raise_fault(op, cpu, engine,
                       (Fault){FAULT_NESTING, cpu->schedule.active.lanes, .address = op->pc});
}

static bool gather(const Op *op, Cpu *cpu, Engine *engine, GatheringKind kind)
{
    vortex_gather(cpu, engine->core.counters,
                  (Gathering){.kind = kind,
                              .operands = {warp_operand(cpu, op->rs1), warp_operand(cpu, op->rs2)},
                              .next_pc = op_next_pc(op, cpu->xlen)});
    return pass_on_request(op, cpu, engine);
}

bool vortex_tmc(const Op *op, Cpu *cpu, Engine *engine)
{
    return gather(op, cpu, engine, GATHER_MASK);
}

bool vortex_wspawn(const Op *op, Cpu *cpu, Engine *engine)
{
    return gather(op, cpu, engine, GATHER_SPAWN);
}

bool vortex_bar(const Op *op, Cpu *cpu, Engine *engine)
{
    return gather(op, cpu, engine, GATHER_BARRIER);
}

/* The larger side runs first. The stack holds one entry fewer than the warp has lanes. */
bool vortex_try_split(const Op *op, Cpu *cpu, Engine *engine)
{
    LaneMask active = cpu->schedule.active.lanes;
    LaneMask yes = lanes_where(op, cpu, op->opcode == OP_vx_split_n), no = active & ~yes;
    unsigned depth = vortex_warp(cpu)->depth;
    if (yes && no && depth + 1 >= engine->lanes)
        return refuse_nesting(op, cpu, engine);
    FOR_EACH_LANE (lane, active)
        cpu_set_integer(cpu, op->rd, lane, depth);
    if (!yes || !no)
        return true;
    vortex_split(cpu, engine->core.counters, lanes_count(yes) >= lanes_count(no) ? yes : no,
                 op_next_pc(op, cpu->xlen));
    return false;
}

/* rs1 holds the depth that the split found, so they are equal if that has pushed nothing. */
bool vortex_join(const Op *op, Cpu *cpu, Engine *engine)
{
    unsigned depth = vortex_warp(cpu)->depth;
    if (warp_operand(cpu, op->rs1) == depth)
        return true;
    return depth ? gather(op, cpu, engine, GATHER_JOIN) : refuse_nesting(op, cpu, engine);
}

bool vortex_pred(const Op *op, Cpu *cpu, Engine *engine)
{
    LaneMask lanes = lanes_where(op, cpu, op->opcode == OP_vx_pred_n) ?: warp_operand(cpu, op->rs2);
    if (lanes == cpu->schedule.active.lanes)
        return true;
    vortex_predicate(cpu, engine->core.counters, lanes, op_next_pc(op, cpu->xlen));
    return pass_on_request(op, cpu, engine);
}

/* ---- CSRs ---- */

uint64_t vortex_read_mask(const Cpu *cpu, unsigned csr)
{
    return csr == CSR_VX_ACTIVE_WARPS ? vortex_warp(cpu)->active_warps : cpu->schedule.active.lanes;
}

bool vortex_share_scratch(const Op *op, Cpu *cpu, Engine *engine)
{
    uint64_t value = machine_mode_read(cpu, CSR_MSCRATCH, lanes_last(cpu->schedule.active.lanes));
    vortex_warp(cpu)->request = (VortexRequest){VORTEX_SCRATCH, .operands = {value}};
    flow_proceed(cpu, engine->core.counters, op_next_pc(op, cpu->xlen), 0, 0);
    return pass_on_request(op, cpu, engine);
}

/* ---- For the environment ---- */

static VortexRequest request(const Cpu *cpu)
{
    return vortex_warp(cpu)->request;
}

static void set_scratch(Cpu *cpu, uint64_t value)
{
    FOR_EACH_LANE (lane, cpu->all_lanes)
        machine_mode_write(cpu, CSR_MSCRATCH, lane, wrap_to_xlen(value, cpu->xlen));
}

static void set_active_warps(Cpu *cpu, uint64_t mask)
{
    vortex_warp(cpu)->active_warps = mask;
}

static GuestAddr first_plain_parting(const Cpu *cpu)
{
    return vortex_warp(cpu)->first_plain_parting;
}

const VortexTarget riscv_simt_vortex = {
    .request = request,
    .reset = vortex_reset,
    .spawn = vortex_spawn,
    .set_scratch = set_scratch,
    .set_active_warps = set_active_warps,
    .waits = vortex_waits,
    .first_plain_parting = first_plain_parting,
};
