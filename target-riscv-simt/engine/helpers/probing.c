/* Tells the probes of the instruction that is about to issue. */
#include "target-riscv-simt/engine/helpers/helpers.h"

static bool fire(const Op *op, Cpu *cpu, Engine *engine, const ProbedAccess *access)
{
    if (engine->in_dry_run)
        return true;
    ProbeVerdict verdict =
        probes_fire(engine->probes, op->pc, op->probe.classes, cpu->schedule.active.lanes, access);
    return verdict != PROBE_STOP || raise_event(op, cpu, engine, EVENT_PROBE);
}

bool probing_instruction(const Op *op, Cpu *cpu, Engine *engine)
{
    return fire(op, cpu, engine, NULL);
}

static uint64_t changed_bits(const Op *op, const Cpu *cpu, unsigned lane)
{
    uint64_t operand = cpu_integer(cpu, op->rs2, lane);
    if (op->probe.kind == PROBED_STORE_CONDITIONAL)
        return operand ^ cpu->reservations[lane].value;
    if (op->probe.opcode == OP_amoor_w || op->probe.opcode == OP_amoor_d)
        return operand;
    return op->probe.opcode == OP_amoand_w || op->probe.opcode == OP_amoand_d ? ~operand
                                                                              : UINT64_MAX;
}

static uint8_t nonzero_bytes(uint64_t bits, unsigned size)
{
    uint8_t bytes = 0;
    for (unsigned byte = 0; byte < size; byte++)
        bytes |= ((uint8_t)(bits >> 8 * byte) != 0) << byte;
    return bytes;
}

bool probing_access(const Op *op, Cpu *cpu, Engine *engine)
{
    ProbedAccess *access = &engine->core.probed;
    access->pc = op->pc;
    access->lanes = cpu->schedule.active.lanes;
    access->kind = op->probe.kind;
    access->acquire = op->probe.acquire;
    access->release = op->probe.release;
    access->size = op->size;
    if (access->kind == PROBED_STORE_CONDITIONAL)
        access->storing = reservation_holders(op, cpu, engine);
    if (access->kind == PROBED_STORE_CONDITIONAL || access->kind == PROBED_ATOMIC) {
        FOR_EACH_LANE (lane, access->lanes)
            access->changed_bytes[lane] = nonzero_bytes(changed_bits(op, cpu, lane), op->size);
    }
    return fire(op, cpu, engine, access);
}
