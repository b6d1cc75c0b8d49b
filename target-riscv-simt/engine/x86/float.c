/* Recipes for the float instructions.
 *
 * For results that are not NaNs, the host's unit gives RISC-V's values and raises its flags, which
 * gather in MXCSR until the code is left. A NaN result is left to the interpreter, which raises any
 * flag that the host has raised by then, too.
 *
 * A register holds all its 64 bits, so a single is NaN-boxed. The host's operations on singles take
 * the upper bits from their first operand, and so keep the box. */
#include "target-riscv-simt/engine/x86/emitter.h"

/* Opcodes in MAP_0F, whose prefix gives the format: see scalar(). */
enum {
    SCALAR_LOAD = 0x10,
    SCALAR_STORE = 0x11,
    SCALAR_FROM_INTEGER = 0x2a,
    SCALAR_TRUNCATE = 0x2c,
    SCALAR_TO_INTEGER = 0x2d,
    SCALAR_SQRT = 0x51,
    SCALAR_ADD = 0x58,
    SCALAR_MUL = 0x59,
    SCALAR_CONVERT = 0x5a,
    SCALAR_SUB = 0x5c,
    SCALAR_MIN = 0x5d,
    SCALAR_DIV = 0x5e,
    SCALAR_MAX = 0x5f,
    SCALAR_COMPARE = 0xc2,
};

enum {
    VMOVAPS = VEX(PREFIX_NONE, MAP_0F, 0x28),
    VANDPS = VEX(PREFIX_NONE, MAP_0F, 0x54),
    VANDNPS = VEX(PREFIX_NONE, MAP_0F, 0x55),
    VORPS = VEX(PREFIX_NONE, MAP_0F, 0x56),
    VPTEST = VEX(PREFIX_66, MAP_0F38, 0x17),
    VPINSRD = VEX(PREFIX_66, MAP_0F3A, 0x22),
    VPEXTRD = VEX(PREFIX_66, MAP_0F3A, 0x16),
    VXORPS = VEX(PREFIX_NONE, MAP_0F, 0x57),
    VMOV_FROM_INTEGER = VEX(PREFIX_66, MAP_0F, 0x6e),
    VMOV_TO_INTEGER = VEX(PREFIX_66, MAP_0F, 0x7e),
    /* These add a product to their destination. */
    VFMADD = VEX(PREFIX_66, MAP_0F38, 0xb9),
    VFMSUB = VEX(PREFIX_66, MAP_0F38, 0xbb),
    VFNMADD = VEX(PREFIX_66, MAP_0F38, 0xbd),
    VFNMSUB = VEX(PREFIX_66, MAP_0F38, 0xbf),
};

/* The first is quiet and the others signal, as in RISC-V. */
enum { COMPARE_EQUAL, COMPARE_LESS, COMPARE_LESS_OR_EQUAL };
enum { COMPARE_QUIETLY = 0x10 }; /* is added to those others */

enum { SIGN_COPY, SIGN_NEGATE, SIGN_XOR };

typedef enum { SINGLE = 4, DOUBLE = 8 } Format;

static void scalar(Emitter *e, unsigned opcode, Format format, unsigned reg, unsigned second,
                   Operand operand)
{
    unsigned prefix = format == DOUBLE ? PREFIX_F2 : PREFIX_F3;
    x86_vex(e->as, VEX(prefix, MAP_0F, opcode), 4, reg, second, operand);
}

/* Sets the parity flag if either is a NaN, and the zero flag then or if they are equal. */
static void compare_quietly(Emitter *e, Format format, unsigned reg, Operand operand)
{
    unsigned prefix = format == DOUBLE ? PREFIX_66 : PREFIX_NONE;
    x86_vex(e->as, VEX(prefix, MAP_0F, 0x2e), 4, reg, 0, operand);
}

/* ---- Registers ---- */

static Operand nan_box(const Emitter *e)
{
    return at_address(e->runtime->data->nan_box);
}

static Operand home_of(Emitter *e, unsigned reg)
{
    e->runtime->uses_floats = true;
    return e->runtime->float_homes[reg];
}

