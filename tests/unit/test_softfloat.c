/* The host's FPU is the reference for the four rounding modes that it has. Ties away from zero and
 * RISC-V's own rules are checked against values worked out from the specification. */
#include "target-riscv-simt/float/softfloat.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>

#include "tests/unit/runner.h"

enum { SEED = 754, ROUNDS = 40000 };

static const int host_modes[] = {
    [ROUND_NEAREST_EVEN] = FE_TONEAREST,
    [ROUND_TO_ZERO] = FE_TOWARDZERO,
    [ROUND_DOWN] = FE_DOWNWARD,
    [ROUND_UP] = FE_UPWARD,
};

/* x86 detects tininess after rounding, as RISC-V does. Other hosts may not. */
#ifdef __x86_64__
enum { COMPARABLE_FLAGS = ~0 };
#else
enum { COMPARABLE_FLAGS = ~FLAG_UNDERFLOW };
#endif

typedef union {
    uint64_t bits;
    float s;
    double d;
} Value;

static uint64_t single(float number)
{
    Value value = {0};
    value.s = number;
    return value.bits;
}

static uint64_t dual(double number)
{
    return (Value){.d = number}.bits;
}

static double to_double(FloatFormat format, uint64_t bits)
{
    return format == FLOAT_SINGLE ? (Value){bits}.s : (Value){bits}.d;
}

/* Operands */

static uint64_t random_bits(GRand *random)
{
    uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
}

/* Long runs of equal bits provoke ties, carries and exact results. */
static uint64_t random_pattern(GRand *random)
{
    uint64_t run = UINT64_MAX >> g_rand_int_range(random, 0, 64);
    run <<= g_rand_int_range(random, 0, 64);
    const uint64_t choices[] = {0, UINT64_MAX, run, ~run, run ^ 1, random_bits(random)};
    return choices[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))];
}

/* Exponents crowd where results vanish, overflow or leave the range of an integer or a single. */
static uint64_t random_float(GRand *random, FloatFormat format)
{
    int width = format == FLOAT_SINGLE ? 23 : 52, bias = format == FLOAT_SINGLE ? 127 : 1023;
    const int centres[] = {
        0,
        bias,
        bias,
        2 * bias + 1,
        bias / 2,
        bias + bias / 2,
        bias - width,
        bias + 31,
        bias + 63,
        bias + 127,
        bias - 126,
        bias - 149,
        g_rand_int_range(random, 0, 2 * bias),
    };
    int exponent = centres[g_rand_int_range(random, 0, G_N_ELEMENTS(centres))];
    exponent += g_rand_int_range(random, -2, 3);
    uint64_t fraction = random_pattern(random) & (((uint64_t)1 << width) - 1);
    uint64_t sign = g_rand_boolean(random) ? float_sign_bit(format) : 0;
    return sign | (uint64_t)CLAMP(exponent, 0, 2 * bias + 1) << width | fraction;
}

/* The two implementations */

typedef enum {
    ADD,
    MUL,
    DIV,
    SQRT,
    FMA,
    CONVERT,
    FROM_I32,
    FROM_U32,
    FROM_I64,
    FROM_U64
} Operation;

typedef struct {
    uint64_t bits;
    unsigned flags;
} Result;

static Result soft_result(FloatEnv env, Operation op, const uint64_t x[3])
{
    uint64_t bits =
        op == ADD    ? float_add(&env, x[0], x[1])
        : op == MUL  ? float_mul(&env, x[0], x[1])
        : op == DIV  ? float_div(&env, x[0], x[1])
        : op == SQRT ? float_sqrt(&env, x[0])
        : op == FMA  ? float_fma(&env, x[0], x[1], x[2])
        : op == CONVERT
            ? float_convert(&env, x[0], env.format == FLOAT_SINGLE ? FLOAT_DOUBLE : FLOAT_SINGLE)
            : float_from_integer(&env, x[0], (IntegerFormat)(op - FROM_I32));
    return (Result){bits, env.flags};
}

