/* The shape of votes and shuffles, for the usual case: all their members are active together.
 * helpers/collective.c defines them, and takes the cases in which lanes wait for each other. */
#pragma once

#include "target-riscv-simt/engine/handlers/patterns.h"
#include "target-riscv-simt/engine/handlers/shapes_integer.h"
#include "target-riscv-simt/engine/helpers/collective.h"

/* Whether every active lane has the same member mask, and its live lanes are just the active
 * ones. */
SHARED_STEP bool members_are_active(const Op *op, Cpu *cpu)
{
    if (op->rs2 == REG_ZERO)
        return is_whole(cpu);
    const Row *low = integer_row(cpu, op->rs2), *high = integer_row(cpu, op->rs2 + (XLEN == 32));
    size_t first = lanes_first(active_lanes(cpu));
    xreg low_word = low->x[first], high_word = high->x[first];
    LaneMask members = XLEN == 32 ? (LaneMask)high_word << 32 | low_word : low_word;
    return (members & cpu->live) == active_lanes(cpu) &&
           IN_ACTIVE_LANES(cpu, lane, WORD,
                           (low->x[lane] == low_word) & (high->x[lane] == high_word));
}

ALWAYS_INLINE void shuffle(const Op *op, Cpu *cpu, unsigned opcode)
{
    const Row *operands = integer_row(cpu, op->rs1);
    Row *values = integer_row(cpu, op->rd), sources, result;
    FOR_ALL_LANES (lane) {
        uint32_t own = (uint32_t)lane_numbers.x[lane];
        uint32_t source = shuffle_source(opcode, own, (uint32_t)operands->x[lane]);
        sources.u32[lane] = source < LANES ? source : own;
    }
    if (active_lanes(cpu) != ALL_LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            sources.u32[lane] =
                active_lanes(cpu) >> sources.u32[lane] & 1 ? sources.u32[lane] : lane;
    }
    FOR_ALL_LANES (lane)
        result.x[lane] = values->x[sources.u32[lane]];
    row_commit(cpu, values, &result, WORD, is_whole(cpu));
}

ALWAYS_INLINE void vote(const Op *op, Cpu *cpu, unsigned opcode)
{
    const Row *predicates = integer_row(cpu, op->rs1);
    LaneMask votes = active_lanes(cpu) & LANES_WHERE(lane, WORD, predicates->x[lane] != 0);
    uint64_t result = vote_result(opcode, votes, active_lanes(cpu));
    broadcast(cpu, op->rd, (xreg)result, is_whole(cpu));
    if (XLEN == 32 && opcode == OP_simt_ballot && op->rd != ROW_SINK)
        broadcast(cpu, op->rd + 1, (xreg)(result >> 32), is_whole(cpu));
}

ALWAYS_INLINE Budget shape_collective(OP_PARAMS, unsigned opcode)
{
    if (unlikely(cpu->arrival_count || !members_are_active(op, cpu)))
        return run_helper(OP_ARGS, collective_execute);
    if (opcode_has(opcode, SHUFFLES))
        shuffle(op, cpu, opcode);
    else if (opcode != OP_simt_sync)
        vote(op, cpu, opcode);
    return run_next(OP_ARGS);
}

#define SHAPE_collective(name, opcode) DEFINE_HANDLER(name, shape_collective(OP_ARGS, OP_##opcode))
