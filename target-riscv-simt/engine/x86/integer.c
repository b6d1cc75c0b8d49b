/* Recipes for the instructions that compute an integer from integers. */
#include "target-riscv-simt/engine/x86/emitter.h"

static bool has_immediate(const Recipe *recipe)
{
    return recipe->form & WITH_IMMEDIATE;
}

/* x86 overwrites its first operand. So this copies rs1 to a register in which the result can be
 * computed, without losing rs2. */
static HostRegister begin_with_first(Emitter *e, const Op *op, const Recipe *recipe)
{
    bool loses_second = !has_immediate(recipe) && op->rd == op->rs2 && op->rs1 != op->rs2;
    HostRegister result = loses_second ? RAX : result_register(e, op);
    x86_move(e->as, operand_size(e, recipe), result, guest_register(e, op->rs1));
    return result;
}

static void apply_second(Emitter *e, const Op *op, const Recipe *recipe, AluOperation operation,
                         HostRegister reg)
{
    unsigned size = operand_size(e, recipe);
    if (has_immediate(recipe))
        x86_alu_constant(e->as, operation, size, in_register(reg), (int32_t)op->immediate);
    else
        x86_alu(e->as, operation, size, reg, guest_register(e, op->rs2));
}

static void emit_constant(Emitter *e, const Op *op, const Recipe *recipe G_GNUC_UNUSED)
{
    write_constant(e, op, (uint64_t)op->immediate);
}

static void emit_alu(Emitter *e, const Op *op, const Recipe *recipe)
{
    Op swapped = *op;
    if (!has_immediate(recipe) && op->rd == op->rs2 && recipe->code != ALU_SUB) {
        swapped.rs1 = op->rs2;
        swapped.rs2 = op->rs1;
    }
    HostRegister result = begin_with_first(e, &swapped, recipe);
    apply_second(e, &swapped, recipe, recipe->code, result);
    write_result(e, op, result, operand_size(e, recipe));
}

/* Also mv and sext.w, whose immediate is 0. */
static void emit_add_immediate(Emitter *e, const Op *op, const Recipe *recipe)
{
    HostRegister result = result_register(e, op), value = source_register(e, op->rs1, result);
    if (op->immediate) {
        x86(e->as, X86_LEA, operand_size(e, recipe), result,
            in_memory(value, (int32_t)op->immediate));
        value = result;
    }
    write_result(e, op, value, operand_size(e, recipe));
}

/* `code` is the shift. A size of 4 asks for the low word of rs1, as in add.uw. */
static void emit_shift_and_add(Emitter *e, const Op *op, const Recipe *recipe)
{
    HostRegister result = result_register(e, op), index = RAX;
    if (recipe->size)
        x86(e->as, X86_LOAD, 4, RAX, guest_register(e, op->rs1));
    else
        index = source_register(e, op->rs1, RAX);
    x86(e->as, X86_LEA, e->word, result,
        indexed(source_register(e, op->rs2, RCX), index, recipe->code, 0));
    write_result(e, op, result, e->word);
}

static void emit_set_if(Emitter *e, const Op *op, const Recipe *recipe)
{
    HostRegister first = source_register(e, op->rs1, RCX);
    x86_alu(e->as, ALU_XOR, 4, RAX, in_register(RAX));
    apply_second(e, op, recipe, ALU_CMP, first);
    x86(e->as, X86_SET + recipe->code, 4, 0, in_register(RAX));
    write_result(e, op, RAX, e->word);
}

/* Both instruction sets take the count modulo the operand's width. */
static void emit_shift(Emitter *e, const Op *op, const Recipe *recipe)
{
    static const unsigned with_any_count[] = {[SHIFT_SHL] = VEX(PREFIX_66, MAP_0F38, 0xf7),
                                              [SHIFT_SHR] = VEX(PREFIX_F2, MAP_0F38, 0xf7),
                                              [SHIFT_SAR] = VEX(PREFIX_F3, MAP_0F38, 0xf7)};
    unsigned size = operand_size(e, recipe);
    HostRegister result = result_register(e, op);
    if (has_immediate(recipe)) {
        x86_shift(e->as, recipe->code, size, begin_with_first(e, op, recipe), op->immediate);
    } else if (with_any_count[recipe->code]) {
        x86_vex(e->as, with_any_count[recipe->code], size, result, source_register(e, op->rs2, RCX),
                guest_register(e, op->rs1));
    } else {
        x86_move(e->as, size, RCX, guest_register(e, op->rs2));
        x86_move(e->as, size, result, guest_register(e, op->rs1));
        x86(e->as, X86_SHIFT_BY_CL_GROUP, size, recipe->code, in_register(result));
    }
    bool clears_sign = has_immediate(recipe) && recipe->code == SHIFT_SHR && op->immediate;
    write_result(e, op, result, clears_sign ? e->word : size);
}

