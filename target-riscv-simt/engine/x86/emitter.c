/* The frame of a compiled block: its budget, its jumps, and the cold paths that follow its body. */
#include "target-riscv-simt/engine/x86/emitter.h"

enum { BLOCK_ALIGNMENT = 32 };

/* ---- Registers ---- */

HostRegister source_register(Emitter *e, unsigned row, HostRegister scratch)
{
    Operand home = guest_register(e, row);
    if (home.kind == IN_REGISTER)
        return home.base;
    x86_move(e->as, e->word, scratch, home);
    return scratch;
}

HostRegister result_register(const Emitter *e, const Op *op)
{
    Operand home = guest_register(e, op->rd);
    return home.kind == IN_REGISTER ? home.base : RAX;
}

void write_result(Emitter *e, const Op *op, HostRegister value, unsigned size)
{
    if (size < e->word) {
        HostRegister extended = result_register(e, op);
        x86(e->as, X86_MOVSXD, 8, extended, in_register(value));
        value = extended;
    }
    Operand home = guest_register(e, op->rd);
    if (!is_register(home, value) && op->rd != ROW_SINK)
        x86(e->as, X86_STORE, e->word, value, home);
    e->checked[op->rd] = (CheckedRange){0};
}

/* It leaves RAX alone, in which an indirect jump has its target. */
void write_constant(Emitter *e, const Op *op, uint64_t value)
{
    if (op->rd == ROW_SINK)
        return;
    if (result_register(e, op) == RAX && (int64_t)value == (int32_t)value) {
        x86(e->as, X86_STORE_IMMEDIATE, e->word, 0, guest_register(e, op->rd));
        x86_bytes(e->as, value, 4);
        e->checked[op->rd] = (CheckedRange){0};
        return;
    }
    HostRegister reg = result_register(e, op) == RAX ? RDX : result_register(e, op);
    x86_move_constant(e->as, reg, wrap_to_xlen(value, 8 * e->word));
    write_result(e, op, reg, e->word);
}

/* ---- Cold paths ---- */

static ColdPath *add_cold_path(Emitter *e, Condition condition)
{
    ColdPath path = {x86_jump(e->as, condition, NULL), e->pc, .uncharged = e->uncharged};
    g_array_append_val(e->cold_paths, path);
    return &g_array_index(e->cold_paths, ColdPath, e->cold_paths->len - 1);
}

void give_up_if(Emitter *e, Condition condition)
{
    add_cold_path(e, condition);
}

void check_range(Emitter *e, unsigned row, CheckedRange range)
{
    AddressWindow *window = &e->runtime->data->windows[e->runtime->window_count++];
    Label retry = e->as->next;
    *window = (AddressWindow){0};
    x86(e->as, X86_LEA, 8, RAX, in_memory(source_register(e, row, RCX), range.start));
    x86_alu(e->as, ALU_SUB, 8, RAX, at_address(&window->start));
    x86_alu(e->as, ALU_CMP, 8, RAX, at_address(&window->size));
    ColdPath *miss = add_cold_path(e, IF_ABOVE_OR_EQUAL);
    miss->window = window;
    miss->range = range;
    miss->retry = retry;
    e->checked[row] = range;
}

static void charge(Emitter *e, unsigned instructions)
{
    if (instructions)
        x86_alu_constant(e->as, ALU_SUB, 8, in_register(BUDGET), (int32_t)instructions);
}

void emit_window_miss(Emitter *e, const ColdPath *miss)
{
    x86_alu(e->as, ALU_ADD, 8, RAX, at_address(&miss->window->start));
    x86_move_constant(e->as, RCX, (uint64_t)(miss->range.end - miss->range.start - 1));
    x86(e->as, X86_LEA, 8, RDX, at_address(miss->window));
    x86_call(e->as, e->runtime->move_window[miss->range.writable]);
    x86_jump(e->as, IF_BELOW, miss->retry);
}

