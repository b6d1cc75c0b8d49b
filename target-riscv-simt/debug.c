/* The DebugTarget table: moves a warp's lanes for a debugger, under any mechanism, and describes
 * instructions to observers. */
#include "target-riscv-simt/debug.h"

#include "target-riscv-simt/engine/engine.h"
#include "target-riscv-simt/isa/nan_sources.h"
#include "target-riscv-simt/isa/value_flow.h"
#include "target-riscv-simt/warp/flow.h"

enum { REG_FP = 8 };

static const char *architecture(unsigned xlen)
{
    return xlen == 32 ? "riscv:rv32" : "riscv:rv64";
}

static void read_row(const Cpu *cpu, unsigned number, uint64_t values[MAX_LANES])
{
    const uint32_t *words = (const void *)cpu->rows;
    size_t width = cpu->width;
    if (cpu->xlen == 64)
        memcpy(values, cpu->rows + number * width * sizeof *values, width * sizeof *values);
    for (size_t lane = 0; cpu->xlen == 32 && lane < width; lane++)
        values[lane] = words[number * width + lane];
}

Path debug_path_of(const Cpu *cpu, unsigned lane)
{
    if (cpu->schedule.active.lanes & lane_bit(lane))
        return cpu->schedule.active;
    Path runnable[MAX_LANES];
    bool parked = cpu->parked & lane_bit(lane);
    const Path *paths = parked ? cpu->parked_paths : runnable;
    unsigned count = parked ? cpu->parked_count : flow_runnable_paths(cpu, runnable);
    for (unsigned i = 0; i < count; i++) {
        if (paths[i].lanes & lane_bit(lane))
            return paths[i];
    }
    return (Path){0, 0};
}

static void isolate(Cpu *cpu, unsigned lane)
{
    const Path *active = &cpu->schedule.active;
    while (active->lanes)
        flow_proceed(cpu, &(Counters){0}, active->pc, active->lanes, 0);
    flow_wake(cpu, lane_bit(lane));
}

static void move(Cpu *cpu, unsigned lane, GuestAddr pc, unsigned returns)
{
    LaneMask parked = cpu->parked;
    Counters unheeded = {0};
    cpu->reserving &= ~lane_bit(lane); /* as Linux does around a signal's handler */
    isolate(cpu, lane);
    while (returns--)
        flow_step(cpu, &unheeded, &(Path){pc, lane_bit(lane)}, 1, -1);
    flow_proceed(cpu, &unheeded, pc, lane_bit(lane), 0);
    flow_wake(cpu, cpu->live & ~parked);
}

static void restore(Cpu *cpu, const Cpu *copy)
{
    memcpy(cpu, copy, copy->size);
}

static void complete_memory(Cpu *cpu)
{
    if (cpu->tls_pending)
        cpu_fill_tls(cpu);
}

static unsigned access_of(const Insn *insn)
{
    return (insn_has(insn, LOADS) ? ACCESS_READ : 0) | (insn_has(insn, STORES) ? ACCESS_WRITE : 0);
}

static bool reads_clock(const Insn *insn)
{
    return (insn->csr == CSR_TIME || insn->csr == CSR_TIMEH) && insn_is_csr_access(insn);
}

static Unit unit_of(const Insn *insn)
{
    if (insn_has(insn, DIVIDES))
        return UNIT_DIVIDE;
    if (insn_uses_floats(insn))
        return UNIT_FLOAT;
    return insn_has(insn, MULTIPLIES) ? UNIT_MULTIPLY : UNIT_INTEGER;
}

static uint8_t operand_of(Register reg)
{
    return reg.file == FILE_NONE ? 0
                                 : reg.number + (reg.file == FILE_FLOAT ? FIRST_FLOAT_OPERAND : 0);
}

static bool decode(const Memory *memory, unsigned xlen, GuestAddr pc, Instruction *instruction)
{
    Insn insn;
    if (!insn_fetch(memory, pc, xlen, &insn))
        return false;
    insn = insn_as_plain(insn);
    unsigned access = access_of(&insn);
    *instruction = (Instruction){
        .length = insn.length,
        .jumps = insn_has(&insn, BRANCHES | JUMPS),
        .indirect = insn.opcode == OP_jalr,
        .adds_offset = insn.opcode == OP_addi,
        .is_barrier = insn.opcode == OP_simt_barrier,
        .may_make_nan = nan_source_of(insn.opcode) != NAN_NEVER,
        .unit = access ? UNIT_INTEGER : unit_of(&insn),
        .writes = operand_of(insn.rd),
        .reads = {operand_of(insn.rs1), operand_of(insn.rs2), operand_of(insn.rs3)},
        .synchronous = insn_has(&insn, SYNCHRONOUS) || reads_clock(&insn),
        .access = access,
        .size = access ? insn_access_size(&insn) : 0,
        .base = insn.rs1.number,
        .offset = insn.immediate,
    };
    return true;
}

static GuestAddr address(const Cpu *cpu, unsigned lane, const Instruction *instruction)
{
    uint64_t base = cpu_integer(cpu, instruction->base, lane);
    return wrap_to_xlen(base + (uint64_t)instruction->offset, cpu->xlen);
}

static bool dry_run(Engine *engine, Cpu *cpu)
{
    SavedEngineState *saved = engine_begin_dry_run(engine);
    EventKind outcome = engine_run(engine, cpu, &(uint64_t){1})->kind;
    engine_end_dry_run(engine, saved);
    return outcome == EVENT_NONE;
}

const DebugTarget riscv_simt_debug = {
    .commits = &riscv_simt_commits,
    .architecture = architecture,
    .feature_types = debug_feature_types,
    .register_info = debug_register_info,
    .pc = DEBUG_PC,
    .sp = REG_SP,
    .thread_pointer = REG_TP,
    .global_pointer = REG_GP,
    .first_argument = REG_A0,
    .frame_pointer = REG_FP,
    .return_address = REG_RA,
    .read_register = debug_read_register,
    .write_register = debug_write_register,
    .read_row = read_row,
    .path_of = debug_path_of,
    .move = move,
    .isolate = isolate,
    .copy = cpu_copy,
    .restore = restore,
    .complete_memory = complete_memory,
    .decode = decode,
    .value_flow = value_flow,
    .address = address,
    .dry_run = dry_run,
    .nan_makers = debug_nan_makers,
};
