/* Recipes for the float instructions. flush.c emits the checks that they ask for.
 *
 * The host has one inexact flag for all lanes. So each operation also finds the lanes in which it
 * was inexact, by working backwards from its result. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

enum { SIGN_COPY, SIGN_NEGATE, SIGN_XOR };

typedef struct FloatRecipe FloatRecipe;

struct FloatRecipe {
    void (*compile)(Builder *b, const Op *op, const FloatRecipe *recipe);
    unsigned code; /* what it means depends on `compile` */
    unsigned unit; /* of the float operands, or else of the result */
    unsigned form; /* as in a Recipe */
};

/* ---- Operands and results ---- */

static Vector apply(Builder *b, unsigned opcode, Vector x, Vector y)
{
    return vector_binary(b, for_format(opcode, x.unit), x, y);
}

static Vector fuse(Builder *b, unsigned opcode, Vector x, Vector y, Vector addend)
{
    return vector_fused(b, for_format(opcode, x.unit), x, y, addend);
}

static Vector compare(Builder *b, unsigned predicate, Vector x, Vector y)
{
    return vector_with_immediate(b, for_format(VCMPPS, x.unit), x, y, predicate);
}

static Vector float_constant(Builder *b, double value, unsigned unit)
{
    int64_t bits = 0;
    memcpy(&bits, unit == 4 ? (void *)&(float){(float)value} : &value, unit);
    return vector_constant(b, bits, unit);
}

static Vector negate(Builder *b, Vector x)
{
    return vector_binary(b, VPXOR, x, float_constant(b, -0.0, x.unit));
}

static void add_lanes(Builder *b, Vector sets[2], Vector lanes)
{
    Vector *set = &sets[lanes.unit == 8];
    *set = set->unit ? vector_binary(b, VPOR, *set, lanes) : lanes;
}

static void inexact_unless_equal(Builder *b, Vector x, Vector y)
{
    add_lanes(b, b->floats.inexact, compare(b, COMPARE_UNEQUAL, x, y));
}

/* Lanes that are off compute with zeros, which raise no flag. */
static Vector operand(Builder *b, unsigned number, unsigned unit)
{
    Vector x = read_vector(b, FIRST_FLOAT + number, unit);
    b->floats.may_raise = true;
    if (b->lanes != FOR_SOME || b->floats.is_zero_when_off[x.parts[0]])
        return x;
    return vector_binary(b, VPAND, vector_active(b, unit), x);
}

/* For an operation whose result is a NaN whenever this operand is. */
static Vector passing_operand(Builder *b, unsigned number, unsigned unit)
{
    FloatChecks *floats = &b->floats;
    NodeId id =
        b->pending[FIRST_FLOAT + number].unit ? b->pending[FIRST_FLOAT + number].parts[0] : 0;
    for (unsigned i = floats->end_count; i-- > 0;) {
        if (floats->ends[i].parts[0] == id)
            floats->ends[i] = floats->ends[--floats->end_count];
    }
    return operand(b, number, unit);
}

static void write_rounded(Builder *b, const Op *op, Vector result)
{
    b->floats.ends[b->floats.end_count++] = result;
    b->floats.is_zero_when_off[result.parts[0]] = true;
    write_float_vector(b, op->rd, result);
}

/* ---- Bits ---- */

Vector read_float_bits(Builder *b, unsigned number, unsigned size)
{
    Vector own = read_vector(b, FIRST_FLOAT + number, value_of(b, FIRST_FLOAT + number)->format);
    if (own.unit >= size)
        return vector_resize(b, own, size);
    return vector_binary(b, VPOR, vector_widen(b, VPMOVZXDQ, own),
                         vector_constant(b, (int64_t)NAN_BOX, 8));
}

void write_float_bits(Builder *b, unsigned number, Vector bits)
{
    /* The upper word's comparison gives the doubleword's sign bit. */
    if (bits.unit == 8)
        add_lanes(b, b->floats.wrong, vector_binary(b, VPCMPEQD, bits, vector_constant(b, -1, 8)));
    write_float_vector(b, number, bits);
}

static void move_to_integer(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    write_vector(b, op->rd, read_float_bits(b, op->rs1, recipe->unit));
}

static void move_from_integer(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Affine value = value_of(b, op->rs1)->scalar;
    bool may_be_boxed = recipe->unit == 8 && op->rs1 != REG_ZERO;
    if (is_uniform(b, op->rs1) && !may_be_boxed)
        write_float_scalar(b, op->rd, value, recipe->unit);
    else
        write_float_bits(b, op->rd, read_vector(b, op->rs1, recipe->unit));
}

