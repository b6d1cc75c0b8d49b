/* Works out what an instruction did, from the warp's state before and after it. The handlers know
 * nothing of this, so a run that records nothing pays nothing. */
#include "emu/cpu/commit.h"

#include "target-riscv-simt/debug.h"
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/isa/fetch.h"
#include "target-riscv-simt/warp/machine_mode.h"

typedef struct {
    uint32_t bits;
    Insn insn; /* its length is 0 while the entry is unused */
} Decoded;

enum { DECODED_COUNT = 512 };

struct Recorder {
    Commit commit;
    Engine *engine;
    const Insn *insn;
    Decoded decoded[DECODED_COUNT]; /* recent instructions, by PC */
    /* The rest is the warp's state before the instruction. */
    LaneMask flags[FLAG_COUNT];
    LaneMask not_dirty;
    uint64_t missed; /* by the first active lane */
    unsigned arrival_count;
    Arrival arrivals[MAX_LANES];
};

static Recorder *recorder_new(void)
{
    return g_new0(Recorder, 1);
}

/* ---- Reading rows ---- */

/* These fill in every lane up to the last of `lanes`, which is quicker than picking lanes out. */

static void read_integers(const Cpu *cpu, unsigned row, LaneMask lanes, uint64_t *restrict values)
{
    size_t first = (size_t)row * cpu->width, count = lanes_last(lanes) + 1;
    const void *rows = cpu->rows;
    if (cpu->xlen == 64) {
        memcpy(values, (const uint64_t *)rows + first, count * sizeof *values);
        return;
    }
    for (size_t lane = 0; lane < count; lane++)
        values[lane] = ((const uint32_t *)rows)[first + lane];
}

static void read_floats(const Cpu *cpu, unsigned reg, LaneMask lanes, uint64_t *restrict values)
{
    size_t first = (size_t)reg * cpu->width, count = lanes_last(lanes) + 1;
    const uint32_t *singles =
        (const void *)(cpu->rows + rows_singles_offset(cpu->xlen, cpu->width));
    const uint64_t *doubles =
        (const void *)(cpu->rows + rows_doubles_offset(cpu->xlen, cpu->width));
    LaneMask boxed = lanes & cpu->boxed[reg];
    if (boxed == lanes) {
        for (size_t lane = 0; lane < count; lane++)
            values[lane] = NAN_BOX | singles[first + lane];
        return;
    }
    memcpy(values, doubles + first, count * sizeof *values);
    FOR_EACH_LANE (lane, boxed)
        values[lane] = NAN_BOX | singles[first + lane];
}

/* ---- Memory ---- */

static uint64_t access_bits(const Commit *commit)
{
    return UINT64_MAX >> (64 - 8 * commit->access_size);
}

static void cut_to_access(const Commit *commit, uint64_t *to, const uint64_t *from)
{
    uint64_t bits = access_bits(commit);
    for (size_t lane = 0, count = lanes_last(commit->lanes) + 1; lane < count; lane++)
        to[lane] = from[lane] & bits;
}

static uint64_t peek(const Recorder *recorder, unsigned lane)
{
    const Commit *commit = &recorder->commit;
    uint64_t value = 0;
    memory_peek(recorder->engine->memory, commit->addresses[lane], &value, commit->access_size);
    return value;
}

static uint64_t atomic_result(const Insn *insn, uint64_t old, uint64_t operand, unsigned size)
{
    unsigned spare = 64 - 8 * size;
    bool is_less = (int64_t)(old << spare) < (int64_t)(operand << spare);
    switch (insn->opcode) {
    case OP_amoadd_w:
    case OP_amoadd_d:
        return (old + operand) << spare >> spare;
    case OP_amoxor_w:
    case OP_amoxor_d:
        return old ^ operand;
    case OP_amoand_w:
    case OP_amoand_d:
        return old & operand;
    case OP_amoor_w:
    case OP_amoor_d:
        return old | operand;
    case OP_amomin_w:
    case OP_amomin_d:
        return is_less ? old : operand;
    case OP_amomax_w:
    case OP_amomax_d:
        return is_less ? operand : old;
    case OP_amominu_w:
    case OP_amominu_d:
        return MIN(old, operand);
    case OP_amomaxu_w:
    case OP_amomaxu_d:
        return MAX(old, operand);
    default:
        return operand;
    }
}

/* Lanes take effect in ascending order, and memory keeps only the last one's value. So the values
 * in between are computed here, from the operands that `stored` holds on entry. */
