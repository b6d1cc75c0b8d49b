/* What votes and shuffles compute, once their members have come together. */
#pragma once

#include "target-riscv-simt/isa/insn.h"

/* MAX_LANES or more if there is no such lane. */
static inline uint32_t shuffle_source(unsigned opcode, uint32_t lane, uint32_t operand)
{
    operand = MIN(operand, MAX_LANES);
    switch (opcode) {
    case OP_simt_shfl_up:
        return lane - operand;
    case OP_simt_shfl_down:
        return lane + operand;
    case OP_simt_shfl_xor:
        return lane ^ operand;
    default:
        return operand;
    }
}

static inline uint64_t vote_result(unsigned opcode, LaneMask votes, LaneMask members)
{
    return opcode == OP_simt_ballot ? votes : opcode == OP_simt_any ? votes != 0 : votes == members;
}