static void load_constant(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    uint64_t bits = float_listed_constant(opcode_format_out(op->opcode), (unsigned)op->immediate);
    write_float_vector(b, op->rd, vector_constant(b, (int64_t)bits, recipe->unit));
}

static void inject_sign(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    bool is_move = recipe->code == SIGN_COPY && op->rs1 == op->rs2;
    if (is_move && is_scalar(b, FIRST_FLOAT + op->rs1)) {
        write_float_scalar(b, op->rd, value_of(b, FIRST_FLOAT + op->rs1)->scalar, recipe->unit);
        return;
    }
    Vector x = read_vector(b, FIRST_FLOAT + op->rs1, recipe->unit);
    if (is_move) {
        write_float_vector(b, op->rd, x);
        return;
    }
    Vector flips = read_vector(b, FIRST_FLOAT + op->rs2, recipe->unit);
    if (recipe->code != SIGN_XOR)
        flips = vector_binary(b, VPXOR, flips, x);
    flips = vector_binary(b, recipe->code == SIGN_NEGATE ? VPANDN : VPAND, flips,
                          float_constant(b, -0.0, recipe->unit));
    write_float_bits(b, op->rd, vector_binary(b, VPXOR, x, flips));
}

/* ---- Arithmetic ---- */

/* Subtracting the larger operand from a sum is exact. So the sum is exact if both differences give
 * the other operand back. */
static void add_or_subtract(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = passing_operand(b, op->rs1, recipe->unit);
    Vector y = passing_operand(b, op->rs2, recipe->unit), result = apply(b, recipe->code, x, y);
    bool adds = recipe->code == VADDPS;
    inexact_unless_equal(b, adds ? apply(b, VSUBPS, result, x) : apply(b, VSUBPS, x, result), y);
    inexact_unless_equal(b, apply(b, adds ? VSUBPS : VADDPS, result, y), x);
    write_rounded(b, op, result);
}

/* A difference that is too small to represent raises underflow, and so fails the run. */
static void inexact_unless_product(Builder *b, Vector x, Vector y, Vector product)
{
    inexact_unless_equal(b, fuse(b, VFMSUBPS, x, y, product), vector_constant(b, 0, x.unit));
}

static void multiply(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = passing_operand(b, op->rs1, recipe->unit);
    Vector y = passing_operand(b, op->rs2, recipe->unit), product = apply(b, VMULPS, x, y);
    inexact_unless_product(b, x, y, product);
    write_rounded(b, op, product);
}

static void divide(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = passing_operand(b, op->rs1, recipe->unit);
    Vector y = passing_operand(b, op->rs2, recipe->unit);
    if (b->lanes == FOR_SOME)
        y = vector_blend(b, float_constant(b, 1, y.unit), y, vector_active(b, y.unit));
    Vector quotient = apply(b, VDIVPS, x, y);
    inexact_unless_product(b, quotient, y, x);
    write_rounded(b, op, quotient);
}

static void square_root(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = passing_operand(b, op->rs1, recipe->unit);
    Vector root = vector_unary(b, for_format(VSQRTPS, x.unit), x);
    inexact_unless_product(b, root, root, x);
    write_rounded(b, op, root);
}

/* The result is exact if x * y equals it less the addend. Each side is a rounded number plus an
 * exact remainder, and both of those must agree. The second remainder is Knuth's two-sum. */
static void multiply_and_add(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = passing_operand(b, op->rs1, recipe->unit);
    Vector y = passing_operand(b, op->rs2, recipe->unit);
    Vector z = passing_operand(b, op->rs3, recipe->unit), result = fuse(b, recipe->code, x, y, z);
    write_rounded(b, op, result);
    if (!b->floats.may_be_exact)
        return;
    if (recipe->code == VFNMADDPS || recipe->code == VFNMSUBPS)
        x = negate(b, x);
    if (recipe->code == VFMADDPS || recipe->code == VFNMADDPS)
        z = negate(b, z);
    Vector product = apply(b, VMULPS, x, y), rest = apply(b, VADDPS, result, z);
    Vector z_part = apply(b, VSUBPS, rest, result);
    Vector result_error = apply(b, VSUBPS, result, apply(b, VSUBPS, rest, z_part));
    inexact_unless_equal(b, product, rest);
    inexact_unless_equal(b, fuse(b, VFMSUBPS, x, y, product),
                         apply(b, VADDPS, result_error, apply(b, VSUBPS, z, z_part)));
}

