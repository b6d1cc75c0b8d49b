/* The CSR instructions, for all CSRs but the ids. The translator has checked that each is legal. */
#include "target-riscv-simt/exact/exact.h"

/* The counters leave out the instruction that reads them, which has been counted already. */
static uint64_t read_csr(const Cpu *cpu, unsigned csr, unsigned lane, uint64_t now)
{
    switch (csr) {
    case CSR_FFLAGS:
        return cpu_flags(cpu, lane);
    case CSR_FRM:
        return cpu_frm(cpu, lane);
    case CSR_FCSR:
        return cpu_frm(cpu, lane) << FLAG_COUNT | cpu_flags(cpu, lane);
    case CSR_CYCLE:
    case CSR_CYCLEH:
        return (cpu->issued - 1) >> (csr == CSR_CYCLEH ? 32 : 0);
    case CSR_INSTRET:
    case CSR_INSTRETH:
        return (cpu->issued - 1 - cpu->missed[lane]) >> (csr == CSR_INSTRETH ? 32 : 0);
    default:
        return now >> (csr == CSR_TIMEH ? 32 : 0);
    }
}

static void write_csr(Cpu *cpu, unsigned csr, unsigned lane, unsigned value)
{
    if (csr == CSR_FFLAGS || csr == CSR_FCSR)
        cpu_set_flags(cpu, lane_bit(lane), value);
    if (csr == CSR_FRM || csr == CSR_FCSR)
        cpu_set_frm(cpu, lane_bit(lane), csr == CSR_FCSR ? value >> FLAG_COUNT : value);
}

static uint64_t new_value(const Op *op, uint64_t old, uint64_t source)
{
    switch (op->opcode) {
    case OP_csrrw:
    case OP_csrrwi:
        return source;
    case OP_csrrs:
    case OP_csrrsi:
        return old | source;
    default:
        return old & ~source;
    }
}

bool csr_execute(const Op *op, Cpu *cpu, Engine *engine)
{
    uint64_t now = op->csr == CSR_TIME || op->csr == CSR_TIMEH ? host_nanoseconds(engine->host) : 0;
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        /* Of rs1 and the immediate, the one that the instruction lacks is zero. */
        uint64_t source = cpu_integer(cpu, op->rs1, lane) | (uint64_t)op->immediate;
        uint64_t old = read_csr(cpu, op->csr, lane, now), new = new_value(op, old, source);
        if (new != old)
            write_csr(cpu, op->csr, lane, (unsigned)new);
        cpu_set_integer(cpu, op->rd, lane, old);
    }
    return true;
}
