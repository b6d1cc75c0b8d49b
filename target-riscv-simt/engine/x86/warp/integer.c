/* Recipes for the instructions that compute an integer from integers. They work on scalars while
 * the result is uniform or affine, and otherwise on vectors: of words, wherever those are enough.
 */
#include "target-riscv-simt/engine/x86/warp/builder.h"

typedef enum {
    /* With a scalar for each operand, these give an affine result. */
    ADD, /* after rs1 has been shifted left by `shift` */
    SUBTRACT,
    MULTIPLY,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_RIGHT_SIGNED,
    ROTATE_LEFT,
    ROTATE_RIGHT,
    EXTEND, /* the low `shift` bits */
    /* From here on, two words give a word. */
    AND,
    OR,
    XOR,
    AND_NOT,
    OR_NOT,
    XOR_NOT,
    LESS,
    MINIMUM,
    MAXIMUM,
    ZERO_IF_ZERO,
    ZERO_UNLESS_ZERO,
} Operation;

enum { IS_KNOWN = 1, ON_WORDS = 2, ON_LOW_WORD = 4, UNSIGNED_ORDER = 8 };

typedef struct {
    uint8_t operation, form, shift;
} IntegerRecipe;

/* clang-format off */
#define ROW(name, operation, form, ...) [OP_##name] = {operation, IS_KNOWN | (form), __VA_ARGS__ + 0}
#define WITH_I(name, operation, form) ROW(name, operation, form), ROW(name##i, operation, (form))
#define WITH_I_AND_W(name, operation) WITH_I(name, operation, 0), ROW(name##w, operation, ON_WORDS), \
    ROW(name##iw, operation, ON_WORDS)

static const IntegerRecipe recipes[OPERATION_COUNT] = {
    WITH_I_AND_W(add, ADD),
    WITH_I_AND_W(sll, SHIFT_LEFT),
    WITH_I_AND_W(srl, SHIFT_RIGHT),
    WITH_I_AND_W(sra, SHIFT_RIGHT_SIGNED),
    WITH_I_AND_W(ror, ROTATE_RIGHT),
    ROW(rol, ROTATE_LEFT, 0),    ROW(rolw, ROTATE_LEFT, ON_WORDS),
    ROW(sub, SUBTRACT, 0),       ROW(subw, SUBTRACT, ON_WORDS),
    ROW(mul, MULTIPLY, 0),       ROW(mulw, MULTIPLY, ON_WORDS),
    ROW(sh1add, ADD, 0, 1),      ROW(sh1add_uw, ADD, ON_LOW_WORD, 1),
    ROW(sh2add, ADD, 0, 2),      ROW(sh2add_uw, ADD, ON_LOW_WORD, 2),
    ROW(sh3add, ADD, 0, 3),      ROW(sh3add_uw, ADD, ON_LOW_WORD, 3),
    ROW(add_uw, ADD, ON_LOW_WORD),
    ROW(slli_uw, SHIFT_LEFT, ON_LOW_WORD),
    WITH_I(and, AND, 0),         ROW(andn, AND_NOT, 0),
    WITH_I(or, OR, 0),           ROW(orn, OR_NOT, 0),
    WITH_I(xor, XOR, 0),         ROW(xnor, XOR_NOT, 0),
    WITH_I(slt, LESS, 0),
    ROW(sltu, LESS, UNSIGNED_ORDER),
    ROW(sltiu, LESS, UNSIGNED_ORDER),
    ROW(min, MINIMUM, 0),        ROW(minu, MINIMUM, UNSIGNED_ORDER),
    ROW(max, MAXIMUM, 0),        ROW(maxu, MAXIMUM, UNSIGNED_ORDER),
    ROW(czero_eqz, ZERO_IF_ZERO, 0),
    ROW(czero_nez, ZERO_UNLESS_ZERO, 0),
    ROW(sext_b, EXTEND, ON_WORDS, 8),
    ROW(sext_h, EXTEND, ON_WORDS, 16),
    ROW(zext_h__32, EXTEND, ON_WORDS | UNSIGNED_ORDER, 16),
    ROW(zext_h__64, EXTEND, ON_WORDS | UNSIGNED_ORDER, 16),
};
/* clang-format on */

static unsigned operand_bytes(const Builder *b, const IntegerRecipe *recipe)
{
    return recipe->form & ON_WORDS ? 4 : b->word;
}

static int64_t cut_to(uint64_t value, unsigned size)
{
    return size == 4 ? (int32_t)value : (int64_t)value;
}

static bool is_constant(Affine value)
{
    return value.slot == NO_SLOT && !value.stride;
}

/* ---- Scalars ---- */

bool guard_no_wrap(Builder *b, Affine value, unsigned size, bool is_signed)
{
    int64_t span;
    if (!value.stride)
        return true;
    if (b->doubts & DOUBT_RANGE ||
        __builtin_mul_overflow(cut_to(value.stride, size), b->groups * GROUP_LANES - 1, &span) ||
        span != cut_to(span, size) || span == INT64_MIN)
        return false;
    bool counts_down = span < 0 && !is_signed;
    load_scalar(b, RAX, value, size);
    load_scalar(b, RCX, constant(counts_down ? -span : span), size);
    x86_alu(b->as, counts_down ? ALU_SUB : ALU_ADD, size, RAX, in_register(RCX));
    retry_if(b, is_signed ? IF_OVERFLOW : IF_BELOW, DOUBT_RANGE);
    return true;
}

/* Finds the stride of the result, if it has one. */
static bool find_stride(Builder *b, const IntegerRecipe *recipe, Affine x, Affine y,
                        int64_t *stride)
{
    unsigned size = operand_bytes(b, recipe), count = y.offset & (8 * size - 1);
    if (recipe->form & ON_LOW_WORD && !guard_no_wrap(b, x, 4, false))
        return false;
    uint64_t first = cut_to(x.stride, recipe->form & ON_LOW_WORD ? 4 : size), result;
    if (recipe->operation == ADD)
        result = (first << recipe->shift) + y.stride;
    else if (recipe->operation == SUBTRACT)
        result = first - y.stride;
    else if (recipe->operation == MULTIPLY && (is_constant(x) || is_constant(y)))
        result = is_constant(y) ? first * y.offset : (uint64_t)y.stride * x.offset;
    else if (recipe->operation == SHIFT_LEFT && is_constant(y))
        result = first << count;
    else if ((recipe->operation == SHIFT_RIGHT || recipe->operation == SHIFT_RIGHT_SIGNED) &&
             is_constant(y) && first >> count << count == first &&
             guard_no_wrap(b, x, size, recipe->operation == SHIFT_RIGHT_SIGNED))
        result = (int64_t)first >> count;
    else
        return false;
    *stride = cut_to(result, size);
    return true;
}

static Affine compute_base(Builder *b, const Op *op, Affine x, Affine y)
{
    const IntegerRecipe *recipe = &recipes[op->opcode];
    bool is_sum = recipe->form & IS_KNOWN && recipe->operation == ADD && !recipe->shift;
    if (is_sum && x.slot == NO_SLOT && y.slot == NO_SLOT && recipe->form & ON_WORDS)
        return constant(cut_to((uint64_t)x.offset + y.offset, 4));
    if (is_sum && (x.slot == NO_SLOT || y.slot == NO_SLOT) &&
        !(recipe->form & (ON_WORDS | ON_LOW_WORD)))
        return x.slot == NO_SLOT ? add_constant(b, y, x.offset) : add_constant(b, x, y.offset);
    return apply_scalar_recipe(b, op, x, y);
}

static bool compile_on_scalars(Builder *b, const Op *op, Affine x, Affine y)
{
    const IntegerRecipe *recipe = &recipes[op->opcode];
    int64_t stride = 0;
    if (!integer_recipes[op->opcode].emit ||
        ((x.stride || y.stride) && !(recipe->form && find_stride(b, recipe, x, y, &stride))))
        return false;
    Affine result = compute_base(b, op, x, y);
    result.stride = stride;
    if (operand_bytes(b, recipe) < b->word && !guard_no_wrap(b, result, 4, true))
        return false;
    write_scalar(b, op->rd, result);
    return true;
}

/* ---- Words ---- */

static bool may_be_word(const Builder *b, unsigned reg)
{
    const Value *value = value_of(b, reg);
    if (!is_uniform(b, reg))
        return value->form == IN_WORDS;
    return observed(b, reg) == (uint64_t)(int32_t)observed(b, reg) &&
           (is_constant(value->scalar) || !(b->doubts & DOUBT_RANGE));
}

static void guard_word(Builder *b, unsigned reg)
{
    if (!is_scalar(b, reg) || is_constant(value_of(b, reg)->scalar))
        return;
    load_scalar(b, RAX, value_of(b, reg)->scalar, 8);
    x86(b->as, X86_MOVSXD, 8, RCX, in_register(RAX));
    x86_alu(b->as, ALU_CMP, 8, RAX, in_register(RCX));
    retry_if(b, IF_NOT_EQUAL, DOUBT_RANGE);
}

bool are_words(Builder *b, unsigned first, unsigned second)
{
    if (b->word == 4 || !may_be_word(b, first) || !may_be_word(b, second))
        return b->word == 4;
    guard_word(b, first);
    guard_word(b, second);
    return true;
}

/* ---- Vectors ---- */

static Vector multiply(Builder *b, Vector x, Vector y)
{
    if (x.unit == 4)
        return vector_binary(b, VPMULLD, x, y);
    Vector cross = vector_add(b, vector_binary(b, VPMULUDQ, vector_shift(b, VECTOR_SRL, x, 32), y),
                              vector_binary(b, VPMULUDQ, x, vector_shift(b, VECTOR_SRL, y, 32)));
    return vector_add(b, vector_binary(b, VPMULUDQ, x, y), vector_shift(b, VECTOR_SLL, cross, 32));
}

/* The second operand, which is a register unless it is a constant. */
typedef struct {
    unsigned reg;
    bool is_constant;
    int64_t value;
} Second;

static Vector read_second(Builder *b, Second second, unsigned unit)
{
    return second.is_constant ? vector_constant(b, second.value, unit)
                              : read_vector(b, second.reg, unit);
}

static Vector shift(Builder *b, VectorShift direction, Vector x, Second count, bool negates_count)
{
    int64_t most = 8 * x.unit - 1;
    if (count.is_constant)
        return vector_shift(b, direction, x,
                            (negates_count ? -(uint64_t)count.value : (uint64_t)count.value) &
                                most);
    Vector counts = read_vector(b, count.reg, x.unit);
    if (negates_count)
        counts = vector_subtract(b, vector_constant(b, 0, x.unit), counts);
    return vector_shift_each(b, direction, x,
                             vector_binary(b, VPAND, counts, vector_constant(b, most, x.unit)));
}

static Vector combine(Builder *b, const IntegerRecipe *recipe, Vector x, Vector y)
{
    bool is_signed = !(recipe->form & UNSIGNED_ORDER);
    switch (recipe->operation) {
    case ADD:
        return vector_add(b, vector_shift(b, VECTOR_SLL, x, recipe->shift), y);
    case SUBTRACT:
        return vector_subtract(b, x, y);
    case MULTIPLY:
        return multiply(b, x, y);
    case AND:
        return vector_binary(b, VPAND, x, y);
    case AND_NOT:
        return vector_binary(b, VPANDN, y, x);
    case OR:
    case OR_NOT:
        return vector_binary(b, VPOR, x, recipe->operation == OR ? y : vector_not(b, y));
    case XOR:
    case XOR_NOT:
        return vector_binary(b, VPXOR, x, recipe->operation == XOR ? y : vector_not(b, y));
    case LESS:
        return vector_shift(b, VECTOR_SRL, vector_resize(b, vector_less(b, x, y, is_signed), 4),
                            31);
    case MINIMUM:
        return vector_blend(b, y, x, vector_less(b, x, y, is_signed));
    case MAXIMUM:
        return vector_blend(b, x, y, vector_less(b, x, y, is_signed));
    default:
        return vector_binary(b, recipe->operation == ZERO_IF_ZERO ? VPANDN : VPAND,
                             vector_equal(b, y, vector_constant(b, 0, y.unit)), x);
    }
}

static Vector compute(Builder *b, const IntegerRecipe *recipe, Vector x, Second y)
{
    bool rotates_left = recipe->operation == ROTATE_LEFT;
    switch (recipe->operation) {
    case SHIFT_LEFT:
        return shift(b, VECTOR_SLL, x, y, false);
    case SHIFT_RIGHT:
        return shift(b, VECTOR_SRL, x, y, false);
    case SHIFT_RIGHT_SIGNED:
        return shift(b, VECTOR_SRA, x, y, false);
    case ROTATE_LEFT:
    case ROTATE_RIGHT:
        return vector_binary(b, VPOR, shift(b, VECTOR_SLL, x, y, !rotates_left),
                             shift(b, VECTOR_SRL, x, y, rotates_left));
    case EXTEND:
        return vector_extend(b, x, recipe->shift / 8, !(recipe->form & UNSIGNED_ORDER));
    default:
        return combine(b, recipe, x, read_second(b, y, x.unit));
    }
}

static bool is_move(const IntegerRecipe *recipe, Second y)
{
    return recipe->operation == ADD && !recipe->shift && y.is_constant && !y.value;
}

static unsigned choose_unit(Builder *b, const Op *op, Second y)
{
    const IntegerRecipe *recipe = &recipes[op->opcode];
    bool fits = !y.is_constant || y.value == (int32_t)y.value;
    if (recipe->form & ON_LOW_WORD)
        return 8;
    if (recipe->form & ON_WORDS || (recipe->operation == AND && y.is_constant && !(y.value >> 31)))
        return 4;
    if ((recipe->operation >= AND || is_move(recipe, y)) && fits &&
        are_words(b, op->rs1, y.is_constant ? REG_ZERO : y.reg))
        return 4;
    return b->word;
}

static void compile_on_vectors(Builder *b, const Op *op, Second y)
{
    const IntegerRecipe *recipe = &recipes[op->opcode];
    Vector x = recipe->form & ON_LOW_WORD ? vector_widen(b, VPMOVZXDQ, read_vector(b, op->rs1, 4))
                                          : read_vector(b, op->rs1, choose_unit(b, op, y));
    write_vector(b, op->rd, is_move(recipe, y) ? x : compute(b, recipe, x, y));
}

/* ---- The choice ---- */

static void read_id(Builder *b, const Op *op)
{
    bool counts_lanes = op->immediate;
    x86_move(b->as, b->word, RAX, CPU_MEMBER(ids[op->csr - CSR_GLOBAL_ID]));
    if (counts_lanes && b->lanes == FOR_ONE)
        x86_alu(b->as, ALU_ADD, b->word, RAX, in_register(LANE));
    write_scalar(b, op->rd, save_scalar(b, RAX, counts_lanes && b->lanes != FOR_ONE));
}

bool compile_integer(Builder *b, const Op *op)
{
    bool is_in_row = op->opcode == OP_simt_coord && b->cpu->is_one_row;
    if (is_in_row) {
        x86(b->as, X86_TEST_BYTE_IMMEDIATE, 4, 0, CPU_MEMBER(is_one_row));
        x86_bytes(b->as, 1, 1);
        retry_if(b, IF_EQUAL, DOUBT_RECIPE);
    }
    if (op->opcode == OP_READ_ID || is_in_row) {
        read_id(b, op);
        return true;
    }
    if (op->opcode == OP_lui || op->opcode == OP_auipc) {
        write_scalar(b, op->rd, constant(cut_to(op->immediate, b->word)));
        return true;
    }
    const IntegerRecipe *recipe = &recipes[op->opcode];
    if (!recipe->form && !integer_recipes[op->opcode].emit)
        return false;

    bool has_register = insn_blank(op->opcode).rs2.file == FILE_INTEGER;
    bool are_scalars = guess_scalar(b, op->rs1, DOUBT_FIRST);
    are_scalars &= !has_register || guess_scalar(b, op->rs2, DOUBT_SECOND);
    Affine second = has_register ? value_of(b, op->rs2)->scalar : constant(op->immediate);
    if (are_scalars && compile_on_scalars(b, op, value_of(b, op->rs1)->scalar, second))
        return true;
    bool is_known = (!has_register || is_scalar(b, op->rs2)) && is_constant(second);
    if (recipe->form)
        compile_on_vectors(b, op, (Second){op->rs2, is_known, second.offset});
    return recipe->form;
}