static void emit_shift_low_word(Emitter *e, const Op *op, const Recipe *recipe G_GNUC_UNUSED)
{
    HostRegister result = result_register(e, op);
    x86(e->as, X86_LOAD, 4, result, guest_register(e, op->rs1));
    x86_shift(e->as, SHIFT_SHL, 8, result, op->immediate);
    write_result(e, op, result, 8);
}

static void emit_multiply(Emitter *e, const Op *op, const Recipe *recipe)
{
    HostRegister result = begin_with_first(e, op, recipe);
    x86(e->as, X86_IMUL, operand_size(e, recipe), result, guest_register(e, op->rs2));
    write_result(e, op, result, operand_size(e, recipe));
}

static void emit_multiply_high(Emitter *e, const Op *op, const Recipe *recipe)
{
    x86_move(e->as, e->word, RAX, guest_register(e, op->rs1));
    x86(e->as, X86_UNARY_GROUP, e->word, recipe->code, guest_register(e, op->rs2));
    write_result(e, op, RDX, e->word);
}

/* `code` is the register in which the host leaves the wanted result. It would trap on a divisor of
 * 0, and perhaps on a signed one of -1. */
static void emit_divide(Emitter *e, const Op *op, const Recipe *recipe)
{
    unsigned size = operand_size(e, recipe);
    bool is_signed = recipe->form & IS_SIGNED;
    HostRegister divisor = source_register(e, op->rs2, RCX);
    x86(e->as, X86_LEA, size, RAX, in_memory(divisor, is_signed));
    x86_alu_constant(e->as, ALU_CMP, size, in_register(RAX), is_signed);
    give_up_if(e, IF_BELOW_OR_EQUAL);
    x86_move(e->as, size, RAX, guest_register(e, op->rs1));
    if (is_signed) {
        x86_move(e->as, size, RDX, in_register(RAX));
        x86_shift(e->as, SHIFT_SAR, size, RDX, 8 * size - 1);
    } else {
        x86_move_constant(e->as, RDX, 0);
    }
    x86(e->as, X86_UNARY_GROUP, size, is_signed ? UNARY_IDIV : UNARY_DIV, in_register(divisor));
    write_result(e, op, recipe->code, size);
}

/* `code` is the condition on which rs2 replaces rs1. */
static void emit_select(Emitter *e, const Op *op, const Recipe *recipe)
{
    HostRegister result = begin_with_first(e, op, recipe);
    x86_alu(e->as, ALU_CMP, e->word, result, guest_register(e, op->rs2));
    x86(e->as, X86_CMOV + recipe->code, e->word, result, guest_register(e, op->rs2));
    write_result(e, op, result, e->word);
}

static void emit_conditional_zero(Emitter *e, const Op *op, const Recipe *recipe)
{
    HostRegister result = begin_with_first(e, op, recipe);
    x86_alu_constant(e->as, ALU_CMP, e->word, guest_register(e, op->rs2), 0);
    x86(e->as, X86_CMOV + recipe->code, e->word, result, guest_register(e, REG_ZERO));
    write_result(e, op, result, e->word);
}

static void emit_with_inverted(Emitter *e, const Op *op, const Recipe *recipe)
{
    x86_move(e->as, e->word, RAX, guest_register(e, op->rs2));
    x86(e->as, X86_UNARY_GROUP, e->word, UNARY_NOT, in_register(RAX));
    x86_alu(e->as, recipe->code, e->word, RAX, guest_register(e, op->rs1));
    write_result(e, op, RAX, e->word);
}

/* With a size of 4, none of these has a negative result. */
static void emit_unary(Emitter *e, const Op *op, const Recipe *recipe)
{
    HostRegister result = result_register(e, op);
    x86(e->as, recipe->code, operand_size(e, recipe), result, guest_register(e, op->rs1));
    write_result(e, op, result, e->word);
}

#define IMMEDIATE .form = WITH_IMMEDIATE
#define WORD .size = 4
#define SIGNED_WORD WORD, .form = IS_SIGNED

