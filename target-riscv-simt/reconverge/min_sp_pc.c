/* min-sp-pc (Collange, 2011): a PC and a stack pointer per thread. The lane that uses the most
 * stack leads, then the lowest PC, and every lane at that PC comes along. */
#include "target-riscv-simt/reconverge/lane_pcs.h"

static bool is_deeper(const Cpu *cpu, const LanePcs *state, unsigned a, unsigned b)
{
    int64_t more = stack_used(cpu, a) - stack_used(cpu, b);
    return more ? more > 0 : lane_pcs_lower(cpu, state, a, b);
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls G_GNUC_UNUSED)
{
    lane_pcs_step(cpu, next, count, is_deeper);
}

static void wake(Cpu *cpu, Path woken)
{
    lane_pcs_wake(cpu, woken, is_deeper);
}

static void list_waiting(const Cpu *cpu, Path *paths)
{
    lane_pcs_list_waiting(cpu, paths, is_deeper);
}

static void describe(const Cpu *cpu, GString *text)
{
    lane_pcs_describe(cpu, text);
    mechanism_describe_stack_use(cpu, text);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks G_GNUC_UNUSED)
{
    return lanes * 2 * xlen;
}

const Mechanism min_sp_pc_mechanism = {
    .info = {"min-sp-pc", state_bits, .can_yield = true},
    .state_size = sizeof(LanePcs),
    .watches_sp = true,
    .start = lane_pcs_start,
    .step = step,
    .wake = wake,
    .list_waiting = list_waiting,
    .describe = describe,
};
