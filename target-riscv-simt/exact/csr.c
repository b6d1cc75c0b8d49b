/* The CSR instructions, for all CSRs but the ids. The translator has checked that each is legal. */
#include "emu/host/host.h"
#include "target-riscv-simt/exact/exact.h"
#include "target-riscv-simt/machine_mode.h"

/* NULL for a CSR that keeps no value. */
static uint64_t *machine_csr(const Cpu *cpu, unsigned csr, unsigned lane)
{
    static const unsigned numbers[] = {
        [MACHINE_STATUS] = CSR_MSTATUS,   [MACHINE_IE] = CSR_MIE,   [MACHINE_TVEC] = CSR_MTVEC,
        [MACHINE_SCRATCH] = CSR_MSCRATCH, [MACHINE_EPC] = CSR_MEPC, [MACHINE_CAUSE] = CSR_MCAUSE,
        [MACHINE_TVAL] = CSR_MTVAL};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (numbers[i] == csr)
            return cpu_machine_csrs(cpu, lane) + i;
    }
    return NULL;
}

uint64_t csr_read_float(const Cpu *cpu, unsigned csr, unsigned lane)
{
    if (csr == CSR_FCSR)
        return cpu_frm(cpu, lane) << FLAG_COUNT | cpu_flags(cpu, lane);
    return csr == CSR_FRM ? cpu_frm(cpu, lane) : cpu_flags(cpu, lane);
}

void csr_write_float(Cpu *cpu, unsigned csr, unsigned lane, uint64_t value)
{
    if (csr != CSR_FRM)
        cpu_set_flags(cpu, lane_bit(lane), (unsigned)value);
    if (csr != CSR_FFLAGS)
        cpu_set_frm(cpu, lane_bit(lane), (unsigned)(csr == CSR_FCSR ? value >> FLAG_COUNT : value));
}

/* The counters leave out the instruction that reads them, which has been counted already. */
static uint64_t read_csr(const Cpu *cpu, unsigned csr, unsigned lane, uint64_t now)
{
    switch (csr) {
    case CSR_FFLAGS:
    case CSR_FRM:
    case CSR_FCSR:
        return csr_read_float(cpu, csr, lane);
    case CSR_CYCLE:
    case CSR_MCYCLE:
        return cpu->issued - 1;
    case CSR_CYCLEH:
    case CSR_MCYCLEH:
        return (cpu->issued - 1) >> 32;
    case CSR_INSTRET:
    case CSR_MINSTRET:
        return cpu->issued - 1 - cpu->missed[lane];
    case CSR_INSTRETH:
    case CSR_MINSTRETH:
        return (cpu->issued - 1 - cpu->missed[lane]) >> 32;
    case CSR_TIME:
    case CSR_TIMEH:
        return now >> (csr == CSR_TIMEH ? 32 : 0);
    case CSR_MISA:
        return (uint64_t)(cpu->xlen / 32) << (cpu->xlen - 2) | ISA_LETTERS | 1 << ('u' - 'a');
    default:
        return machine_csr(cpu, csr, lane) ? *machine_csr(cpu, csr, lane) : 0;
    }
}

static void write_csr(Cpu *cpu, unsigned csr, unsigned lane, uint64_t value)
{
    if (machine_csr(cpu, csr, lane))
        *machine_csr(cpu, csr, lane) = value;
    else if (csr_is_float(csr))
        csr_write_float(cpu, csr, lane, value);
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
            write_csr(cpu, op->csr, lane, new);
        cpu_set_integer(cpu, op->rd, lane, old);
    }
    return true;
}
