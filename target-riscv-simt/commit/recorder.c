/* Records an instruction's register writes, and what became of its lanes. */
#include "target-riscv-simt/commit/recorder.h"

#include "target-riscv-simt/debug.h"
#include "target-riscv-simt/engine/engine.h"
#include "target-riscv-simt/isa/fetch.h"
#include "target-riscv-simt/warp/machine_mode.h"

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
    rows_read_integers(cpu, reg, write->lanes, write->values);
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
        rows_read_floats(cpu, insn->rd.number, commit->retired,
                         add_write(commit, REGISTER_F0 + insn->rd.number, commit->retired)->values);
    else
        note_result(commit, cpu, insn->opcode, insn->rd.number, commit->retired);
    if (commit->access_size)
        recorder_finish_access(recorder, commit->write_count ? commit->writes->values : NULL);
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

static Recorder *recorder_new(void)
{
    return g_new0(Recorder, 1);
}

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
        recorder_begin_access(recorder, cpu);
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