#define HOST_OPERATION(type, own, other, suffix)                                                   \
    (op == ADD        ? x[0].own + x[1].own                                                        \
     : op == MUL      ? x[0].own * x[1].own                                                        \
     : op == DIV      ? x[0].own / x[1].own                                                        \
     : op == SQRT     ? sqrt##suffix(x[0].own)                                                     \
     : op == FMA      ? fma##suffix(x[0].own, x[1].own, x[2].own)                                  \
     : op == CONVERT  ? (type)x[0].other                                                           \
     : op == FROM_I32 ? (type)(int32_t)x[0].bits                                                   \
     : op == FROM_U32 ? (type)(uint32_t)x[0].bits                                                  \
     : op == FROM_I64 ? (type)(int64_t)x[0].bits                                                   \
                      : (type)x[0].bits)

static unsigned host_flags(void)
{
    int raised = fetestexcept(FE_ALL_EXCEPT);
    return (raised & FE_INEXACT ? FLAG_INEXACT : 0) | (raised & FE_UNDERFLOW ? FLAG_UNDERFLOW : 0) |
           (raised & FE_OVERFLOW ? FLAG_OVERFLOW : 0) | (raised & FE_INVALID ? FLAG_INVALID : 0) |
           (raised & FE_DIVBYZERO ? FLAG_DIVIDE_BY_ZERO : 0);
}

/* Volatile operands and a volatile result keep the arithmetic between the calls around it. */
static Result host_result(FloatEnv env, Operation op, const uint64_t operands[3])
{
    volatile Value x[] = {{operands[0]}, {operands[1]}, {operands[2]}};
    fesetround(host_modes[env.rounding]);
    feclearexcept(FE_ALL_EXCEPT);
    volatile uint64_t bits = env.format == FLOAT_SINGLE ? single(HOST_OPERATION(float, s, d, f))
                                                        : dual(HOST_OPERATION(double, d, s, ));
    Result result = {bits, host_flags()};
    fesetround(FE_TONEAREST);

    if (isnan(to_double(env.format, result.bits)))
        result.bits = env.format == FLOAT_SINGLE ? 0x7fc00000 : 0x7ff8000000000000;
    double a = to_double(env.format, operands[0]), b = to_double(env.format, operands[1]);
    if (op == FMA && ((isinf(a) && b == 0) || (a == 0 && isinf(b))))
        result.flags |= FLAG_INVALID; /* RISC-V says so even when the addend is a quiet NaN */
    return result;
}

static bool agree(FloatEnv env, const uint64_t x[3], Result actual, Result expected)
{
    if (actual.bits == expected.bits && !((actual.flags ^ expected.flags) & COMPARABLE_FLAGS))
        return true;
    printf("\nformat %d, rounding %d, operands %" PRIx64 " %" PRIx64 " %" PRIx64 "\n", env.format,
           env.rounding, x[0], x[1], x[2]);
    CHECK_EQUAL(actual.bits, expected.bits);
    CHECK_EQUAL(actual.flags, expected.flags);
    return false;
}

static void choose_operands(GRand *random, FloatEnv env, Operation op, uint64_t x[3])
{
    for (int index = 0; index < 3; index++)
        x[index] = random_float(random, op == CONVERT ? !env.format : env.format);
    if (op >= FROM_I32)
        x[0] = random_pattern(random);
    if (op == FMA && g_rand_boolean(random)) /* the addend cancels most of the product */
        x[2] = host_result(env, MUL, x).bits ^ float_sign_bit(env.format) ^ g_rand_boolean(random);
}

static bool matches_host(Operation op)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED + op);
    for (int round = 0; round < ROUNDS * 8; round++) {
        FloatEnv env = {.format = round % 2, .rounding = round / 2 % 4};
        uint64_t x[3];
        choose_operands(random, env, op, x);
        if (!agree(env, x, soft_result(env, op, x), host_result(env, op, x)))
            return false;
    }
    return true;
}

static void arithmetic_matches_the_host(void)
{
    CU_ASSERT(matches_host(ADD));
    CU_ASSERT(matches_host(MUL));
    CU_ASSERT(matches_host(DIV));
    CU_ASSERT(matches_host(SQRT));
    CU_ASSERT(matches_host(FMA));
}

static void conversions_to_floats_match_the_host(void)
{
    for (Operation op = CONVERT; op <= FROM_U64; op++)
        CU_ASSERT(matches_host(op));
}