/* The host raises invalid for any NaN. Of two zeros it gives the second, so both orders are
 * combined. Nothing needs a result that is overwritten, so it is listed as an end. */
static void choose_extreme(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = operand(b, op->rs1, recipe->unit), y = operand(b, op->rs2, recipe->unit);
    write_rounded(b, op,
                  vector_binary(b, recipe->code == VMINPS ? VPOR : VPAND,
                                apply(b, recipe->code, x, y), apply(b, recipe->code, y, x)));
}

static void round_to_whole(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = passing_operand(b, op->rs1, recipe->unit);
    write_rounded(b, op,
                  vector_with_immediate(b, x.unit == 4 ? VROUNDPS : VROUNDPD, x, (Vector){0},
                                        host_rounding(op->rounding) | HOST_NEVER_INEXACT));
}

/* A NaN fails the run, even if the result is never used. */
static void compare_floats(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = read_vector(b, FIRST_FLOAT + op->rs1, recipe->unit);
    Vector y = read_vector(b, FIRST_FLOAT + op->rs2, recipe->unit);
    if (b->lanes == FOR_SOME) {
        x = vector_binary(b, VPAND, vector_active(b, x.unit), x);
        y = vector_binary(b, VPAND, vector_active(b, y.unit), y);
    }
    add_lanes(b, b->floats.wrong, compare(b, COMPARE_UNORDERED, x, y));
    write_vector(
        b, op->rd,
        vector_shift(b, VECTOR_SRL, vector_resize(b, compare(b, recipe->code, x, y), 4), 31));
}

/* ---- Conversions ---- */

static Vector to_single(Builder *b, Vector exact)
{
    Vector single = vector_narrow_with(b, VCVTPD2PS, exact);
    inexact_unless_equal(b, vector_widen(b, VCVTPS2PD, single), exact);
    return single;
}

static void convert(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = passing_operand(b, op->rs1, recipe->unit);
    write_rounded(b, op, x.unit == 8 ? to_single(b, x) : vector_widen(b, VCVTPS2PD, x));
}

/* `code` is the size of the integer. A doubleword must fit a signed word. */
static void from_integer(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    bool is_signed = recipe->form & IS_SIGNED;
    Vector word = read_vector(b, op->rs1, 4), exact = vector_widen(b, VCVTDQ2PD, word);
    if (recipe->code == 8) {
        Vector whole = read_vector(b, op->rs1, 8);
        add_lanes(b, b->floats.wrong,
                  vector_not(b, vector_equal(b, whole, vector_resize(b, word, 8))));
        if (!is_signed)
            add_lanes(b, b->floats.wrong, word);
    } else if (!is_signed) {
        Vector biased = vector_binary(b, VPXOR, word, vector_constant(b, INT32_MIN, 4));
        exact = apply(b, VADDPS, vector_widen(b, VCVTDQ2PD, biased), float_constant(b, 0x1p31, 8));
    }
    Vector result = recipe->unit == 8 ? exact : to_single(b, exact);
    write_float_vector(b, op->rd,
                       recipe->unit == 4 && is_signed ? vector_unary(b, VCVTDQ2PS, word) : result);
}

/* The result must fit a signed word. One that does not comes out as INT32_MIN. */
static void to_integer(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    Vector x = read_vector(b, FIRST_FLOAT + op->rs1, recipe->unit), whole = x;
    if (b->lanes == FOR_SOME)
        whole = x = vector_binary(b, VPAND, vector_active(b, x.unit), x);
    if (op->rounding != ROUND_TO_ZERO)
        whole = vector_with_immediate(b, x.unit == 4 ? VROUNDPS : VROUNDPD, x, (Vector){0},
                                      host_rounding(op->rounding));
    Vector word =
        x.unit == 4 ? vector_unary(b, VCVTTPS2DQ, whole) : vector_narrow_with(b, VCVTTPD2DQ, whole);
    add_lanes(b, b->floats.wrong,
              recipe->form & IS_SIGNED ? vector_equal(b, word, vector_constant(b, INT32_MIN, 4))
                                       : word);
    inexact_unless_equal(
        b, x.unit == 4 ? vector_unary(b, VCVTDQ2PS, word) : vector_widen(b, VCVTDQ2PD, word), x);
    write_vector(b, op->rd, word);
}

/* ---- The table ---- */

