/* Turns instructions into a block of operations. */
#include "target-riscv-simt/engine/engine.h"
#include "target-riscv-simt/engine/guards.h"
#include "target-riscv-simt/isa/idioms.h"
#include "target-riscv-simt/isa/lone_loads.h"
#include "target-riscv-simt/isa/nan_sources.h"

/* An instruction may bring two probes, three checks or four moves, and the end of the block. */
enum { MAX_OPS = 8 * MAX_BLOCK_LENGTH + 1 };

typedef struct {
    Engine *engine;
    CodeBlockKind kind;
    GuestAddr pc;
    unsigned length; /* instructions so far */
    bool starts_run;
    Handler *passed_guard; /* the last that the same lanes have passed, or NULL */
    unsigned count;
    Op ops[MAX_OPS]; /* while translating, `refund` holds the count of instructions so far */
} Translation;

static Op *emit(Translation *t, unsigned opcode)
{
    Op *op = &t->ops[t->count++];
    *op = (Op){
        .run = t->engine->backend->find_handler(opcode, t->kind == BLOCK_WHOLE),
        .opcode = opcode,
        .pc = t->pc,
        .refund = t->length,
    };
    return op;
}

static Op *emit_with_operands(Translation *t, unsigned opcode, const Insn *insn)
{
    Op *op = emit(t, opcode);
    op->rd = register_is(insn->rd, REG_ZERO) ? ROW_SINK : insn->rd.number;
    op->rs1 = insn->rs1.number;
    op->rs2 = insn->rs2.number;
    op->rs3 = insn->rs3.number;
    op->rounding = insn->rounding;
    op->immediate = insn->immediate;
    op->length = insn->length;
    return op;
}

static void emit_exit_to(Translation *t, unsigned opcode, GuestAddr target)
{
    Op *op = emit(t, opcode);
    op->immediate = (int64_t)target;
    op->link = NO_LINK;
}

static void emit_csr_access(Translation *t, const Insn *insn)
{
    unsigned csr = csr_as_id(insn->csr) ?: insn->csr;
    bool is_forbidden = csr_needs_machine_mode(insn->csr) && !t->engine->isa.has_machine_mode;
    if (is_forbidden || !insn_csr_access_is_legal(insn, t->engine->xlen)) {
        emit(t, OP_ILLEGAL);
    } else if (csr_as_id(insn->csr)) {
        Op *op = emit_with_operands(t, OP_READ_ID, insn);
        op->csr = csr;
        op->immediate = id_csr_counts_lanes(csr) ? -1 : 0;
    } else {
        emit_with_operands(t, insn->opcode, insn)->csr = csr;
        t->engine->core.counts_missed |= csr_is_counter(csr) && csr_counter(csr) == COUNTER_INSTRET;
    }
}

/* It is read as the id CSRs are; a thread's id only in a warp that is one row. */
static void emit_coordinate(Translation *t, const Insn *insn)
{
    Op *op =
        emit_with_operands(t, insn->immediate < COORD_BLOCK ? OP_simt_coord : OP_READ_ID, insn);
    op->csr = CSR_GLOBAL_ID + ID_CSR_COUNT + insn->immediate;
    op->immediate = insn->immediate == COORD_THREAD ? -1 : 0;
}

/* Rewrites c.mv as an addi, and li as a constant, so that neither reads the row of x0. */
static Insn simplify(Insn insn)
{
    if (insn_has(&insn, IDLE))
        return (Insn){
            .opcode = OP_lui, .length = insn.length, .rd = {FILE_INTEGER, insn.rd.number}};
    if (insn.opcode == OP_add && insn.rs1.number == REG_ZERO) {
        insn.opcode = OP_addi;
        insn.rs1 = insn.rs2;
    }
    if (insn.opcode == OP_addi && insn.rs1.number == REG_ZERO)
        insn.opcode = OP_lui;
    return insn;
}

static void emit_instruction(Translation *t, const Insn *insn)
{
    if (insn_is_csr_access(insn)) {
        emit_csr_access(t, insn);
        return;
    }
    if (insn->opcode == OP_simt_coord) {
        emit_coordinate(t, insn);
        return;
    }
    Op *op = emit_with_operands(t, insn->opcode, insn);
    bool has_target = insn_is_branch(insn) || insn->opcode == OP_jal;
    if (has_target || insn->opcode == OP_auipc)
        op->immediate = (int64_t)wrap_to_xlen(t->pc + insn->immediate, t->engine->xlen);
    if (insn_has(insn, BRANCHES | JUMPS)) {
        op->link = NO_LINK;
        op->calls = (int8_t)insn_call_depth_change(insn);
    } else if (insn_memory_use(insn) != MEMORY_NONE) {
        op->size = insn_access_size(insn);
    }
}

/* Under Zfinx the float registers are unused. So an operand is moved to the float register of its
 * number, the usual handler runs, and the result is moved back. */