static Result host_integer(FloatEnv env, uint64_t bits, IntegerFormat to)
{
    static double (*const round_by[])(double) = {nearbyint, trunc, floor, ceil, round};
    static const struct {
        double low, beyond;
        int64_t least, most;
    } ranges[] = {
        [INTEGER_I32] = {-0x1p31, 0x1p31, INT32_MIN, INT32_MAX},
        [INTEGER_U32] = {0, 0x1p32, 0, -1},
        [INTEGER_I64] = {-0x1p63, 0x1p63, INT64_MIN, INT64_MAX},
        [INTEGER_U64] = {0, 0x1p64, 0, -1},
    };
    double number = to_double(env.format, bits), whole = round_by[env.rounding](number);
    if (isnan(whole) || whole >= ranges[to].beyond)
        return (Result){(uint64_t)ranges[to].most, FLAG_INVALID};
    if (whole < ranges[to].low)
        return (Result){(uint64_t)ranges[to].least, FLAG_INVALID};
    uint64_t integer = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    return (Result){to == INTEGER_U32 ? (uint64_t)(int32_t)integer : integer,
                    whole == number ? 0 : FLAG_INEXACT};
}

static void conversions_to_integers_match_the_c_library(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    bool same = true;
    for (int round = 0; same && round < ROUNDS * 10; round++) {
        FloatEnv env = {.format = round % 2, .rounding = round / 2 % 5};
        IntegerFormat to = round / 10 % 4;
        uint64_t x[3] = {random_float(random, env.format), to};
        uint64_t bits = float_to_integer(&env, x[0], to);
        same = agree(env, x, (Result){bits, env.flags}, host_integer(env, x[0], to));
    }
    CU_ASSERT(same);
}

static void comparisons_match_the_host(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS && CU_get_number_of_failures() == 0; round++) {
        FloatEnv env = {.format = round % 2};
        uint64_t a = random_float(random, env.format), b = random_float(random, env.format);
        double x = to_double(env.format, a), y = to_double(env.format, b);
        CHECK_EQUAL(float_lt(&env, a, b), x < y);
        CHECK_EQUAL(float_le(&env, a, b), x <= y);
        CHECK_EQUAL(float_eq(&env, a, b), x == y);
        CHECK_EQUAL(env.flags, isunordered(x, y) ? FLAG_INVALID : 0);
        if (islessgreater(x, y)) {
            CHECK_EQUAL(float_min(&env, a, b), x < y ? a : b);
            CHECK_EQUAL(float_max(&env, a, b), x < y ? b : a);
        }
    }
}