static void emit_cold_path(Emitter *e, const ColdPath *path)
{
    x86_patch(e->as, path->jump_end, e->as->next);
    if (path->window)
        emit_window_miss(e, path);
    charge(e, path->uncharged);
    x86_move_constant(e->as, RAX, path->pc);
    x86_jump(e->as, ALWAYS, e->runtime->leave_to_interpreter);
}

static void emit_unlinked_exit(Emitter *e, const BlockExit *exit)
{
    x86_patch(e->as, exit->jump_end, e->as->next);
    x86_move_constant(e->as, RAX, exit->target);
    x86_jump(e->as, ALWAYS, e->runtime->leave);
}

/* ---- Control ---- */

/* The budget is checked for the whole block on entry, and charged before each way out. */
static void charge_so_far(Emitter *e, unsigned more)
{
    charge(e, e->uncharged + more);
    e->uncharged = -more; /* which are counted when the instruction is done */
}

static void jump_to(Emitter *e, Condition condition, GuestAddr pc)
{
    BlockExit exit = {x86_jump(e->as, condition, NULL), pc};
    g_array_append_val(e->exits, exit);
}

void leave_block_after(Emitter *e, unsigned instructions, GuestAddr pc)
{
    charge(e, e->uncharged + instructions);
    jump_to(e, ALWAYS, pc);
}

Condition compare_for_branch(Emitter *e, const Op *op)
{
    if (op->rs2 == REG_ZERO)
        x86_alu_constant(e->as, ALU_CMP, e->word, guest_register(e, op->rs1), 0);
    else
        x86_alu(e->as, ALU_CMP, e->word, source_register(e, op->rs1, RAX),
                guest_register(e, op->rs2));
    return control_recipes[op->opcode].code;
}

static void emit_branch(Emitter *e, const Op *op, const Recipe *recipe G_GNUC_UNUSED)
{
    charge_so_far(e, 1);
    jump_to(e, compare_for_branch(e, op), (GuestAddr)op->immediate);
}

static void write_link(Emitter *e, const Op *op)
{
    write_constant(e, op, op->pc + op->length);
    if (op->calls && e->engine->lanes > 1)
        x86_alu_constant(e->as, ALU_ADD, 8, THREAD_MEMBER(calls), op->calls);
}

static void emit_jump(Emitter *e, const Op *op, const Recipe *recipe G_GNUC_UNUSED)
{
    write_link(e, op);
    leave_block_after(e, 1, (GuestAddr)op->immediate);
}

static void emit_indirect_jump(Emitter *e, const Op *op, const Recipe *recipe G_GNUC_UNUSED)
{
    Assembler *as = e->as;
    x86(as, X86_LEA, e->word, RAX,
        in_memory(source_register(e, op->rs1, RAX), (int32_t)op->immediate));
    x86_alu_constant(as, ALU_OR, e->word, in_register(RAX), 1); /* see JumpEntry.key */
    write_link(e, op);
    charge_so_far(e, 1);
    /* An entry has 16 bytes, and the index is half of the PC. */
    x86_move(as, 4, RCX, in_register(RAX));
    x86_alu_constant(as, ALU_AND, 4, in_register(RCX), 2 * (JUMP_TABLE_SIZE - 1));
    x86(as, X86_LEA, 8, RDX, at_address(e->runtime->data->jumps));
    x86_alu(as, ALU_CMP, 8, RAX, indexed(RDX, RCX, 3, offsetof(JumpEntry, key)));
    x86_jump(as, IF_NOT_EQUAL, e->runtime->leave);
    x86(as, X86_INDIRECT_GROUP, 4, INDIRECT_JUMP, indexed(RDX, RCX, 3, offsetof(JumpEntry, code)));
}

static void emit_fence(Emitter *e, const Op *op G_GNUC_UNUSED, const Recipe *recipe G_GNUC_UNUSED)
{
    if (!e->engine->core.concurrent)
        return;
    /* Any locked instruction is a full fence, and this is the quickest. */
    x86_bytes(e->as, X86_LOCK, 1);
    x86_alu_constant(e->as, ALU_OR, 4, in_memory(RSP, 0), 0);
}