static void emit_on_integer_registers(Translation *t, const Insn *insn)
{
    static const Opcode moves_in[] = {
        [FLOAT_HALF] = OP_fmv_h_x, [FLOAT_SINGLE] = OP_fmv_w_x, [FLOAT_DOUBLE] = OP_fmv_d_x};
    static const Opcode moves_out[] = {
        [FLOAT_HALF] = OP_fmv_x_h, [FLOAT_SINGLE] = OP_fmv_x_w, [FLOAT_DOUBLE] = OP_fmv_x_d};
    bool has_doubles = t->engine->isa.doubles_in_integers && t->engine->xlen == 64;
    if (insn_memory_use(insn) != MEMORY_NONE || opcode_extension(insn->opcode) == EXTENSION_ZFA ||
        (insn_has(insn, DOUBLE_IN | DOUBLE_OUT) && !has_doubles)) {
        emit(t, OP_ILLEGAL);
        return;
    }
    const Register sources[] = {insn->rs1, insn->rs2, insn->rs3};
    for (const Register *source = sources; source < sources + G_N_ELEMENTS(sources); source++) {
        if (source->file == FILE_FLOAT)
            emit_with_operands(t, moves_in[opcode_format_in(insn->opcode)],
                               &(Insn){.rd = *source, .rs1 = *source});
    }
    emit_instruction(t, insn);
    if (insn->rd.file == FILE_FLOAT)
        emit_with_operands(t, moves_out[opcode_format_out(insn->opcode)],
                           &(Insn){.rd = {FILE_INTEGER, insn->rd.number}, .rs1 = insn->rd});
}

static void emit_guard(Translation *t, const Insn *insn)
{
    Handler *guard = guard_for(t->engine, insn);
    if (guard && guard != t->passed_guard)
        t->passed_guard = emit(t, OP_GUARD)->run = guard;
    if (insn_has(insn, BRANCHES | COLLECTIVE))
        t->passed_guard = NULL;
}

/* Such a write may call for guards that the decoded code lacks. */
static bool writes_mstatus(const Insn *insn)
{
    return insn_writes_csr(insn) && insn->csr == CSR_MSTATUS;
}

/* Checks a large stack frame for overflow as it is made, since it could reach past the unmapped gap
 * below the stack. A frame that addi makes is too small for that, and faults in the gap. */
static void emit_stack_check(Translation *t, const Insn *insn)
{
    if (!register_is(insn->rd, REG_SP) || (insn->opcode != OP_add && insn->opcode != OP_sub))
        return;
    bool sp_first = insn->rs1.number == REG_SP;
    if (sp_first || (insn->opcode == OP_add && insn->rs2.number == REG_SP)) {
        Op *op = emit(t, OP_CHECK_STACK);
        op->rs2 = sp_first ? insn->rs2.number : insn->rs1.number;
        op->immediate = insn->opcode == OP_sub ? -1 : 1;
    }
}

static unsigned probe_classes(const Insn *insn)
{
    static const unsigned by_memory_use[] = {[MEMORY_LOAD] = PROBE_LOADS,
                                             [MEMORY_STORE] = PROBE_STORES,
                                             [MEMORY_ATOMIC] = PROBE_LOADS | PROBE_STORES};
    bool may_split = insn_is_branch(insn) || insn->opcode == OP_jalr;
    bool is_fence = insn_has(insn, ORDERS_MEMORY);
    bool is_system = insn_has(insn, MACHINE_WIDE) || writes_mstatus(insn);
    bool calls_pointer = insn->opcode == OP_jalr && insn_call_depth_change(insn) > 0 &&
                         !register_is(insn->rs1, REG_RA);
    bool is_endless = insn->opcode == OP_jal && insn->immediate == 0;
    return PROBE_ANY | by_memory_use[insn_memory_use(insn)] | (may_split ? PROBE_BRANCHES : 0) |
           (is_fence ? PROBE_FENCES : 0) | (is_system ? PROBE_SYSTEM : 0) |
           (calls_pointer ? PROBE_POINTER_CALLS : 0) |
           (insn_has(insn, COLLECTIVE) ? PROBE_COLLECTIVES : 0) |
           (insn->opcode == OP_simt_barrier ? PROBE_BARRIERS : 0) |
           (insn_is_checkers_hint(insn) ? PROBE_HINTS : 0) |
           (nan_source_of(insn->opcode) ? PROBE_NAN_SOURCES : 0) |
           (insn->opcode == OP_cbo_zero ? PROBE_STORES : 0) |
           (is_endless ? PROBE_ENDLESS_JUMPS : 0);
}

static ProbedKind probed_kind(const Insn *insn)
{
    static const ProbedKind by_memory_use[] = {[MEMORY_NONE] = PROBED_FENCE,
                                               [MEMORY_LOAD] = PROBED_LOAD,
                                               [MEMORY_STORE] = PROBED_STORE,
                                               [MEMORY_ATOMIC] = PROBED_ATOMIC};
    if (insn_has(insn, EXCLUSIVE))
        return insn_has(insn, LOADS) ? PROBED_LOAD_RESERVED : PROBED_STORE_CONDITIONAL;
    return by_memory_use[insn_memory_use(insn)];
}