static void ties_go_away_from_zero(void)
{
    enum { NX = FLAG_INEXACT, UF = FLAG_UNDERFLOW | NX, OF = FLAG_OVERFLOW | NX };
    const struct {
        FloatFormat format;
        Operation op;
        uint64_t x[3];
        Result expected;
    } cases[] = {
        {FLOAT_SINGLE, ADD, {single(1), single(0x1p-24f)}, {single(0x1.000002p0f), NX}},
        {FLOAT_SINGLE, ADD, {single(-1), single(-0x1p-24f)}, {single(-0x1.000002p0f), NX}},
        {FLOAT_SINGLE, ADD, {single(1), single(0x1.fffffep-25f)}, {single(1), NX}},
        {FLOAT_SINGLE, ADD, {single(1), single(-1)}, {0, 0}},
        {FLOAT_SINGLE, ADD, {single(0x1.fffffep127f), single(0x1p103f)}, {single(INFINITY), OF}},
        {FLOAT_SINGLE, MUL, {single(0x1.001p0f), single(0x1.001p0f)}, {single(0x1.002002p0f), NX}},
        {FLOAT_SINGLE, MUL, {1, single(0.5f)}, {1, UF}},
        {FLOAT_SINGLE, DIV, {5, single(2)}, {3, UF}},
        {FLOAT_SINGLE, FROM_I32, {0x1000001}, {single(0x1.000002p24f), NX}},
        {FLOAT_SINGLE, CONVERT, {dual(0x1.000001p0)}, {single(0x1.000002p0f), NX}},
        /* Both round to the least normal number, but with more exponent bits only the first. */
        {FLOAT_SINGLE, CONVERT, {dual(0x1.ffffffp-127)}, {single(0x1p-126f), NX}},
        {FLOAT_SINGLE, CONVERT, {dual(0x1.fffffep-127)}, {single(0x1p-126f), UF}},
        {FLOAT_DOUBLE, ADD, {dual(1), dual(0x1p-53)}, {dual(0x1.0000000000001p0), NX}},
        {FLOAT_DOUBLE, FMA, {dual(0x1p-26), dual(-0x1p-27), dual(-1)}, {dual(-1 - 0x1p-52), NX}},
        {FLOAT_DOUBLE, FROM_U64, {0x8000000000000400}, {dual(0x1.0000000000001p63), NX}},
        {FLOAT_DOUBLE, SQRT, {dual(2)}, {dual(M_SQRT2), NX}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        FloatEnv env = {cases[index].format, ROUND_NEAREST_AWAY, 0};
        Result actual = soft_result(env, cases[index].op, cases[index].x);
        CHECK_EQUAL(actual.bits, cases[index].expected.bits);
        CHECK_EQUAL(actual.flags, cases[index].expected.flags);
    }
}

static const uint64_t quiet_nan = 0xffc00001, signaling_nan = 0x7f800001;

static void minimum_and_maximum_order_zeros_and_avoid_nans(void)
{
    FloatEnv env = {.format = FLOAT_SINGLE};
    CHECK_EQUAL(float_min(&env, single(0.0f), single(-0.0f)), single(-0.0f));
    CHECK_EQUAL(float_max(&env, single(-0.0f), single(0.0f)), single(0.0f));
    CHECK_EQUAL(float_min(&env, quiet_nan, single(3)), single(3));
    CHECK_EQUAL(float_max(&env, single(-3), quiet_nan), single(-3));
    CHECK_EQUAL(float_max(&env, quiet_nan, quiet_nan), 0x7fc00000);
    CHECK_EQUAL(env.flags, 0);
    CHECK_EQUAL(float_min(&env, signaling_nan, single(3)), single(3));
    CHECK_EQUAL(env.flags, FLAG_INVALID);
}

static void equality_signals_only_for_a_signaling_nan(void)
{
    FloatEnv env = {.format = FLOAT_SINGLE};
    CU_ASSERT_FALSE(float_eq(&env, quiet_nan, quiet_nan));
    CHECK_EQUAL(env.flags, 0);
    CU_ASSERT_FALSE(float_eq(&env, signaling_nan, quiet_nan));
    CHECK_EQUAL(env.flags, FLAG_INVALID);
}

static void classes_have_the_bits_of_fclass(void)
{
    const double doubles[] = {-INFINITY, -0x1p-1022, -0x1p-1023, -0.0, 0.0, 0x1p-1074, 1, INFINITY};
    const float singles[] = {-INFINITY, -0x1p-126f, -0x1p-127f, -0.0f,
                             0.0f,      0x1p-149f,  1,          INFINITY};
    for (unsigned bit = 0; bit < 8; bit++) {
        CHECK_EQUAL(float_classify(FLOAT_DOUBLE, dual(doubles[bit])), 1 << bit);
        CHECK_EQUAL(float_classify(FLOAT_SINGLE, single(singles[bit])), 1 << bit);
    }
    CHECK_EQUAL(float_classify(FLOAT_SINGLE, signaling_nan), 1 << 8);
    CHECK_EQUAL(float_classify(FLOAT_SINGLE, quiet_nan), 1 << 9);
}

const CU_TestInfo unit_tests[] = {
    TEST(arithmetic_matches_the_host),
    TEST(conversions_to_floats_match_the_host),
    TEST(conversions_to_integers_match_the_c_library),
    TEST(comparisons_match_the_host),
    TEST(ties_go_away_from_zero),
    TEST(minimum_and_maximum_order_zeros_and_avoid_nans),
    TEST(equality_signals_only_for_a_signaling_nan),
    TEST(classes_have_the_bits_of_fclass),
    CU_TEST_INFO_NULL,
};
