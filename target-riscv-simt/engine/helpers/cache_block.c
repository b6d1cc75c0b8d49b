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

static bool probes_allow(const ProbeSet *probes, const Op *op, const Cpu *cpu, unsigned size)
{
    ProbedAccess access = {.pc = op->pc,
                           .lanes = cpu->schedule.active.lanes,
                           .kind = PROBED_STORE,
                           .size = size,
                           .shape = ADDRESSES_SCATTERED};
    unsigned classes = op->probe.classes;
    for (unsigned offset = 0; offset < CACHE_BLOCK_SIZE; offset += size) {
        FOR_EACH_LANE (lane, access.lanes)
            access.addresses[lane] = block_start(op, cpu, lane) + offset;
        if (probes_fire(probes, op->pc, classes, access.lanes, &access) == PROBE_STOP)
            return false;
        classes &= PROBE_STORES | PROBE_IN_MAIN; /* only the first stands for the instruction */
    }
    return true;
}

/* A debugger must be asked once for each instruction, so it sees cbo.zero as one store. Observers
 * know of none larger than a doubleword, so they see a series. */
bool cache_block_probe(const Op *op, Cpu *cpu, Engine *engine)
{
    ProbeSet debugger = {.probes = engine->probes->probes, .debugger_only = true}, observers = {0};
    if (!engine->probes->debugger_only)
        observers.probes = debugger.probes;
    while (observers.probes && ((const Probe *)observers.probes->data)->for_debugger)
        observers.probes = observers.probes->next;
    return engine->in_dry_run ||
           (probes_allow(&debugger, op, cpu, CACHE_BLOCK_SIZE) &&
            probes_allow(&observers, op, cpu, sizeof(uint64_t))) ||
           raise_event(op, cpu, engine, EVENT_PROBE);
}