static void emit_access_probe(Translation *t, const Insn *insn, unsigned classes)
{
    enum { RELEASE = 25, ACQUIRE = 26 };
    Op *op =
        emit_with_operands(t, insn->opcode == OP_cbo_zero ? OP_PROBE_BLOCK : OP_PROBE_ACCESS, insn);
    op->probe.classes = classes;
    op->probe.opcode = insn->opcode;
    op->probe.kind = probed_kind(insn);
    if (insn_has(insn, ORDERS_MEMORY)) {
        op->probe.acquire = fence_acquires(insn);
        op->probe.release = fence_releases(insn);
        return;
    }
    op->size = insn_access_size(insn);
    if (insn_memory_use(insn) == MEMORY_ATOMIC) {
        op->immediate = 0;
        op->probe.acquire = insn->bits >> ACQUIRE & 1;
        op->probe.release = insn->bits >> RELEASE & 1;
    }
}

static void emit_probe(Translation *t, const Insn *insn)
{
    unsigned classes = probe_classes(insn) | (t->engine->for_main_thread ? PROBE_IN_MAIN : 0);
    /* A run begins before its first instruction's access, which belongs to it. */
    unsigned run = PROBE_RUNS | (classes & PROBE_IN_MAIN);
    if (t->starts_run && probes_cover(t->engine->probes, t->pc, run))
        emit(t, OP_PROBE)->probe.classes = run;
    if (probes_want_access(t->engine->probes, t->pc, classes))
        emit_access_probe(t, insn, classes);
    else if (probes_cover(t->engine->probes, t->pc, classes))
        emit(t, OP_PROBE)->probe.classes = classes;
}

/* Returns whether the block can go on after it. */
static bool translate_instruction(Translation *t, const Insn *decoded)
{
    Insn plain = simplify(insn_as_plain(*decoded));
    Insn insn = t->engine->mechanism->nesting && insn_is_structured(decoded) ? *decoded : plain;
    emit_probe(t, &plain);
    t->starts_run = insn_is_branch(&plain);
    t->length++;
    emit_guard(t, &insn);
    if (register_is(insn.rs1, REG_TP) || register_is(insn.rs2, REG_TP))
        emit(t, OP_FILL_TLS);
    emit_stack_check(t, &insn);
    if (t->engine->isa.floats_in_integers && insn_uses_floats(&insn))
        emit_on_integer_registers(t, &insn);
    else
        emit_instruction(t, &insn);
    if (insn_has(&insn, EXCLUSIVE))
        t->ops[t->count - 1].is_lone =
            insn_is_lone_load(t->engine->memory, t->pc, t->engine->xlen, &insn, SHORTEST_LEASE);
    t->pc = wrap_to_xlen(t->pc + insn.length, t->engine->xlen);

    if (insn_has(&insn, ENDS_BLOCK) || writes_mstatus(&insn))
        return false;
    if (t->engine->watches_sp && register_is(insn.rd, REG_SP)) {
        emit_exit_to(t, OP_STEP_MECHANISM, t->pc);
        return false;
    }
    return true;
}

/* An instruction of an extension that the machine lacks comes out as an illegal one. */
static bool fetch(const Translation *t, Insn *insn)
{
    if (!insn_fetch(t->engine->memory, t->pc, t->engine->xlen, insn))
        return false;
    if (insn_missing_extensions(insn, &t->engine->isa))
        *insn = (Insn){.opcode = OP_ILLEGAL, .length = insn->length};
    return true;
}

/* Returns the PC of the last instruction. */
static GuestAddr translate_instructions(Translation *t, GuestAddr limit)
{
    GuestAddr last_pc = t->pc;
    Insn insn;
    if (!fetch(t, &insn)) {
        if (probes_cover(t->engine->probes, t->pc, 0)) /* a debugger's call returns to the stack */
            emit(t, OP_PROBE);
        emit(t, OP_FETCH_FAULT);
        t->length = 1; /* so that the fault waits for the warp's turn */
        return last_pc;
    }
    do {
        last_pc = t->pc;
        if (!translate_instruction(t, &insn))
            return last_pc;
    } while (t->kind != BLOCK_STEP && !block_is_long_enough(t->length, t->pc) && t->pc < limit &&
             fetch(t, &insn));
    emit_exit_to(t, OP_FALL_THROUGH, t->pc);
    return last_pc;
}

CodeBlock *translate_block(Engine *engine, CodeBlockKind kind, GuestAddr pc, GuestAddr limit,
                           size_t *size)
{
    Translation t;
    t.engine = engine;
    t.kind = kind;
    t.pc = pc;
    t.length = t.count = 0;
    t.starts_run = true;
    t.passed_guard = NULL;
    GuestAddr last_pc = translate_instructions(&t, limit);

    *size = sizeof(CodeBlock) + t.count * sizeof(Op);
    CodeBlock *block = g_malloc(*size);
    *block = (CodeBlock){.pc = pc, .last_pc = last_pc, .length = t.length, .op_count = t.count};
    for (unsigned i = 0; i < t.count; i++) {
        block->ops[i] = t.ops[i];
        block->ops[i].refund = t.length - t.ops[i].refund;
    }
    return block;
}