#define BOTH(single, wide, compiler, what, how)                                                    \
    [OP_##single] = {compiler, what, 4, how}, [OP_##wide] = {compiler, what, 8, how}
#define FORMATS(name, ...) BOTH(name##_s, name##_d, __VA_ARGS__)

static const FloatRecipe recipes[OPERATION_COUNT] = {
    BOTH(fmv_x_w, fmv_x_d, move_to_integer, 0, 0),
    BOTH(fmv_w_x, fmv_d_x, move_from_integer, 0, 0),
    FORMATS(fsgnj, inject_sign, SIGN_COPY, 0),
    FORMATS(fsgnjn, inject_sign, SIGN_NEGATE, 0),
    FORMATS(fsgnjx, inject_sign, SIGN_XOR, 0),

    FORMATS(fadd, add_or_subtract, VADDPS, ROUNDS),
    FORMATS(fsub, add_or_subtract, VSUBPS, ROUNDS),
    FORMATS(fmul, multiply, 0, ROUNDS),
    FORMATS(fdiv, divide, 0, ROUNDS),
    FORMATS(fsqrt, square_root, 0, ROUNDS),
    /* RISC-V negates the whole sum, and x86 only the product. */
    FORMATS(fmadd, multiply_and_add, VFMADDPS, ROUNDS),
    FORMATS(fmsub, multiply_and_add, VFMSUBPS, ROUNDS),
    FORMATS(fnmsub, multiply_and_add, VFNMADDPS, ROUNDS),
    FORMATS(fnmadd, multiply_and_add, VFNMSUBPS, ROUNDS),
    FORMATS(fmin, choose_extreme, VMINPS, 0),
    FORMATS(fmax, choose_extreme, VMAXPS, 0),
    FORMATS(feq, compare_floats, COMPARE_EQUAL, 0),
    FORMATS(flt, compare_floats, COMPARE_LESS, 0),
    FORMATS(fle, compare_floats, COMPARE_LESS_OR_EQUAL, 0),

    /* Only at a NaN do Zfa's extremes and comparisons differ from those above. */
    FORMATS(fminm, choose_extreme, VMINPS, 0),
    FORMATS(fmaxm, choose_extreme, VMAXPS, 0),
    FORMATS(fltq, compare_floats, COMPARE_LESS, 0),
    FORMATS(fleq, compare_floats, COMPARE_LESS_OR_EQUAL, 0),
    FORMATS(fli, load_constant, 0, 0),
    FORMATS(fround, round_to_whole, 0, ROUNDS_ANY_WAY),

    BOTH(fcvt_d_s, fcvt_s_d, convert, 0, ROUNDS),
    BOTH(fcvt_s_w, fcvt_d_w, from_integer, 4, ROUNDS | IS_SIGNED),
    BOTH(fcvt_s_wu, fcvt_d_wu, from_integer, 4, ROUNDS),
    BOTH(fcvt_s_l, fcvt_d_l, from_integer, 8, ROUNDS | IS_SIGNED),
    BOTH(fcvt_s_lu, fcvt_d_lu, from_integer, 8, ROUNDS),
    FORMATS(fcvt_w, to_integer, 0, ROUNDS_ANY_WAY | IS_SIGNED),
    FORMATS(fcvt_wu, to_integer, 0, ROUNDS_ANY_WAY),
    FORMATS(fcvt_l, to_integer, 0, ROUNDS_ANY_WAY | IS_SIGNED),
    FORMATS(fcvt_lu, to_integer, 0, ROUNDS_ANY_WAY),
};

static bool has_operands(Builder *b, const Op *op, const FloatRecipe *recipe)
{
    FOR_EACH_LANE (number, sources_of(op) >> FIRST_FLOAT) {
        unsigned format = find_format(b, number);
        if (format != recipe->unit && !(format && recipe->compile == move_to_integer))
            return false;
    }
    return true;
}

bool compile_float(Builder *b, const Op *op)
{
    const FloatRecipe *recipe = &recipes[op->opcode];
    bool rounds = recipe->form & (ROUNDS | ROUNDS_ANY_WAY);
    bool uses_frm = rounds && op->rounding == ROUND_DYNAMIC;
    if (!recipe->compile || b->doubts & DOUBT_FLOATS ||
        !suits_rounding(recipe->form, op->rounding) ||
        (uses_frm && b->cpu->schedule.active.lanes & ~b->cpu->nearest[ROUND_DYNAMIC]) ||
        !has_operands(b, op, recipe))
        return false;
    if (rounds && !b->floats.rounds)
        b->floats.may_be_exact = b->doubts & DOUBT_INEXACT ||
                                 b->cpu->schedule.active.lanes & ~b->cpu->flags[INEXACT_BIT];
    b->floats.rounds |= rounds;
    b->floats.uses_frm |= uses_frm;
    recipe->compile(b, op, recipe);
    return true;
}