/* Where a register's value is. Gives up at a single that is not boxed, and so reads as a NaN. */
static Operand float_source(Emitter *e, unsigned reg, Format format)
{
    Operand home = home_of(e, reg);
    if (format == DOUBLE || e->is_single[reg])
        return home;
    if (home.kind == IN_REGISTER) {
        x86_vex(e->as, VPTEST, 4, home.base, 0, nan_box(e));
        give_up_if(e, IF_ABOVE_OR_EQUAL);
    } else {
        x86_alu_constant(e->as, ALU_CMP, 4, in_memory(home.base, home.offset + 4), -1);
        give_up_if(e, IF_NOT_EQUAL);
    }
    e->is_single[reg] = true;
    return home;
}

/* The same as a vector register, which is `scratch` unless it has one. */
static unsigned float_in_xmm(Emitter *e, unsigned reg, Format format, unsigned scratch)
{
    Operand source = float_source(e, reg, format);
    if (source.kind == IN_REGISTER)
        return source.base;
    scalar(e, SCALAR_LOAD, DOUBLE, scratch, 0, source);
    return scratch;
}

/* Where to put a value for rd that needs no more checks. */
static unsigned result_xmm(Emitter *e, const Op *op)
{
    return home_of(e, op->rd).kind == IN_REGISTER ? home_of(e, op->rd).base : 0;
}

/* A single must be boxed already. */
static void write_float(Emitter *e, unsigned reg, unsigned xmm, Format format)
{
    Operand home = home_of(e, reg);
    if (home.kind != IN_REGISTER)
        scalar(e, SCALAR_STORE, DOUBLE, xmm, 0, home);
    else if (home.base != xmm)
        x86_vex(e->as, VMOVAPS, 4, home.base, 0, in_register(xmm));
    e->is_single[reg] = format == SINGLE;
}

static void box_and_write(Emitter *e, unsigned reg, unsigned xmm, Format format)
{
    if (format == SINGLE)
        x86_vex(e->as, VORPS, 4, xmm, xmm, nan_box(e));
    write_float(e, reg, xmm, format);
}

/* ---- Moves ---- */

static bool is_in_two_parts(const Emitter *e, const Op *op)
{
    return op->size > e->word && upper_word_offset(e, op) != 4;
}

static void move_upper_word(Emitter *e, const Op *op, unsigned opcode, unsigned xmm, Operand place)
{
    place.offset += upper_word_offset(e, op);
    x86_vex(e->as, opcode, 4, xmm, opcode == VPINSRD ? xmm : 0, place);
    x86_bytes(e->as, 1, 1);
}

static void emit_load(Emitter *e, const Op *op, const Recipe *recipe)
{
    Operand place = access_place(e, op);
    unsigned xmm = result_xmm(e, op);
    scalar(e, SCALAR_LOAD, is_in_two_parts(e, op) ? SINGLE : recipe->size, xmm, 0, place);
    if (is_in_two_parts(e, op))
        move_upper_word(e, op, VPINSRD, xmm, place);
    box_and_write(e, op->rd, xmm, recipe->size);
}

static void emit_store(Emitter *e, const Op *op, const Recipe *recipe)
{
    Operand place = access_place(e, op);
    unsigned xmm = float_in_xmm(e, op->rs2, DOUBLE, 0);
    scalar(e, SCALAR_STORE, is_in_two_parts(e, op) ? SINGLE : recipe->size, xmm, 0, place);
    if (is_in_two_parts(e, op))
        move_upper_word(e, op, VPEXTRD, xmm, place);
}

static void emit_move_to_integer(Emitter *e, const Op *op, const Recipe *recipe)
{
    x86_vex(e->as, VMOV_TO_INTEGER, recipe->size, float_in_xmm(e, op->rs1, DOUBLE, 0), 0,
            in_register(RAX));
    write_result(e, op, RAX, recipe->size);
}

static void emit_move_from_integer(Emitter *e, const Op *op, const Recipe *recipe)
{
    x86_vex(e->as, VMOV_FROM_INTEGER, recipe->size, result_xmm(e, op), 0,
            guest_register(e, op->rs1));
    box_and_write(e, op->rd, result_xmm(e, op), recipe->size);
}

