/* Votes and shuffles. Lanes arrive in groups and are parked until all their live members have come
 * to the same operation, at any address. Their operands wait in their registers meanwhile. */
#include "target-riscv-simt/engine/helpers/collective.h"

#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/warp/flow.h"

static bool same_collective(const Cpu *cpu, const Arrival *a, const Arrival *b)
{
    return a->opcode == b->opcode && !((a->members ^ b->members) & cpu->live);
}

/* The lanes that have arrived at the same collective as `arrival`. */
static LaneMask gathered_with(const Cpu *cpu, const Arrival *arrival)
{
    LaneMask lanes = 0;
    for (unsigned i = 0; i < cpu->arrival_count; i++) {
        if (same_collective(cpu, &cpu->arrivals[i], arrival))
            lanes |= cpu->arrivals[i].lanes;
    }
    return lanes;
}

static void arrive(const Op *op, Cpu *cpu)
{
    for (LaneMask left = cpu->schedule.active.lanes; left;) {
        Arrival arrival = {left, ~(LaneMask)0, op->opcode, op->rd, op->rs1};
        if (op->rs2 != REG_ZERO) {
            arrival.members = cpu_mask(cpu, op->rs2, lanes_first(left));
            FOR_EACH_LANE (lane, left) {
                if (cpu_mask(cpu, op->rs2, lane) != arrival.members)
                    arrival.lanes &= ~lane_bit(lane);
            }
        }
        cpu->arrivals[cpu->arrival_count++] = arrival;
        left &= ~arrival.lanes;
    }
}

/* The members' operands. */
typedef struct {
    LaneMask members, votes;
    uint64_t values[MAX_LANES];
} Contributions;

static void contribute(const Cpu *cpu, const Arrival *arrival, Contributions *all)
{
    if (opcode_has(arrival->opcode, SHUFFLES)) {
        FOR_EACH_LANE (lane, arrival->lanes)
            all->values[lane] =
                cpu_integer(cpu, arrival->rd == ROW_SINK ? REG_ZERO : arrival->rd, lane);
    } else if (arrival->opcode != OP_simt_sync) {
        FOR_EACH_LANE (lane, arrival->lanes & all->members)
            all->votes |= (LaneMask)(cpu_integer(cpu, arrival->rs1, lane) != 0) << lane;
    }
}

static void deliver(Cpu *cpu, const Arrival *arrival, const Contributions *all)
{
    if (opcode_has(arrival->opcode, SHUFFLES)) {
        FOR_EACH_LANE (lane, arrival->lanes) {
            uint64_t source = shuffle_source(arrival->opcode, lane,
                                             (uint32_t)cpu_integer(cpu, arrival->rs1, lane));
            if (source < MAX_LANES && (all->members & lane_bit(source)))
                cpu_set_integer(cpu, arrival->rd, lane, all->values[source]);
        }
    } else if (arrival->opcode == OP_simt_ballot) {
        cpu_set_mask(cpu, arrival->rd, arrival->lanes, all->votes);
    } else if (arrival->opcode != OP_simt_sync) {
        uint64_t result = vote_result(arrival->opcode, all->votes, all->members);
        FOR_EACH_LANE (lane, arrival->lanes)
            cpu_set_integer(cpu, arrival->rd, lane, result);
    }
}

/* Carries out the collective of the `gathered` lanes, and forgets their arrivals. */
static void complete(Cpu *cpu, LaneMask gathered, LaneMask members)
{
    Contributions all;
    all.members = members;
    all.votes = 0;
    for (unsigned i = 0; i < cpu->arrival_count; i++) {
        if (cpu->arrivals[i].lanes & gathered)
            contribute(cpu, &cpu->arrivals[i], &all);
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < cpu->arrival_count; i++) {
        if (cpu->arrivals[i].lanes & gathered)
            deliver(cpu, &cpu->arrivals[i], &all);
        else
            cpu->arrivals[kept++] = cpu->arrivals[i];
    }
    cpu->arrival_count = kept;
}

/* Returns the lanes that have their results. */
static LaneMask complete_all_ready(Cpu *cpu)
{
    LaneMask done = 0;
    for (unsigned i = 0; i < cpu->arrival_count;) {
        LaneMask members = cpu->arrivals[i].members & cpu->live;
        LaneMask gathered = gathered_with(cpu, &cpu->arrivals[i]);
        if (members & ~gathered) {
            i++;
        } else {
            complete(cpu, gathered, members);
            done |= gathered;
        }
    }
    return done;
}

bool collective_execute(const Op *op, Cpu *cpu, Engine *engine)
{
    LaneMask active = cpu->schedule.active.lanes;
    arrive(op, cpu);
    LaneMask done = complete_all_ready(cpu);
    if (done == active)
        return true;
    flow_proceed(cpu, engine->core.counters, op_next_pc(op, cpu->xlen), active & ~done, 0);
    flow_wake(cpu, done & ~active);
    return false;
}

void collective_release(Cpu *cpu)
{
    if (cpu->arrival_count)
        flow_wake(cpu, complete_all_ready(cpu));
}

static unsigned source_of(const Insn *insn, const Cpu *cpu, unsigned lane)
{
    uint64_t operand = (uint32_t)cpu_integer(cpu, insn->rs1.number, lane);
    uint64_t source = insn->opcode == OP_simt_shfl        ? operand
                      : insn->opcode == OP_simt_shfl_up   ? lane - operand
                      : insn->opcode == OP_simt_shfl_down ? lane + operand
                      : insn->opcode == OP_simt_shfl_xor  ? lane ^ operand
                                                          : lane;
    return (unsigned)MIN(source, MAX_LANES);
}

void collective_members(const Engine *engine, const Cpu *cpu, LaneMask members[MAX_LANES],
                        unsigned sources[MAX_LANES])
{
    Insn insn = {0};
    insn_fetch(engine->memory, cpu->schedule.active.pc, cpu->xlen, &insn);
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        members[lane] =
            insn.rs2.number == REG_ZERO ? ~(LaneMask)0 : cpu_mask(cpu, insn.rs2.number, lane);
        sources[lane] = source_of(&insn, cpu, lane);
    }
}

/* The function in <simt.h> that issues a collective. */
static const char *intrinsic_name(unsigned opcode)
{
    switch (opcode) {
    case OP_simt_ballot:
        return "simt_ballot";
    case OP_simt_any:
        return "simt_any";
    case OP_simt_all:
        return "simt_all";
    case OP_simt_shfl:
        return "simt_shuffle";
    case OP_simt_shfl_up:
        return "simt_shuffle_up";
    case OP_simt_shfl_down:
        return "simt_shuffle_down";
    case OP_simt_shfl_xor:
        return "simt_shuffle_xor";
    default:
        return "simt_sync_warp";
    }
}

bool collective_describe(const Cpu *cpu, unsigned lane, CollectiveWait *wait)
{
    for (unsigned i = 0; i < cpu->arrival_count; i++) {
        const Arrival *arrival = &cpu->arrivals[i];
        if (arrival->lanes & lane_bit(lane)) {
            LaneMask missing = arrival->members & cpu->live & ~gathered_with(cpu, arrival);
            *wait = (CollectiveWait){intrinsic_name(arrival->opcode), arrival->lanes,
                                     arrival->members & cpu->live, missing};
            return true;
        }
    }
    return false;
}
