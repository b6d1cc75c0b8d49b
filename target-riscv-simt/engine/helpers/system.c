/* Instructions that raise an event for the machine, or ask about the thread. */
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/reconverge/structured.h"

bool raise_event(const Op *op, const Cpu *cpu, Engine *engine, EventKind kind)
{
    engine->event.kind = kind;
    engine->event.path = (Path){op->pc, cpu->schedule.active.lanes};
    engine->event.next_pc = op_next_pc(op, cpu->xlen);
    return false;
}

bool raise_fault(const Op *op, const Cpu *cpu, Engine *engine, Fault fault)
{
    engine->event.fault = fault;
    return raise_event(op, cpu, engine, EVENT_FAULT);
}

static bool fault_all_lanes(const Op *op, Cpu *cpu, Engine *engine, FaultKind kind)
{
    Fault fault = {.kind = kind, .lanes = cpu->schedule.active.lanes, .address = op->pc};
    return raise_fault(op, cpu, engine, fault);
}

/* slli x0, x0, 31; ebreak; srai x0, x0, 7 */
static bool is_semihosting_call(const Op *op, const Engine *engine)
{
    static const uint32_t sequence[] = {0x01f01013, 0x00100073, 0x40705013};
    uint32_t found[G_N_ELEMENTS(sequence)];
    return memory_peek(engine->memory, op->pc - 4, found, sizeof found) &&
           memcmp(found, sequence, sizeof found) == 0;
}

bool system_ebreak(const Op *op, Cpu *cpu, Engine *engine)
{
    if (is_semihosting_call(op, engine))
        return raise_event(op, cpu, engine, EVENT_SEMIHOSTING);
    return fault_all_lanes(op, cpu, engine, FAULT_BREAKPOINT);
}

bool system_illegal(const Op *op, Cpu *cpu, Engine *engine)
{
    return fault_all_lanes(op, cpu, engine, FAULT_ILLEGAL_INSTRUCTION);
}

bool system_fetch_fault(const Op *op, Cpu *cpu, Engine *engine)
{
    return fault_all_lanes(op, cpu, engine, FAULT_FETCH);
}

bool system_ecall(const Op *op, Cpu *cpu, Engine *engine)
{
    return raise_event(op, cpu, engine, EVENT_SYSCALL);
}

bool system_exit(const Op *op, Cpu *cpu, Engine *engine)
{
    return raise_event(op, cpu, engine, EVENT_THREAD_END);
}

bool system_barrier(const Op *op, Cpu *cpu, Engine *engine)
{
    return raise_event(op, cpu, engine, EVENT_BARRIER);
}

/* Every engine drops its decoded code before it runs again. */
bool system_fence_i(const Op *op, Cpu *cpu, Engine *engine)
{
    engine->memory->version++;
    flow_proceed(cpu, engine->core.counters, op_next_pc(op, cpu->xlen), 0, 0);
    return false;
}

bool system_active(const Op *op, Cpu *cpu, Engine *engine G_GNUC_UNUSED)
{
    LaneMask active = cpu->schedule.active.lanes;
    cpu_set_mask(cpu, op->rd, active, active);
    return true;
}

/* A thread's id, in a warp that spans rows of its block. The lanes count on from lane 0's. */
bool system_coordinate(const Op *op, Cpu *cpu, Engine *engine G_GNUC_UNUSED)
{
    const uint64_t *first = cpu->ids + ID_CSR_COUNT + COORD_THREAD;
    const uint32_t width = cpu->kernel->block[0], height = cpu->kernel->block[1];
    const unsigned axis = op->csr - CSR_GLOBAL_ID - ID_CSR_COUNT, row = op->rd;
    uint64_t x = first[0], y = first[1], z = first[2];
    LaneMask left = cpu->schedule.active.lanes;
    for (unsigned lane = 0; left; lane++, left >>= 1) {
        if (left & 1)
            cpu_set_integer(cpu, row, lane, axis == 0 ? x : axis == 1 ? y : z);
        if (++x == width) {
            x = 0;
            z += ++y == height;
            y = y == height ? 0 : y;
        }
    }
    return true;
}

bool system_divergence(const Op *op, Cpu *cpu, Engine *engine)
{
    return fault_all_lanes(op, cpu, engine, FAULT_DIVERGENCE);
}

bool system_structure(const Op *op, Cpu *cpu, Engine *engine)
{
    Structure structure = {.opcode = op->opcode,
                           .on = cpu->schedule.active.lanes,
                           .next = op_next_pc(op, cpu->xlen),
                           .target = wrap_to_xlen(op->pc + (uint64_t)op->immediate, cpu->xlen)};
    bool has_condition = op->opcode == OP_simt_if || op->opcode == OP_simt_while;
    FOR_EACH_LANE (lane, has_condition ? structure.on : 0)
        structure.zero |= (LaneMask)(cpu_integer(cpu, op->rs1, lane) == 0) << lane;
    if (!structured_execute(cpu, engine->core.counters, &structure))
        fault_all_lanes(op, cpu, engine, FAULT_NESTING);
    return false;
}