static void predict_atomic(Recorder *recorder)
{
    Commit *commit = &recorder->commit;
    FOR_EACH_LANE (lane, commit->lanes) {
        LaneMask earlier = commit->lanes & (lane_bit(lane) - 1);
        while (earlier && commit->addresses[lanes_last(earlier)] != commit->addresses[lane])
            earlier &= ~lane_bit(lanes_last(earlier));
        commit->loaded[lane] = earlier ? commit->stored[lanes_last(earlier)] : peek(recorder, lane);
        commit->stored[lane] = atomic_result(recorder->insn, commit->loaded[lane],
                                             commit->stored[lane], commit->access_size);
    }
}

/* The instruction may overwrite the registers that hold its address and its operand. */
static void begin_access(Recorder *recorder, const Cpu *cpu)
{
    Commit *commit = &recorder->commit;
    const Insn *insn = recorder->insn;
    uint64_t offset = (uint64_t)insn->immediate, bits = wrap_to_xlen(UINT64_MAX, cpu->xlen);
    commit->access_size = insn_access_size(insn);
    read_integers(cpu, insn->rs1.number, commit->lanes, commit->addresses);
    for (size_t lane = 0, count = offset ? lanes_last(commit->lanes) + 1 : 0; lane < count; lane++)
        commit->addresses[lane] = (commit->addresses[lane] + offset) & bits;

    commit->loading = insn_has(insn, LOADS) ? commit->lanes : 0;
    if (!insn_has(insn, STORES))
        return;
    commit->storing = commit->lanes;
    (insn->rs2.file == FILE_FLOAT ? read_floats : read_integers)(cpu, insn->rs2.number,
                                                                 commit->lanes, commit->stored);
    cut_to_access(commit, commit->stored, commit->stored);
    if (commit->loading)
        predict_atomic(recorder);
    else if (insn_has(insn, EXCLUSIVE) && insn->rd.number == REG_ZERO)
        commit->storing = reservation_holders(
            &(Op){.rs1 = insn->rs1.number, .size = commit->access_size}, cpu, recorder->engine);
}

/* `results` are the values of rd, or NULL if that is x0. */
static void finish_access(Recorder *recorder, const uint64_t *results)
{
    Commit *commit = &recorder->commit;
    if (!commit->loading) {
        FOR_EACH_LANE (lane, results ? commit->lanes : 0) /* an sc gives 0 if it has stored */
            commit->storing &= ~((LaneMask)(results[lane] != 0) << lane);
    } else if (results) {
        cut_to_access(commit, commit->loaded, results);
    } else if (!commit->storing) {
        FOR_EACH_LANE (lane, commit->lanes)
            commit->loaded[lane] = peek(recorder, lane);
    }
}

/* ---- Registers ---- */

/* Adds lanes to a register's entry, and returns that. */
static RegisterWrite *add_write(Commit *commit, unsigned number, LaneMask lanes)
{
    RegisterWrite *write = commit->writes, *end = write + commit->write_count;
    while (write < end && write->number != number)
        write++;
    if (write == end) {
        commit->write_count++;
        write->number = number;
        write->lanes = 0;
    }
    write->lanes |= lanes;
    return write;
}

static void note_integer(Commit *commit, const Cpu *cpu, unsigned reg, LaneMask lanes)
{
    RegisterWrite *write = add_write(commit, reg, lanes);
    read_integers(cpu, reg, write->lanes, write->values);
}

static void note_result(Commit *commit, const Cpu *cpu, Opcode opcode, unsigned rd, LaneMask lanes)
{
    if (rd == REG_ZERO || rd == ROW_SINK || !lanes)
        return;
    note_integer(commit, cpu, rd, lanes);
    if (cpu->xlen == 32 && opcode_has(opcode, WRITES_MASK))
        note_integer(commit, cpu, rd + 1, lanes);
}

static void note_csr(Commit *commit, const Cpu *cpu, unsigned csr, LaneMask lanes)
{
    if (!lanes)
        return;
    RegisterWrite *write = add_write(commit, REGISTER_CSR0 + csr, lanes);
    FOR_EACH_LANE (lane, lanes)
        write->values[lane] = debug_csr_value(cpu, lane, csr);
}