const Recipe integer_recipes[OPERATION_COUNT] = {
    [OP_lui] = {.emit = emit_constant},
    [OP_auipc] = {.emit = emit_constant},
    [OP_addi] = {emit_add_immediate, IMMEDIATE},
    [OP_addiw] = {emit_add_immediate, IMMEDIATE, WORD},
    [OP_add] = {emit_alu, .code = ALU_ADD},
    [OP_addw] = {emit_alu, ALU_ADD, WORD},
    [OP_sub] = {emit_alu, .code = ALU_SUB},
    [OP_subw] = {emit_alu, ALU_SUB, WORD},
    [OP_and] = {emit_alu, .code = ALU_AND},
    [OP_andi] = {emit_alu, ALU_AND, IMMEDIATE},
    [OP_or] = {emit_alu, .code = ALU_OR},
    [OP_ori] = {emit_alu, ALU_OR, IMMEDIATE},
    [OP_xor] = {emit_alu, .code = ALU_XOR},
    [OP_xori] = {emit_alu, ALU_XOR, IMMEDIATE},
    [OP_slt] = {emit_set_if, .code = IF_LESS},
    [OP_slti] = {emit_set_if, IF_LESS, IMMEDIATE},
    [OP_sltu] = {emit_set_if, .code = IF_BELOW},
    [OP_sltiu] = {emit_set_if, IF_BELOW, IMMEDIATE},

    [OP_sll] = {emit_shift, .code = SHIFT_SHL},
    [OP_slli] = {emit_shift, SHIFT_SHL, IMMEDIATE},
    [OP_sllw] = {emit_shift, SHIFT_SHL, WORD},
    [OP_slliw] = {emit_shift, SHIFT_SHL, WORD, IMMEDIATE},
    [OP_srl] = {emit_shift, .code = SHIFT_SHR},
    [OP_srli] = {emit_shift, SHIFT_SHR, IMMEDIATE},
    [OP_srlw] = {emit_shift, SHIFT_SHR, WORD},
    [OP_srliw] = {emit_shift, SHIFT_SHR, WORD, IMMEDIATE},
    [OP_sra] = {emit_shift, .code = SHIFT_SAR},
    [OP_srai] = {emit_shift, SHIFT_SAR, IMMEDIATE},
    [OP_sraw] = {emit_shift, SHIFT_SAR, WORD},
    [OP_sraiw] = {emit_shift, SHIFT_SAR, WORD, IMMEDIATE},

    [OP_mul] = {.emit = emit_multiply},
    [OP_mulw] = {emit_multiply, WORD},
    [OP_mulh] = {emit_multiply_high, .code = UNARY_IMUL},
    [OP_mulhu] = {emit_multiply_high, .code = UNARY_MUL},
    [OP_div] = {emit_divide, RAX, .form = IS_SIGNED},
    [OP_divw] = {emit_divide, RAX, SIGNED_WORD},
    [OP_divu] = {emit_divide, .code = RAX},
    [OP_divuw] = {emit_divide, RAX, WORD},
    [OP_rem] = {emit_divide, RDX, .form = IS_SIGNED},
    [OP_remw] = {emit_divide, RDX, SIGNED_WORD},
    [OP_remu] = {emit_divide, .code = RDX},
    [OP_remuw] = {emit_divide, RDX, WORD},

    [OP_sh1add] = {emit_shift_and_add, .code = 1},
    [OP_sh2add] = {emit_shift_and_add, .code = 2},
    [OP_sh3add] = {emit_shift_and_add, .code = 3},
    [OP_add_uw] = {emit_shift_and_add, 0, WORD},
    [OP_sh1add_uw] = {emit_shift_and_add, 1, WORD},
    [OP_sh2add_uw] = {emit_shift_and_add, 2, WORD},
    [OP_sh3add_uw] = {emit_shift_and_add, 3, WORD},
    [OP_slli_uw] = {emit_shift_low_word, IMMEDIATE},

    [OP_andn] = {emit_with_inverted, .code = ALU_AND},
    [OP_orn] = {emit_with_inverted, .code = ALU_OR},
    [OP_xnor] = {emit_with_inverted, .code = ALU_XOR},
    [OP_min] = {emit_select, .code = IF_GREATER},
    [OP_minu] = {emit_select, .code = IF_ABOVE},
    [OP_max] = {emit_select, .code = IF_LESS},
    [OP_maxu] = {emit_select, .code = IF_BELOW},
    [OP_rol] = {emit_shift, .code = SHIFT_ROL},
    [OP_rolw] = {emit_shift, SHIFT_ROL, WORD},
    [OP_ror] = {emit_shift, .code = SHIFT_ROR},
    [OP_rori] = {emit_shift, SHIFT_ROR, IMMEDIATE},
    [OP_rorw] = {emit_shift, SHIFT_ROR, WORD},
    [OP_roriw] = {emit_shift, SHIFT_ROR, WORD, IMMEDIATE},
    [OP_clz] = {emit_unary, .code = X86_LZCNT},
    [OP_clzw] = {emit_unary, X86_LZCNT, WORD},
    [OP_ctz] = {emit_unary, .code = X86_TZCNT},
    [OP_ctzw] = {emit_unary, X86_TZCNT, WORD},
    [OP_cpop] = {emit_unary, .code = X86_POPCNT},
    [OP_cpopw] = {emit_unary, X86_POPCNT, WORD},
    [OP_sext_b] = {emit_unary, .code = X86_MOVSX_BYTE},
    [OP_sext_h] = {emit_unary, .code = X86_MOVSX_HALF},
    [OP_zext_h__32] = {emit_unary, X86_MOVZX_HALF, WORD},
    [OP_zext_h__64] = {emit_unary, X86_MOVZX_HALF, WORD},

    [OP_czero_eqz] = {emit_conditional_zero, .code = IF_EQUAL},
    [OP_czero_nez] = {emit_conditional_zero, .code = IF_NOT_EQUAL},
};
