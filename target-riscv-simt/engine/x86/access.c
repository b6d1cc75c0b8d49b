/* Recipes for integer loads and stores, and the check that comes before any
 * access. */
#include "target-riscv-simt/engine/x86/emitter.h"

static bool is_access(const Op *op)
{
    return op->opcode < OP_ILLEGAL && opcode_has(op->opcode, LOADS | STORES);
}

static CheckedRange range_of(const Op *op)
{
    return (CheckedRange){(int32_t)op->immediate, (int32_t)op->immediate + op->size,
                          opcode_has(op->opcode, STORES)};
}

static CheckedRange join(CheckedRange a, CheckedRange b)
{
    return (CheckedRange){MIN(a.start, b.start), MAX(a.end, b.end), a.writable || b.writable};
}

static bool covers(CheckedRange outer, CheckedRange inner)
{
    return outer.start <= inner.start && inner.end <= outer.end && outer.writable >= inner.writable;
}

/* Neighbouring accesses from one base, as in a function's prologue, share one check. Those beyond a
 * branch do not, since they may be meant for another region. */
static CheckedRange range_to_check(const Emitter *e, const Op *first)
{
    CheckedRange range = range_of(first);
    for (const Op *op = first; op <= e->last_op && op->opcode < OP_ILLEGAL; op++) {
        if (is_access(op) && op->rs1 == first->rs1)
            range = join(range, range_of(op));
        bool loads_float = is_access(op) && float_recipes[op->opcode].emit;
        if (opcode_has(op->opcode, BRANCHES) || (op->rd == first->rs1 && !loads_float))
            break;
    }
    return range;
}

/* On RV32 the sum is not cut to 32 bits. One that wraps lies in no window, and is interpreted. */
Operand place_in_region(Emitter *e, const Op *op)
{
    Operand home = guest_register(e, op->rs1);
    if (covers(e->checked[op->rs1], range_of(op)))
        source_register(e, op->rs1, RCX);
    else
        check_range(e, op->rs1, range_to_check(e, op));
    return indexed(MEMORY_BASE, home.kind == IN_REGISTER ? home.base : RCX, 0,
                   (int32_t)op->immediate);
}

/* Puts into RAX the offset in the thread's stack, and sets the carry flag if it lies there. */
static void find_stack_offset(Emitter *e, const Op *op)
{
    x86(e->as, X86_LEA, e->word, RAX,
        in_memory(source_register(e, op->rs1, RAX), (int32_t)op->immediate));
    x86_alu(e->as, ALU_SUB, e->word, RAX, THREAD_MEMBER(stack_bottom));
    x86_alu(e->as, ALU_CMP, 8, RAX, THREAD_MEMBER(stack_size));
}

/* Turns that offset into the host's address, in RCX. */
static void find_in_stack_rows(Emitter *e, const Op *op)
{
    Assembler *as = e->as;
    x86(as, X86_TEST_BYTE_IMMEDIATE, 4, 0, in_register(RAX));
    x86_bytes(as, op->size - 1, 1);
    give_up_if(e, IF_NOT_EQUAL);
    x86_move(as, 8, RCX, in_register(RAX));
    if (op->size < e->word) {
        x86_alu_constant(as, ALU_AND, 4, in_register(RAX), (int32_t)e->word - 1);
        x86_alu(as, ALU_SUB, 8, RCX, in_register(RAX));
    }
    x86_shift(as, SHIFT_SHL, 8, RCX, __builtin_ctz(e->engine->backend->width));
    if (op->size < e->word)
        x86_alu(as, ALU_ADD, 8, RCX, in_register(RAX));
    x86_alu(as, ALU_ADD, 8, RCX, THREAD_MEMBER(stack_rows));
}

int32_t upper_word_offset(const Emitter *e, const Op *op)
{
    return e->has_stack_rows && op->rs1 == REG_SP ? 4 * (int32_t)e->engine->backend->width : 4;
}

/* With an interleaved stack, sp is taken to point there. Any other register may, too. */
Operand access_place(Emitter *e, const Op *op)
{
    if (!e->has_stack_rows || (op->size > e->word && op->rs1 != REG_SP))
        return place_in_region(e, op);
    find_stack_offset(e, op);
    if (op->rs1 == REG_SP) {
        give_up_if(e, IF_ABOVE_OR_EQUAL);
        find_in_stack_rows(e, op);
        return in_memory(RCX, 0);
    }
    Label to_stack = x86_jump(e->as, IF_BELOW, NULL);
    check_range(e, op->rs1, range_of(op));
    x86(e->as, X86_LEA, 8, RCX, place_in_region(e, op));
    e->checked[op->rs1] = (CheckedRange){0};
    Label to_end = x86_jump(e->as, ALWAYS, NULL);
    x86_patch(e->as, to_stack, e->as->next);
    find_in_stack_rows(e, op);
    x86_patch(e->as, to_end, e->as->next);
    return in_memory(RCX, 0);
}

void emit_scalar_load(Emitter *e, Opcode opcode, HostRegister to, Operand place)
{
    const Recipe *recipe = &access_recipes[opcode];
    bool is_plain = recipe->code == X86_MOVSXD && e->word == 4;
    x86(e->as, is_plain ? X86_LOAD : recipe->code, operand_size(e, recipe), to, place);
}

static void emit_load(Emitter *e, const Op *op, const Recipe *recipe G_GNUC_UNUSED)
{
    HostRegister result = result_register(e, op);
    emit_scalar_load(e, op->opcode, result, access_place(e, op));
    write_result(e, op, result, e->word);
}

static void emit_store(Emitter *e, const Op *op, const Recipe *recipe)
{
    Operand place = access_place(e, op);
    x86(e->as, recipe->code, op->size, source_register(e, op->rs2, RAX), place);
}

/* A load of 4 bytes clears the upper half of its register. */
const Recipe access_recipes[OPERATION_COUNT] = {
    [OP_lb] = {emit_load, .code = X86_MOVSX_BYTE},
    [OP_lh] = {emit_load, .code = X86_MOVSX_HALF},
    [OP_lw] = {emit_load, .code = X86_MOVSXD},
    [OP_ld] = {emit_load, .code = X86_LOAD},
    [OP_lbu] = {emit_load, .code = X86_MOVZX_BYTE, .size = 4},
    [OP_lhu] = {emit_load, .code = X86_MOVZX_HALF, .size = 4},
    [OP_lwu] = {emit_load, .code = X86_LOAD, .size = 4},
    [OP_sb] = {emit_store, .code = X86_STORE_BYTE},
    [OP_sh] = {emit_store, .code = X86_STORE},
    [OP_sw] = {emit_store, .code = X86_STORE},
    [OP_sd] = {emit_store, .code = X86_STORE},
};
