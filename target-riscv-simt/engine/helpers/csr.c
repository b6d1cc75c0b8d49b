/* The CSR instructions, for all CSRs but the ids. The translator has checked that the CSR exists,
 * and can be written if the instruction writes it. */
#include "target-riscv-simt/engine/guards.h"
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/warp/counters.h"
#include "target-riscv-simt/warp/flow.h"
#include "target-riscv-simt/warp/machine_mode.h"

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

/* Returns all 64 bits. The instruction that reads the counter has been counted already, so it is
 * subtracted. */
static uint64_t read_counter(const Cpu *cpu, unsigned csr, unsigned lane, uint64_t now)
{
    if (csr_counts_instructions(csr))
        return counter_read(cpu, csr_counter(csr), lane, cpu->issued - 1);
    return csr_counter(csr) == COUNTER_TIME ? now : 0;
}

static void write_counter(Cpu *cpu, unsigned csr, unsigned lane, uint64_t value)
{
    if (!csr_counts_instructions(csr))
        return;
    uint64_t written = wrap_to_xlen(UINT64_MAX, cpu->xlen) << csr_counter_shift(csr);
    counter_write(cpu, csr_counter(csr), lane,
                  (read_counter(cpu, csr, lane, 0) & ~written) |
                      (value << csr_counter_shift(csr) & written));
}

static uint64_t read_csr(const Cpu *cpu, unsigned csr, unsigned lane, uint64_t now)
{
    if (csr_is_float(csr))
        return csr_read_float(cpu, csr, lane);
    if (csr_is_counter(csr))
        return read_counter(cpu, csr, lane, now) >> csr_counter_shift(csr);
    return csr_is_vortexs(csr) ? vortex_read_mask(cpu, csr) : machine_mode_read(cpu, csr, lane);
}

static void write_csr(Cpu *cpu, unsigned csr, unsigned lane, uint64_t value)
{
    if (csr_is_float(csr))
        csr_write_float(cpu, csr, lane, value);
    else if (csr_is_counter(csr))
        write_counter(cpu, csr, lane, value);
    else if (csr == CSR_MCOUNTINHIBIT)
        counters_inhibit(cpu, lane, value);
    else
        machine_mode_write(cpu, csr, lane, value);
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

static void access_lanes(const Op *op, Cpu *cpu, Engine *engine, bool writes)
{
    uint64_t now = op->csr == CSR_TIME || op->csr == CSR_TIMEH
                       ? engine->nanoseconds(engine->clock_context)
                       : 0;
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        /* Of rs1 and the immediate, the one that the instruction lacks is zero. */
        uint64_t source = cpu_integer(cpu, op->rs1, lane) | (uint64_t)op->immediate;
        uint64_t old = read_csr(cpu, op->csr, lane, now), new = new_value(op, old, source);
        /* A write to a counter replaces this instruction's increment, even if the value is
         * unchanged. */
        if (writes && (new != old || csr_is_counter(op->csr)))
            write_csr(cpu, op->csr, lane, new);
        cpu_set_integer(cpu, op->rd, lane, old);
    }
}

bool csr_execute(const Op *op, Cpu *cpu, Engine *engine)
{
    bool writes = op->opcode == OP_csrrw || op->opcode == OP_csrrwi || op->rs1 || op->immediate;
    LaneMask denied = cpu->machine_csrs_offset ? machine_mode_denied(cpu, op->csr) : 0;
    if (denied)
        return raise_fault(
            op, cpu, engine,
            (Fault){.kind = FAULT_ILLEGAL_INSTRUCTION, .lanes = denied, .address = op->pc});
    access_lanes(op, cpu, engine, writes);
    if (writes && csr_is_float(op->csr) && cpu->machine_csrs_offset)
        machine_mode_dirty_floats(cpu);
    if (writes && op->csr == CSR_MSCRATCH && isa_has(&cpu->isa, EXTENSION_XVORTEX))
        return vortex_share_scratch(op, cpu, engine);
    if (!writes || op->csr != CSR_MSTATUS)
        return true;
    if (cpu_machine_mode(cpu)->not_dirty)
        guards_require(engine, GUARD_FLOATS);
    /* The code that follows may have to be decoded again, with guards. */
    flow_proceed(cpu, engine->core.counters, op_next_pc(op, cpu->xlen), 0, 0);
    return false;
}