static void emit_tls_check(Emitter *e, const Op *op G_GNUC_UNUSED,
                           const Recipe *recipe G_GNUC_UNUSED)
{
    x86(e->as, X86_TEST_BYTE_IMMEDIATE, 4, 0, THREAD_MEMBER(tls_pending));
    x86_bytes(e->as, 1, 1);
    give_up_if(e, IF_NOT_EQUAL);
}

const Recipe control_recipes[OPERATION_COUNT] = {
    [OP_beq] = {emit_branch, .code = IF_EQUAL},
    [OP_bne] = {emit_branch, .code = IF_NOT_EQUAL},
    [OP_blt] = {emit_branch, .code = IF_LESS},
    [OP_bge] = {emit_branch, .code = IF_GREATER_OR_EQUAL},
    [OP_bltu] = {emit_branch, .code = IF_BELOW},
    [OP_bgeu] = {emit_branch, .code = IF_ABOVE_OR_EQUAL},
    [OP_jal] = {.emit = emit_jump},
    [OP_jalr] = {.emit = emit_indirect_jump},
    [OP_fence] = {.emit = emit_fence},
    [OP_fence_tso] = {.emit = emit_fence},
    [OP_FILL_TLS] = {.emit = emit_tls_check},
};

/* ---- The block ---- */

bool suits_rounding(unsigned form, unsigned rounding)
{
    if (!(form & (ROUNDS | ROUNDS_ANY_WAY)) || rounding == ROUND_DYNAMIC)
        return true;
    return rounding <= (form & ROUNDS ? ROUND_NEAREST_EVEN : ROUND_UP);
}

static const Recipe *recipe_for(const Op *op)
{
    const Recipe *const tables[] = {integer_recipes, access_recipes, atomic_recipes,
                                    control_recipes, float_recipes,  csr_recipes};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const Recipe *recipe = &tables[i][op->opcode];
        if (recipe->emit)
            return suits_rounding(recipe->form, op->rounding) ? recipe : NULL;
    }
    return NULL;
}

/* An instruction may have several operations, such as a check or a probe before its own. Returns
 * the one after them, or NULL if one of them has no recipe. */
static const Op *end_of_instruction(const Op *first, const Op *last_op)
{
    const Op *op = first;
    for (; op <= last_op && op->pc == first->pc; op++) {
        if (!recipe_for(op))
            return NULL;
    }
    return op;
}

static void emit_body(Emitter *e, const Op *op)
{
    while (op <= e->last_op) {
        const Op *end = end_of_instruction(op, e->last_op);
        e->pc = op->pc;
        if (op->opcode == OP_FALL_THROUGH) {
            leave_block_after(e, 0, (GuestAddr)op->immediate);
            return;
        }
        if (!end) {
            give_up_if(e, ALWAYS);
            return;
        }
        for (; op < end; op++)
            recipe_for(op)->emit(e, op, recipe_for(op));
        e->uncharged++;
    }
}

Label emit_block(Runtime *runtime, Engine *engine, bool has_stack_rows, const CodeBlock *block,
                 GArray *exits)
{
    g_autoptr(GArray) cold_paths = g_array_new(FALSE, FALSE, sizeof(ColdPath));
    Emitter e = {.runtime = runtime,
                 .as = &runtime->as,
                 .word = runtime->xlen / 8,
                 .homes = runtime->homes,
                 .engine = engine,
                 .has_stack_rows = has_stack_rows,
                 .last_op = &block->ops[block->op_count - 1],
                 .pc = block->pc,
                 .cold_paths = cold_paths,
                 .exits = exits};
    x86_align(e.as, BLOCK_ALIGNMENT);
    Label entry = e.as->next;
    x86_alu_constant(e.as, ALU_CMP, 8, in_register(BUDGET), (int32_t)block->length);
    give_up_if(&e, IF_LESS);
    emit_body(&e, block->ops);
    for (guint i = 0; i < cold_paths->len; i++)
        emit_cold_path(&e, &g_array_index(cold_paths, ColdPath, i));
    for (guint i = 0; i < exits->len; i++)
        emit_unlinked_exit(&e, &g_array_index(exits, BlockExit, i));
    return entry;
}