/* Most float instructions raise a flag, so this avoids note_csr's call for each lane. */
static void note_flags(Commit *commit, const Cpu *cpu, LaneMask lanes)
{
    uint64_t *values = add_write(commit, REGISTER_CSR0 + CSR_FFLAGS, lanes)->values, common = 0;
    for (unsigned bit = 0; bit < FLAG_COUNT; bit++)
        common |= (uint64_t) !(lanes & ~cpu->flags[bit]) << bit;
    for (size_t lane = 0, count = lanes_last(lanes) + 1; lane < count; lane++)
        values[lane] = common;
    for (unsigned bit = 0; bit < FLAG_COUNT; bit++) {
        FOR_EACH_LANE (lane, common >> bit & 1 ? 0 : lanes & cpu->flags[bit])
            values[lane] |= 1u << bit;
    }
}

/* As in Spike, a write to fcsr shows as one to each of its two fields. */
static void note_csr_writes(Recorder *recorder, const Cpu *cpu)
{
    Commit *commit = &recorder->commit;
    const Insn *insn = recorder->insn;
    if (insn->opcode == OP_mret) {
        note_csr(commit, cpu, CSR_MSTATUS, commit->retired);
        note_csr(commit, cpu, CSR_MSTATUSH, cpu->xlen == 32 ? commit->retired : 0);
    } else if (insn_writes_csr(insn) && insn->csr == CSR_FCSR) {
        note_csr(commit, cpu, CSR_FFLAGS, commit->retired);
        note_csr(commit, cpu, CSR_FRM, commit->retired);
    } else if (insn_writes_csr(insn)) {
        note_csr(commit, cpu, insn->csr, commit->retired);
    }
}

static void note_own_writes(Recorder *recorder, const Cpu *cpu)
{
    Commit *commit = &recorder->commit;
    const Insn *insn = recorder->insn;
    if (insn->rd.file == FILE_FLOAT && !recorder->engine->isa.floats_in_integers)
        read_floats(cpu, insn->rd.number, commit->retired,
                    add_write(commit, REGISTER_F0 + insn->rd.number, commit->retired)->values);
    else
        note_result(commit, cpu, insn->opcode, insn->rd.number, commit->retired);
    if (commit->access_size)
        finish_access(recorder, commit->write_count ? commit->writes->values : NULL);
    else
        note_csr_writes(recorder, cpu);
}

static void note_trap(Commit *commit, const Cpu *cpu, const Event *event)
{
    static const unsigned csrs[] = {CSR_MSTATUS, CSR_MEPC, CSR_MCAUSE, CSR_MTVAL};
    commit->trapped = event->kind == EVENT_FAULT ? event->fault.lanes : commit->lanes;
    for (size_t i = 0; i < G_N_ELEMENTS(csrs); i++)
        note_csr(commit, cpu, csrs[i], commit->trapped);
}

/* ---- Collectives ---- */

static LaneMask lanes_at_collectives(const Cpu *cpu)
{
    LaneMask lanes = 0;
    for (unsigned i = 0; i < cpu->arrival_count; i++)
        lanes |= cpu->arrivals[i].lanes;
    return lanes;
}

/* A collective completes when its last member arrives, or ends. */
static void note_released(Recorder *recorder, const Cpu *cpu, LaneMask still_waiting)
{
    for (unsigned i = 0; i < recorder->arrival_count; i++) {
        const Arrival *arrival = &recorder->arrivals[i];
        LaneMask lanes = arrival->lanes & ~still_waiting;
        recorder->commit.released |= lanes;
        note_result(&recorder->commit, cpu, arrival->opcode, arrival->rd, lanes);
    }
}

/* ---- Before and after ---- */

static LaneMask lanes_not_dirty(const Cpu *cpu)
{
    return cpu->machine_csrs_offset ? cpu_machine_mode(cpu)->not_dirty : 0;
}

/* The flags are sticky, so only clearing them shows whether an instruction raises one again. */
static void set_flags_aside(Recorder *recorder, Cpu *cpu)
{
    memcpy(recorder->flags, cpu->flags, sizeof cpu->flags);
    memset(cpu->flags, 0, sizeof cpu->flags);
}

/* Returns the lanes that have raised a flag meanwhile. */
static LaneMask restore_flags(const Recorder *recorder, Cpu *cpu)
{
    LaneMask raised = 0;
    if (!insn_uses_floats(recorder->insn))
        return 0;
    for (unsigned bit = 0; bit < FLAG_COUNT; bit++) {
        raised |= cpu->flags[bit];
        cpu->flags[bit] |= recorder->flags[bit];
    }
    return raised;
}