static void emit_constant(Emitter *e, const Op *op, const Recipe *recipe)
{
    FloatFormat format = opcode_format_out(op->opcode);
    x86_move_constant(e->as, RAX,
                      float_box(format) | float_listed_constant(format, (unsigned)op->immediate));
    x86_vex(e->as, VMOV_FROM_INTEGER, 8, result_xmm(e, op), 0, in_register(RAX));
    write_float(e, op->rd, result_xmm(e, op), recipe->size);
}

/* The result is rs1 with its sign flipped, or not, by a mask that is made from both signs. */
static void emit_sign_injection(Emitter *e, const Op *op, const Recipe *recipe)
{
    Format format = recipe->size;
    unsigned first = float_in_xmm(e, op->rs1, format, 0);
    if (recipe->code == SIGN_COPY && op->rs1 == op->rs2) {
        write_float(e, op->rd, first, format);
        return;
    }
    unsigned second = float_in_xmm(e, op->rs2, format, 1);
    if (recipe->code != SIGN_XOR) {
        x86_vex(e->as, VXORPS, 4, 1, first, in_register(second));
        second = 1;
    }
    x86_vex(e->as, recipe->code == SIGN_NEGATE ? VANDNPS : VANDPS, 4, 1, second,
            at_address(e->runtime->data->sign_masks[format == DOUBLE]));
    x86_vex(e->as, VXORPS, 4, 0, first, in_register(1));
    write_float(e, op->rd, 0, format);
}

/* ---- Arithmetic ---- */

/* Compiled code cannot change frm, so one check serves the whole block. */
static void check_rounding(Emitter *e, const Op *op)
{
    if (op->rounding != ROUND_DYNAMIC || e->rounds_to_nearest)
        return;
    x86_alu_constant(e->as, ALU_CMP, 4, THREAD_MEMBER(frm), ROUND_NEAREST_EVEN);
    give_up_if(e, IF_NOT_EQUAL);
    e->rounds_to_nearest = true;
}

/* The result is in vector register 0. */
static void write_unless_nan(Emitter *e, const Op *op, Format format)
{
    compare_quietly(e, format, 0, in_register(0));
    give_up_if(e, IF_PARITY);
    write_float(e, op->rd, 0, format);
}

static void emit_binary(Emitter *e, const Op *op, const Recipe *recipe)
{
    check_rounding(e, op);
    unsigned first = float_in_xmm(e, op->rs1, recipe->size, 0);
    scalar(e, recipe->code, recipe->size, 0, first, float_source(e, op->rs2, recipe->size));
    write_unless_nan(e, op, recipe->size);
}

/* A square root, or a conversion to the other format. */
static void emit_unary(Emitter *e, const Op *op, const Recipe *recipe)
{
    check_rounding(e, op);
    unsigned source = float_in_xmm(e, op->rs1, recipe->size, 0);
    scalar(e, recipe->code, recipe->size, 0, source, in_register(source));
    Format format = opcode_has(op->opcode, DOUBLE_OUT) ? DOUBLE : SINGLE;
    if (format < recipe->size)
        x86_vex(e->as, VORPS, 4, 0, 0, nan_box(e));
    write_unless_nan(e, op, format);
}

static void emit_fused(Emitter *e, const Op *op, const Recipe *recipe)
{
    check_rounding(e, op);
    unsigned addend = float_in_xmm(e, op->rs3, recipe->size, 0);
    if (addend)
        x86_vex(e->as, VMOVAPS, 4, 0, 0, in_register(addend));
    unsigned first = float_in_xmm(e, op->rs1, recipe->size, 1);
    x86_vex(e->as, recipe->code, recipe->size, 0, first, float_source(e, op->rs2, recipe->size));
    write_unless_nan(e, op, recipe->size);
}

/* The host differs from RISC-V on NaNs, and on zeros of both signs, which compare as equal. */
static void emit_extreme(Emitter *e, const Op *op, const Recipe *recipe)
{
    unsigned first = float_in_xmm(e, op->rs1, recipe->size, 0);
    Operand second = float_source(e, op->rs2, recipe->size);
    compare_quietly(e, recipe->size, first, second);
    give_up_if(e, IF_EQUAL);
    scalar(e, recipe->code, recipe->size, 0, first, second);
    write_float(e, op->rd, 0, recipe->size);
}

