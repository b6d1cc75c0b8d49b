/* Zicbom and Zicboz, which work on the aligned block around an address. */
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/warp/machine_mode.h"

static GuestAddr block_start(const Op *op, const Cpu *cpu, unsigned lane)
{
    return cpu_integer(cpu, op->rs1, lane) & -(GuestAddr)CACHE_BLOCK_SIZE;
}

static LaneMask lanes_denied(const Op *op, const Cpu *cpu)
{
    unsigned enable = op->opcode == OP_cbo_zero    ? ENVCFG_CBZE
                      : op->opcode == OP_cbo_inval ? ENVCFG_CBIE
                                                   : ENVCFG_CBCFE;
    return cpu->machine_csrs_offset ? machine_mode_users_without(cpu, enable) : 0;
}

/* Whatever the instruction, a refusal is a store's fault. */
static bool check(const Op *op, Cpu *cpu, Engine *engine, unsigned permission, unsigned size)
{
    Fault fault = {FAULT_ILLEGAL_INSTRUCTION, lanes_denied(op, cpu), .address = op->pc};
    if (fault.lanes)
        return raise_fault(op, cpu, engine, fault);
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        GuestAddr address = cpu_integer(cpu, op->rs1, lane) & -(GuestAddr)size;
        if (memory_allows(engine->memory, address, size, permission))
            continue;
        if (!fault.lanes)
            fault = (Fault){.kind = FAULT_STORE, .address = address, .size = size};
        fault.lanes |= lane_bit(lane);
    }
    return !fault.lanes || raise_fault(op, cpu, engine, fault);
}

bool cache_block_manage(const Op *op, Cpu *cpu, Engine *engine)
{
    return check(op, cpu, engine, ACCESS_READ, 1);
}

bool cache_block_zero(const Op *op, Cpu *cpu, Engine *engine)
{
    static const uint8_t zeros[CACHE_BLOCK_SIZE];
    if (!check(op, cpu, engine, ACCESS_WRITE, CACHE_BLOCK_SIZE))
        return false;
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        GuestAddr start = block_start(op, cpu, lane);
        memory_poke(engine->memory, start, zeros, sizeof zeros);
        monitor_note_store(&engine->monitor, start, sizeof zeros);
    }
    return true;
}

/* Shows cbo.zero to the probes as a series of stores. Only the first stands for the instruction. */
bool cache_block_probe(const Op *op, Cpu *cpu, Engine *engine)
{
    enum { PIECE_SIZE = 8 }; /* observers know of no larger access */
    ProbedAccess *access = &engine->core.probed;
    Op piece = *op;
    piece.size = PIECE_SIZE;
    piece.probe.kind = PROBED_STORE;
    for (unsigned offset = 0; offset < CACHE_BLOCK_SIZE; offset += PIECE_SIZE) {
        access->shape = ADDRESSES_SCATTERED;
        FOR_EACH_LANE (lane, cpu->schedule.active.lanes)
            access->addresses[lane] = block_start(op, cpu, lane) + offset;
        if (!probing_access(&piece, cpu, engine))
            return false;
        piece.probe.classes &= PROBE_STORES | PROBE_IN_MAIN;
    }
    return true;
}
