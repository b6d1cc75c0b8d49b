/* What an instruction does to a state in which some values are unknown. */
#include "target-riscv-simt/engine/spin/search.h"

static void move_to(const SpinSearch *search, SpinState *state, GuestAddr pc)
{
    flow_proceed(state->cpu, search->engine->core.counters, wrap_to_xlen(pc, state->cpu->xlen), 0,
                 0);
}

/* The functions below return false where the proof fails. */

static bool step_memory(SpinSearch *search, SpinState *state, const Insn *insn, Path path,
                        Clue *clue)
{
    /* In machine mode, the float unit may be off. */
    bool may_trap = state->cpu->machine_csrs_offset && insn_uses_floats(insn);
    if (may_trap || unknown_in(state, insn->rs1) & path.lanes)
        return false;
    FOR_EACH_LANE (lane, path.lanes) {
        if (!spin_access_memory(search, state, insn, lane, clue))
            return false;
    }
    move_to(search, state, path.pc + insn->length);
    return true;
}

static bool step_both_ways(SpinSearch *search, SpinState *state, const Insn *insn, Path path)
{
    if (state->cpu->mechanism->nesting)
        return false;
    if (lanes_count(path.lanes) > 1) {
        search->must_part = true;
        return false;
    }
    SpinState *taken = spin_state_copy(state);
    move_to(search, taken, path.pc + (uint64_t)insn->immediate);
    g_ptr_array_add(search->pending, taken);
    SpinEdge edge = {path.pc, taken->cpu->schedule.active.pc, path.pc, CLUE_NONE};
    g_array_append_val(search->edges, edge);
    move_to(search, state, path.pc + insn->length);
    return true;
}

/* A yield lets the warp's other lanes run, so none of them is starved. */
static bool step_yield(SpinSearch *search, SpinState *state, const Insn *insn, Path path)
{
    Register number = {FILE_INTEGER, (uint8_t)state->cpu->call_register};
    FOR_EACH_LANE (lane, path.lanes) {
        if (unknown_in(state, number) & lane_bit(lane) ||
            read_register(state->cpu, number, lane) != search->inquiry->yield_call)
            return false;
        cpu_set_integer(state->cpu, REG_A0, lane, 0);
    }
    search->is_fair = true;
    note_result(state, (Register){FILE_INTEGER, REG_A0}, path.lanes, 0);
    move_to(search, state, path.pc + insn->length);
    return true;
}

/* A lane mask takes a pair of registers on RV32. */
static Register upper_half(const SpinState *state, Register mask)
{
    bool is_pair = state->cpu->xlen == 32 && mask.number != REG_ZERO;
    return is_pair ? (Register){FILE_INTEGER, (mask.number + 1) % REGISTER_COUNT} : mask;
}

/* The ids never change, and machine mode's registers are part of control. */
static bool csr_is_known(unsigned csr)
{
    bool is_counter = csr >> 8 == CSR_MCYCLE >> 8;
    return csr_as_id(csr) || (csr_is_machine_level(csr) && !is_counter);
}

/* The lanes in which an instruction that the engine carries out has an unknown result. */
static LaneMask unknown_results(const SpinState *state, const Insn *insn, LaneMask lanes)
{
    const Cpu *cpu = state->cpu;
    if (insn_is_csr_access(insn))
        return csr_is_known(insn->csr) ? 0 : lanes;
    if (insn->opcode == OP_simt_active)
        return lanes == cpu->live ? 0 : lanes;
    if (!insn_has(insn, COLLECTIVE))
        return unknown_in(state, insn->rs1) | unknown_in(state, insn->rs2) |
               unknown_in(state, insn->rs3);
    LaneMask read = insn_has(insn, SHUFFLES) ? unknown_in(state, insn->rd) : 0;
    return (read | unknown_in(state, insn->rs1)) & lanes ? lanes : 0;
}