static const Insn *fetch(Recorder *recorder, const Engine *engine, GuestAddr pc)
{
    static const Insn unfetched = {.opcode = OP_ILLEGAL};
    uint32_t bits;
    if (!insn_fetch_bits(engine->memory, pc, &bits))
        return &unfetched;
    Decoded *entry = &recorder->decoded[pc / 2 % DECODED_COUNT];
    if (entry->bits != bits || !entry->insn.length)
        *entry = (Decoded){bits, insn_decode(bits, engine->xlen)};
    return &entry->insn;
}

static void begin(Recorder *recorder, Engine *engine, Cpu *cpu)
{
    Commit *commit = &recorder->commit;
    Path path = cpu->schedule.active;
    const Insn *insn = recorder->insn = fetch(recorder, engine, path.pc);
    commit->pc = path.pc;
    commit->encoding = insn->bits;
    commit->length = insn->length;
    commit->lanes = path.lanes;
    commit->user_mode = cpu->machine_csrs_offset ? machine_mode_users(cpu) : path.lanes;
    commit->trapped = commit->released = commit->loading = commit->storing = 0;
    commit->write_count = commit->access_size = 0;

    recorder->engine = engine;
    recorder->not_dirty = lanes_not_dirty(cpu);
    recorder->missed = cpu->missed[lanes_first(path.lanes)];
    recorder->arrival_count = cpu->arrival_count;
    if (cpu->arrival_count)
        memcpy(recorder->arrivals, cpu->arrivals, cpu->arrival_count * sizeof(Arrival));
    if (insn_has(insn, LOADS | STORES))
        begin_access(recorder, cpu);
    if (insn_uses_floats(insn))
        set_flags_aside(recorder, cpu);
}

/* A trap counts its instruction as missed. One that could not be fetched is never counted, and can
 * move on only by a trap. */
static bool has_trapped(const Recorder *recorder, const Cpu *cpu, bool has_moved)
{
    const Commit *commit = &recorder->commit;
    return commit->length ? cpu->missed[lanes_first(commit->lanes)] != recorder->missed : has_moved;
}

/* For a call or a fault, which the machine may have trapped, carried out as it does a store to
 * HTIF, or left undone. Returns whether the instruction has retired. */
static bool review_event(Recorder *recorder, const Cpu *cpu, const Event *event, bool exited)
{
    Commit *commit = &recorder->commit;
    Path now = debug_path_of(cpu, lanes_first(commit->lanes));
    bool has_moved = !now.lanes || now.pc != commit->pc;
    if (has_trapped(recorder, cpu, has_moved)) {
        note_trap(commit, cpu, event);
        return false;
    }
    /* The main thread's lane ends without an exit when a Linux program moves it into a warp. */
    LaneMask returning = commit->lanes & (recorder->engine->for_main_thread ? 1 : cpu->live);
    if (commit->is_call && has_moved && !exited && returning)
        note_integer(commit, cpu, REG_A0, returning);
    return has_moved || exited;
}

static const Commit *finish(Recorder *recorder, Cpu *cpu, const Event *event, bool exited)
{
    Commit *commit = &recorder->commit;
    LaneMask raised = restore_flags(recorder, cpu), waiting = lanes_at_collectives(cpu);
    commit->is_call = event->kind == EVENT_SYSCALL || event->kind == EVENT_SEMIHOSTING;
    commit->waiting = commit->lanes & waiting;
    commit->retired = commit->lanes & ~waiting;
    if ((commit->is_call || event->kind == EVENT_FAULT) &&
        !review_event(recorder, cpu, event, exited))
        commit->retired = commit->loading = commit->storing = commit->access_size = 0;

    if (commit->retired)
        note_own_writes(recorder, cpu);
    if (raised)
        note_flags(commit, cpu, raised);
    note_csr(commit, cpu, CSR_MSTATUS, recorder->not_dirty & ~lanes_not_dirty(cpu));
    note_released(recorder, cpu, waiting);
    return commit;
}

static void cancel(Recorder *recorder, Cpu *cpu)
{
    restore_flags(recorder, cpu);
}

const CommitTarget riscv_simt_commits = {
    .recorder_new = recorder_new,
    .begin = begin,
    .finish = finish,
    .cancel = cancel,
    .csr_name = csr_name,
    .read_csr = debug_read_csr,
    .write_csr = debug_write_csr,
};
