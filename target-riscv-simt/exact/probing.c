/* Tells the probes of the instruction that is about to issue. */
#include "target-riscv-simt/exact/exact.h"

static bool fire(const Op *op, Cpu *cpu, Engine *engine, const ProbedAccess *access)
{
    if (engine->rehearsing)
        return true;
    ProbeVerdict verdict =
        probes_fire(engine->probes, op->pc, op->probe.classes, cpu->schedule.active.lanes, access);
    ((Op *)op)->countdown = verdict == PROBE_REST ? PROBE_REST_LENGTH : 0;
    return verdict != PROBE_STOP || raise_event(op, cpu, engine, EVENT_PROBE);
}

bool probing_instruction(const Op *op, Cpu *cpu, Engine *engine)
{
    return fire(op, cpu, engine, NULL);
}

static uint8_t changed_bytes(const Op *op, uint64_t operand)
{
    bool is_or = op->probe.opcode == OP_amoor_w || op->probe.opcode == OP_amoor_d;
    bool is_and = op->probe.opcode == OP_amoand_w || op->probe.opcode == OP_amoand_d;
    if (!is_or && !is_and)
        return (uint8_t)lanes_below(op->size);
    uint64_t changed_bits = is_or ? operand : ~operand;
    uint8_t bytes = 0;
    for (unsigned byte = 0; byte < op->size; byte++)
        bytes |= ((uint8_t)(changed_bits >> 8 * byte) != 0) << byte;
    return bytes;
}

bool probing_access(const Op *op, Cpu *cpu, Engine *engine)
{
    ProbedAccess *access = &engine->probed;
    access->pc = op->pc;
    access->lanes = cpu->schedule.active.lanes;
    access->kind = op->probe.kind;
    access->acquire = op->probe.acquire;
    access->release = op->probe.release;
    access->may_rest = op->probe.may_rest;
    access->size = op->size;
    if (access->kind == PROBED_STORE_CONDITIONAL) {
        access->storing = reservation_holders(op, cpu, engine);
    } else if (access->kind == PROBED_ATOMIC) {
        FOR_EACH_LANE (lane, access->lanes)
            access->changed_bytes[lane] = changed_bytes(op, cpu_integer(cpu, op->rs2, lane));
    }
    return fire(op, cpu, engine, access);
}
