/* min-pc (Collange, 2011): a PC per thread, and nothing else. The lowest runs, with every lane that
 * is at it. */
#include "target-riscv-simt/reconverge/lane_pcs.h"

static void step(Cpu *cpu, const Path *next, unsigned count, int calls G_GNUC_UNUSED)
{
    lane_pcs_step(cpu, next, count, lane_pcs_lower);
}

static void wake(Cpu *cpu, Path woken)
{
    lane_pcs_wake(cpu, woken, lane_pcs_lower);
}

static void list_waiting(const Cpu *cpu, Path *paths)
{
    lane_pcs_list_waiting(cpu, paths, lane_pcs_lower);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks G_GNUC_UNUSED)
{
    return lanes * xlen;
}

const Mechanism min_pc_mechanism = {
    .info = {"min-pc", state_bits, .can_yield = true},
    .state_size = sizeof(LanePcs),
    .start = lane_pcs_start,
    .step = step,
    .wake = wake,
    .list_waiting = list_waiting,
    .describe = lane_pcs_describe,
};