/* The lanes in which an unknown value would decide what an instruction does to control. */
static LaneMask unknown_control(const SpinState *state, const Insn *insn)
{
    if (insn_has(insn, COLLECTIVE))
        return unknown_in(state, insn->rs2) | unknown_in(state, upper_half(state, insn->rs2));
    if (insn->opcode == OP_jalr || insn_is_csr_access(insn))
        return unknown_in(state, insn->rs1);
    return insn_has(insn, BRANCHES | STEERS)
               ? unknown_in(state, insn->rs1) | unknown_in(state, insn->rs2)
               : 0;
}

static void note_call(SpinState *state, const Insn *insn, Path path)
{
    int change = insn_call_depth_change(insn);
    FOR_EACH_LANE (lane, change ? path.lanes : 0) {
        GuestAddr place =
            change > 0 ? path.pc + insn->length : cpu_integer(state->cpu, insn->rs1.number, lane);
        state->callers += (uint64_t)change * place * place;
    }
    if (change > 0 && !state->depth)
        state->call_pc = path.pc;
    state->depth = MAX(state->depth + change, 0);
}

/* Traps that the program's own handler takes can form a loop too. */
static bool enters_handler(const SpinSearch *search, SpinState *state, const Event *event)
{
    FaultKind kind = event->fault.kind;
    return event->kind == EVENT_FAULT && state->cpu->machine_csrs_offset &&
           (kind == FAULT_ILLEGAL_INSTRUCTION || kind == FAULT_BREAKPOINT) &&
           trap_enter(search->engine, state->cpu, event);
}

static bool step_in_engine(SpinSearch *search, SpinState *state, const Insn *insn, Path path)
{
    Cpu *cpu = state->cpu;
    LaneMask unknown = unknown_results(state, insn, path.lanes), parked = cpu->parked;
    note_call(state, insn, path);
    const Event *event = engine_run(search->engine, cpu, &(uint64_t){1});
    if (event->kind != EVENT_NONE)
        return enters_handler(search, state, event);
    note_result(state, insn->rd, path.lanes, unknown);
    if (insn_has(insn, WRITES_MASK))
        note_result(state, upper_half(state, insn->rd), path.lanes, unknown);
    return cpu->parked == parked;
}

static bool step_instruction(SpinSearch *search, SpinState *state, const Insn *insn, Path path,
                             Clue *clue)
{
    if (insn_memory_use(insn) != MEMORY_NONE)
        return step_memory(search, state, insn, path, clue);
    if (unknown_control(state, insn) & path.lanes)
        return insn_is_branch(insn) && step_both_ways(search, state, insn, path);
    if (insn->opcode == OP_ecall)
        return !state->cpu->machine_csrs_offset && step_yield(search, state, insn, path);
    return insn->opcode != OP_fence_i && insn->opcode != OP_cbo_zero &&
           step_in_engine(search, state, insn, path);
}

/* Parks the lanes that are not followed as they come to run. Returns the path that is left. */
static Path followed_path(SpinSearch *search, Cpu *cpu)
{
    for (LaneMask others; (others = cpu->schedule.active.lanes & ~search->followed);) {
        search->others |= others;
        flow_proceed(cpu, search->engine->core.counters, cpu->schedule.active.pc, others, 0);
    }
    return cpu->schedule.active;
}

bool spin_step(SpinSearch *search, SpinState *state)
{
    Path path = followed_path(search, state->cpu);
    Insn insn;
    /* The stack pointer steers some mechanisms, and the engine checks it for overflow. */
    if (!path.lanes || state->unknown[FILE_INTEGER][REG_SP] & path.lanes ||
        !insn_fetch(search->engine->memory, path.pc, state->cpu->xlen, &insn))
        return false;
    insn = insn_missing_extensions(&insn, &state->cpu->isa) ? (Insn){.opcode = OP_ILLEGAL}
                                                            : insn_as_plain(insn);
    SpinEdge edge = {path.pc, 0, state->depth ? state->call_pc : path.pc, CLUE_IN_LOOP};
    if (!step_instruction(search, state, &insn, path, &edge.clue))
        return false;
    edge.next_pc = followed_path(search, state->cpu).pc;
    g_array_append_val(search->edges, edge);
    search->spin->lanes |= path.lanes;
    return true;
}