static void emit_compare(Emitter *e, const Op *op, const Recipe *recipe)
{
    HostRegister result = result_register(e, op);
    unsigned first = float_in_xmm(e, op->rs1, recipe->size, 0);
    scalar(e, SCALAR_COMPARE, recipe->size, 0, first, float_source(e, op->rs2, recipe->size));
    x86_bytes(e->as, recipe->code, 1);
    x86_vex(e->as, VMOV_TO_INTEGER, 4, 0, 0, in_register(result));
    x86_alu_constant(e->as, ALU_AND, 4, in_register(result), 1);
    write_result(e, op, result, e->word);
}

/* ---- Conversions. A recipe's `code` is the size of the integer. ---- */

static void convert_with_integer(Emitter *e, unsigned opcode, Format format, unsigned reg,
                                 Operand operand)
{
    unsigned prefix = format == DOUBLE ? PREFIX_F2 : PREFIX_F3;
    x86_vex(e->as, VEX(prefix, MAP_0F, opcode), 8, reg, 0, operand);
}

/* The host converts signed 64-bit integers, so every integer is first made into one. */
static void emit_from_integer(Emitter *e, const Op *op, const Recipe *recipe)
{
    bool is_signed = recipe->form & IS_SIGNED, extends = is_signed && recipe->code == 4;
    check_rounding(e, op);
    x86(e->as, extends ? X86_MOVSXD : X86_LOAD, extends ? 8 : recipe->code, RAX,
        guest_register(e, op->rs1));
    if (!is_signed && recipe->code == 8) {
        x86(e->as, X86_TEST, 8, RAX, in_register(RAX));
        give_up_if(e, IF_SIGN);
    }
    x86_vex(e->as, VXORPS, 4, 0, 0, in_register(0)); /* so as not to wait for its last value */
    convert_with_integer(e, SCALAR_FROM_INTEGER, recipe->size, 0, in_register(RAX));
    box_and_write(e, op->rd, 0, recipe->size);
}

/* The bits of a positive float below which all fit the integer, however they are rounded. */
static uint64_t conversion_limit(const Recipe *recipe)
{
    double limit = recipe->code == 8 ? 0x1p63 : recipe->form & IS_SIGNED ? INT32_MAX : UINT32_MAX;
    union {
        float single;
        double wide;
        uint64_t bits;
    } value = {.bits = 0};
    if (recipe->size == DOUBLE)
        value.wide = limit;
    else
        value.single = (float)limit;
    return value.bits;
}

/* Compares bits, which raises no flag. NaNs compare as large. So do negative numbers, unless their
 * sign is dropped. */
static void check_conversion_range(Emitter *e, const Recipe *recipe, unsigned source)
{
    x86_vex(e->as, VMOV_TO_INTEGER, recipe->size, source, 0, in_register(RAX));
    if (recipe->form & IS_SIGNED) {
        x86_shift(e->as, SHIFT_SHL, recipe->size, RAX, 1);
        x86_shift(e->as, SHIFT_SHR, recipe->size, RAX, 1);
    }
    x86_move_constant(e->as, RCX, conversion_limit(recipe));
    x86_alu(e->as, ALU_CMP, 8, RAX, in_register(RCX));
    give_up_if(e, IF_ABOVE_OR_EQUAL);
}

/* Leaves the result in vector register 0. */
static void round_to_whole(Emitter *e, Format format, unsigned source, unsigned control)
{
    x86_vex(e->as, VEX(PREFIX_66, MAP_0F3A, format == DOUBLE ? 0x0b : 0x0a), 4, 0, source,
            in_register(source));
    x86_bytes(e->as, control, 1);
}

static void emit_round(Emitter *e, const Op *op, const Recipe *recipe)
{
    check_rounding(e, op);
    round_to_whole(e, recipe->size, float_in_xmm(e, op->rs1, recipe->size, 0),
                   host_rounding(op->rounding) | recipe->code);
    write_unless_nan(e, op, recipe->size);
}

static void emit_to_integer(Emitter *e, const Op *op, const Recipe *recipe)
{
    Format format = recipe->size;
    check_rounding(e, op);
    unsigned source = float_in_xmm(e, op->rs1, format, 0);
    check_conversion_range(e, recipe, source);
    if (op->rounding == ROUND_DOWN || op->rounding == ROUND_UP) {
        round_to_whole(e, format, source, host_rounding(op->rounding));
        source = 0;
    }
    convert_with_integer(e, op->rounding == ROUND_TO_ZERO ? SCALAR_TRUNCATE : SCALAR_TO_INTEGER,
                         format, RAX, in_register(source));
    write_result(e, op, RAX, recipe->code);
}

