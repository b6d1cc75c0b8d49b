/* Zbc: products of polynomials over GF(2). */
#include "target-riscv-simt/engine/helpers/helpers.h"

static unsigned __int128 product(uint64_t a, uint64_t b)
{
    unsigned __int128 sum = 0;
    for (; b; b &= b - 1)
        sum ^= (unsigned __int128)a << __builtin_ctzll(b);
    return sum;
}

bool carryless_multiply(const Op *op, Cpu *cpu, Engine *engine G_GNUC_UNUSED)
{
    unsigned shift = op->opcode == OP_clmul ? 0 : cpu->xlen - (op->opcode == OP_clmulr);
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        uint64_t a = cpu_integer(cpu, op->rs1, lane), b = cpu_integer(cpu, op->rs2, lane);
        cpu_set_integer(cpu, op->rd, lane, (uint64_t)(product(a, b) >> shift));
    }
    return true;
}