/* The same recipe for a single and for a double. */
#define BOTH(single, wide, emitter, what, how)                                                     \
    [OP_##single] = {emitter, what, SINGLE, how}, [OP_##wide] = {emitter, what, DOUBLE, how}
#define FORMATS(name, ...) BOTH(name##_s, name##_d, __VA_ARGS__)

const Recipe float_recipes[OPERATION_COUNT] = {
    BOTH(flw, fld, emit_load, 0, 0),
    BOTH(fsw, fsd, emit_store, 0, 0),
    BOTH(fmv_x_w, fmv_x_d, emit_move_to_integer, 0, 0),
    BOTH(fmv_w_x, fmv_d_x, emit_move_from_integer, 0, 0),
    FORMATS(fsgnj, emit_sign_injection, SIGN_COPY, 0),
    FORMATS(fsgnjn, emit_sign_injection, SIGN_NEGATE, 0),
    FORMATS(fsgnjx, emit_sign_injection, SIGN_XOR, 0),

    FORMATS(fadd, emit_binary, SCALAR_ADD, ROUNDS),
    FORMATS(fsub, emit_binary, SCALAR_SUB, ROUNDS),
    FORMATS(fmul, emit_binary, SCALAR_MUL, ROUNDS),
    FORMATS(fdiv, emit_binary, SCALAR_DIV, ROUNDS),
    FORMATS(fsqrt, emit_unary, SCALAR_SQRT, ROUNDS),
    /* RISC-V negates the whole sum, and x86 only the product. */
    FORMATS(fmadd, emit_fused, VFMADD, ROUNDS),
    FORMATS(fmsub, emit_fused, VFMSUB, ROUNDS),
    FORMATS(fnmsub, emit_fused, VFNMADD, ROUNDS),
    FORMATS(fnmadd, emit_fused, VFNMSUB, ROUNDS),
    FORMATS(fmin, emit_extreme, SCALAR_MIN, 0),
    FORMATS(fmax, emit_extreme, SCALAR_MAX, 0),
    FORMATS(feq, emit_compare, COMPARE_EQUAL, 0),
    FORMATS(flt, emit_compare, COMPARE_LESS, 0),
    FORMATS(fle, emit_compare, COMPARE_LESS_OR_EQUAL, 0),

    FORMATS(fli, emit_constant, 0, 0),
    FORMATS(fminm, emit_extreme, SCALAR_MIN, 0),
    FORMATS(fmaxm, emit_extreme, SCALAR_MAX, 0),
    FORMATS(fltq, emit_compare, COMPARE_LESS | COMPARE_QUIETLY, 0),
    FORMATS(fleq, emit_compare, COMPARE_LESS_OR_EQUAL | COMPARE_QUIETLY, 0),
    FORMATS(fround, emit_round, HOST_NEVER_INEXACT, ROUNDS_ANY_WAY),
    FORMATS(froundnx, emit_round, 0, ROUNDS_ANY_WAY),

    BOTH(fcvt_d_s, fcvt_s_d, emit_unary, SCALAR_CONVERT, ROUNDS),
    BOTH(fcvt_s_w, fcvt_d_w, emit_from_integer, 4, ROUNDS | IS_SIGNED),
    BOTH(fcvt_s_wu, fcvt_d_wu, emit_from_integer, 4, ROUNDS),
    BOTH(fcvt_s_l, fcvt_d_l, emit_from_integer, 8, ROUNDS | IS_SIGNED),
    BOTH(fcvt_s_lu, fcvt_d_lu, emit_from_integer, 8, ROUNDS),
    FORMATS(fcvt_w, emit_to_integer, 4, ROUNDS_ANY_WAY | IS_SIGNED),
    FORMATS(fcvt_wu, emit_to_integer, 4, ROUNDS_ANY_WAY),
    FORMATS(fcvt_l, emit_to_integer, 8, ROUNDS_ANY_WAY | IS_SIGNED),
    FORMATS(fcvt_lu, emit_to_integer, 8, ROUNDS_ANY_WAY),
};
