/* Every operation decodes its operands, computes a result that is exact but for a sticky lowest
 * bit, and leaves the one rounding to encode(). Only decode() and encode() know the formats. */
#include "target-riscv-simt/float/softfloat.h"

/* Inlining all of an operation keeps its Numbers in registers. */
#define FLATTEN __attribute__((flatten))

typedef unsigned __int128 uint128;

typedef enum { ZERO, FINITE, INFINITE, QUIET_NAN, SIGNALING_NAN } NumberKind;

/* A FINITE number's magnitude is significand * 2^exponent, and is not zero. */
typedef struct {
    uint128 significand;
    int exponent;
    NumberKind kind;
    bool negative;
} Number;

enum {
    GUARD_BITS = 2,     /* below a result's last place: the half, and the sticky bit */
    WORKING_BITS = 126, /* hold an exact product, with room below it and for a carry above */
};

static int fraction_bits(FloatFormat format)
{
    return format == FLOAT_SINGLE ? 23 : format == FLOAT_DOUBLE ? 52 : 10;
}

/* Also the largest exponent of a normal number; the smallest is 1 - bias. */
static int bias(FloatFormat format)
{
    return format == FLOAT_SINGLE ? 127 : format == FLOAT_DOUBLE ? 1023 : 15;
}

static uint64_t infinity_bits(FloatFormat format)
{
    return (uint64_t)(2 * bias(format) + 1) << fraction_bits(format);
}

static int bit_length(uint128 nonzero)
{
    uint64_t high = (uint64_t)(nonzero >> 64);
    return high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)nonzero);
}

/* The result's lowest bit records whether any set bit was lost. A negative count shifts left. */
static uint128 shift_right_sticky(uint128 value, int count)
{
    if (count <= 0)
        return value << -count;
    if (count >= 128)
        return value != 0;
    return value >> count | (value << (128 - count) != 0);
}

/* The same FINITE number with a significand of `bits` bits. */
static Number widen(Number x, int bits)
{
    int shift = bits - bit_length(x.significand);
    x.significand <<= shift;
    x.exponent -= shift;
    return x;
}

static Number special(NumberKind kind, bool negative)
{
    return (Number){.kind = kind, .negative = negative};
}

static bool is_nan(Number x)
{
    return x.kind == QUIET_NAN || x.kind == SIGNALING_NAN;
}

/* An invalid operation yields a signaling NaN, for which encode() raises the flag. */
static Number invalid(void)
{
    return special(SIGNALING_NAN, false);
}

/* The result of an operation of which `a` or `b` is a NaN. */
static Number propagate_nan(Number a, Number b)
{
    return a.kind == SIGNALING_NAN || !is_nan(b) ? a : b;
}

static Number decode(FloatFormat format, uint64_t bits)
{
    int width = fraction_bits(format);
    bool negative = bits & float_sign_bit(format);
    uint64_t magnitude = bits & (float_sign_bit(format) - 1);
    uint64_t hidden_bit = (uint64_t)1 << width;

    if (magnitude > infinity_bits(format))
        return special(magnitude & hidden_bit >> 1 ? QUIET_NAN : SIGNALING_NAN, negative);
    if (magnitude == infinity_bits(format))
        return special(INFINITE, negative);
    if (magnitude == 0)
        return special(ZERO, negative);
    if (magnitude < hidden_bit)
        return (Number){magnitude, 1 - bias(format) - width, FINITE, negative};
    int exponent = (int)(magnitude >> width) - bias(format);
    return (Number){hidden_bit | (bits & (hidden_bit - 1)), exponent - width, FINITE, negative};
}

/* Rounding */

static bool directed_outwards(Rounding rounding, bool negative)
{
    return rounding == (negative ? ROUND_DOWN : ROUND_UP);
}

static bool to_nearest(Rounding rounding)
{
    return rounding == ROUND_NEAREST_EVEN || rounding == ROUND_NEAREST_AWAY;
}

typedef struct {
    uint128 units;
    bool inexact;
} Rounded;

/* The magnitude of `x` as a whole number of units of 2^unit. */
static Rounded round_to_unit(Number x, int unit, Rounding rounding)
{
    enum { HALF = 1 << (GUARD_BITS - 1) };
    uint128 guarded = shift_right_sticky(x.significand, unit - x.exponent - GUARD_BITS);
    uint128 units = guarded >> GUARD_BITS;
    unsigned rest = (unsigned)guarded % (1 << GUARD_BITS);

    if (!to_nearest(rounding))
        units += rest && directed_outwards(rounding, x.negative);
    else if (rest == HALF)
        units += rounding == ROUND_NEAREST_AWAY || units % 2;
    else
        units += rest > HALF;
    return (Rounded){units, rest != 0};
}

/* Whether `x`, whose leading bit is worth 2^top, would be below the normal range after rounding
 * with an unbounded exponent. */
static bool is_tiny(const FloatEnv *env, Number x, int top)
{
    int width = fraction_bits(env->format);
    int carry = (int)(round_to_unit(x, top - width, env->rounding).units >> (width + 1));
    return top + carry < 1 - bias(env->format);
}

static uint64_t overflow(FloatEnv *env, bool negative)
{
    env->flags |= FLAG_OVERFLOW | FLAG_INEXACT;
    bool infinite = to_nearest(env->rounding) || directed_outwards(env->rounding, negative);
    return infinite ? infinity_bits(env->format) : infinity_bits(env->format) - 1;
}

static uint64_t encode_magnitude(FloatEnv *env, Number x)
{
    int width = fraction_bits(env->format), least = 1 - bias(env->format);
    int top = x.exponent + bit_length(x.significand) - 1;
    if (top > bias(env->format))
        return overflow(env, x.negative);

    int exponent = top < least ? least : top;
    Rounded rounded = round_to_unit(x, exponent - width, env->rounding);
    if (rounded.inexact)
        env->flags |= FLAG_INEXACT | (top < least && is_tiny(env, x, top) ? FLAG_UNDERFLOW : 0);

    /* The hidden bit, and any carry out of the rounding, add themselves to the exponent field. */
    uint64_t magnitude = ((uint64_t)(exponent - least) << width) + (uint64_t)rounded.units;
    return magnitude < infinity_bits(env->format) ? magnitude : overflow(env, x.negative);
}

static uint64_t encode(FloatEnv *env, Number x)
{
    uint64_t sign = x.negative ? float_sign_bit(env->format) : 0;
    if (x.kind == FINITE)
        return sign | encode_magnitude(env, x);
    if (x.kind == SIGNALING_NAN)
        env->flags |= FLAG_INVALID;
    if (is_nan(x))
        return float_canonical_nan(env->format);
    return x.kind == INFINITE ? sign | infinity_bits(env->format) : sign;
}

/* Arithmetic */

/* The sum of two equal magnitudes with opposite signs. */
static Number cancelled(Rounding rounding)
{
    return special(ZERO, rounding == ROUND_DOWN);
}

static Number finite_sum(Number a, Number b, Rounding rounding)
{
    a = widen(a, WORKING_BITS);
    b = widen(b, WORKING_BITS);
    bool ordered =
        a.exponent != b.exponent ? a.exponent > b.exponent : a.significand > b.significand;
    Number large = ordered ? a : b, small = ordered ? b : a;

    uint128 aligned = shift_right_sticky(small.significand, large.exponent - small.exponent);
    large.significand += a.negative == b.negative ? aligned : -aligned;
    return large.significand ? large : cancelled(rounding);
}

static Number sum(Number a, Number b, Rounding rounding)
{
    if (a.kind == FINITE && b.kind == FINITE)
        return finite_sum(a, b, rounding);
    if (is_nan(a) || is_nan(b))
        return propagate_nan(a, b);
    if (a.kind == b.kind && a.negative != b.negative)
        return a.kind == INFINITE ? invalid() : cancelled(rounding);
    return a.kind == INFINITE || b.kind == ZERO ? a : b;
}

static Number product(Number a, Number b)
{
    bool negative = a.negative != b.negative;
    if (a.kind == FINITE && b.kind == FINITE)
        return (Number){a.significand * b.significand, a.exponent + b.exponent, FINITE, negative};
    if (is_nan(a) || is_nan(b))
        return propagate_nan(a, b);
    if (a.kind == ZERO || b.kind == ZERO)
        return a.kind == INFINITE || b.kind == INFINITE ? invalid() : special(ZERO, negative);
    return special(INFINITE, negative);
}

static Number quotient(Number a, Number b)
{
    bool negative = a.negative != b.negative;
    if (a.kind == FINITE && b.kind == FINITE) {
        /* A quotient of 63 or 64 bits is ample, and costs the host a single division. */
        a = widen(a, bit_length(b.significand) + 63);
        uint128 whole = a.significand / b.significand;
        bool sticky = whole * b.significand != a.significand;
        return (Number){whole | sticky, a.exponent - b.exponent, FINITE, negative};
    }
    if (is_nan(a) || is_nan(b))
        return propagate_nan(a, b);
    if (a.kind == b.kind)
        return invalid();
    return special(a.kind == INFINITE || b.kind == ZERO ? INFINITE : ZERO, negative);
}

/* Newton's iteration, which falls towards the root from above and stops at its floor. */
static uint128 integer_root(uint128 square)
{
    uint128 root, next = (uint128)1 << (bit_length(square) + 1) / 2;
    do {
        root = next;
        next = (root + square / root) / 2;
    } while (next < root);
    return root;
}

static Number square_root(Number x, int precision)
{
    if (x.kind == ZERO || is_nan(x))
        return x;
    if (x.negative)
        return invalid();
    if (x.kind == INFINITE)
        return x;

    int bits = 2 * (precision + GUARD_BITS);
    x = widen(x, bits);
    if (x.exponent % 2)
        x = widen(x, bits + 1);
    uint128 root = integer_root(x.significand);
    return (Number){root | (root * root != x.significand), x.exponent / 2, FINITE, false};
}

FLATTEN uint64_t float_add(FloatEnv *env, uint64_t a, uint64_t b)
{
    return encode(env, sum(decode(env->format, a), decode(env->format, b), env->rounding));
}

FLATTEN uint64_t float_mul(FloatEnv *env, uint64_t a, uint64_t b)
{
    return encode(env, product(decode(env->format, a), decode(env->format, b)));
}

FLATTEN uint64_t float_div(FloatEnv *env, uint64_t a, uint64_t b)
{
    Number dividend = decode(env->format, a), divisor = decode(env->format, b);
    if (dividend.kind == FINITE && divisor.kind == ZERO)
        env->flags |= FLAG_DIVIDE_BY_ZERO;
    return encode(env, quotient(dividend, divisor));
}

FLATTEN uint64_t float_sqrt(FloatEnv *env, uint64_t a)
{
    return encode(env, square_root(decode(env->format, a), fraction_bits(env->format) + 1));
}

FLATTEN uint64_t float_fma(FloatEnv *env, uint64_t a, uint64_t b, uint64_t c)
{
    Number exact = product(decode(env->format, a), decode(env->format, b));
    return encode(env, sum(exact, decode(env->format, c), env->rounding));
}

uint64_t float_round_exactly(FloatEnv *env, uint64_t a)
{
    Number x = decode(env->format, a);
    if (x.kind != FINITE || x.exponent >= 0)
        return encode(env, x);
    Rounded rounded = round_to_unit(x, 0, env->rounding);
    env->flags |= rounded.inexact ? FLAG_INEXACT : 0;
    return encode(env, (Number){rounded.units, 0, rounded.units ? FINITE : ZERO, x.negative});
}

uint64_t float_round(FloatEnv *env, uint64_t a)
{
    FloatEnv own = {env->format, env->rounding, 0};
    uint64_t result = float_round_exactly(&own, a);
    env->flags |= own.flags & ~FLAG_INEXACT;
    return result;
}

/* A constant that is too large for the format becomes infinity. */
uint64_t float_listed_constant(FloatFormat format, unsigned index)
{
    enum { INFINITY_INDEX = 30, FIRST_IN_TABLE = 2, UNIT_EXPONENT = -16 };
    static const float table[] = {0x1p-16f, 0x1p-15f, 0x1p-8f, 0x1p-7f, 0.0625f, 0.125f, 0.25f,
                                  0.3125f,  0.375f,   0.4375f, 0.5f,    0.625f,  0.75f,  0.875f,
                                  1,        1.25f,    1.5f,    1.75f,   2,       2.5f,   3,
                                  4,        8,        16,      128,     256,     32768,  65536};
    if (index >= INFINITY_INDEX)
        return index == INFINITY_INDEX ? infinity_bits(format) : float_canonical_nan(format);
    Number x = {1, index == FLOAT_LEAST_NORMAL_INDEX ? 1 - bias(format) : 0, FINITE, index == 0};
    if (index >= FIRST_IN_TABLE)
        x = (Number){(uint64_t)(table[index - FIRST_IN_TABLE] * 0x1p16f), UNIT_EXPONENT, FINITE,
                     false};
    return encode(&(FloatEnv){.format = format}, x);
}

/* Comparisons */

typedef enum { LESS, EQUAL, GREATER, UNORDERED } FloatOrder;

/* An integer that orders numbers as their values do. */
static int64_t rank(FloatFormat format, uint64_t bits)
{
    int64_t magnitude = (int64_t)(bits & (float_sign_bit(format) - 1));
    return bits & float_sign_bit(format) ? -magnitude : magnitude;
}

typedef enum { QUIETLY, SIGNALING } Manner; /* whether a quiet NaN is an invalid operand */

static FloatOrder compare(FloatEnv *env, uint64_t a, uint64_t b, Manner manner)
{
    Number x = decode(env->format, a), y = decode(env->format, b);
    if (is_nan(x) || is_nan(y)) {
        if (manner == SIGNALING || propagate_nan(x, y).kind == SIGNALING_NAN)
            env->flags |= FLAG_INVALID;
        return UNORDERED;
    }
    int64_t left = rank(env->format, a), right = rank(env->format, b);
    return left < right ? LESS : left > right ? GREATER : EQUAL;
}

bool float_eq(FloatEnv *env, uint64_t a, uint64_t b)
{
    return compare(env, a, b, QUIETLY) == EQUAL;
}

bool float_lt(FloatEnv *env, uint64_t a, uint64_t b)
{
    return compare(env, a, b, SIGNALING) == LESS;
}

bool float_le(FloatEnv *env, uint64_t a, uint64_t b)
{
    FloatOrder order = compare(env, a, b, SIGNALING);
    return order == LESS || order == EQUAL;
}

bool float_lt_quietly(FloatEnv *env, uint64_t a, uint64_t b)
{
    return compare(env, a, b, QUIETLY) == LESS;
}

bool float_le_quietly(FloatEnv *env, uint64_t a, uint64_t b)
{
    FloatOrder order = compare(env, a, b, QUIETLY);
    return order == LESS || order == EQUAL;
}

/* The operand that stands in the `wanted` order to the other. A number wins over a NaN. */
static uint64_t extreme(FloatEnv *env, uint64_t a, uint64_t b, FloatOrder wanted)
{
    FloatOrder order = compare(env, a, b, QUIETLY);
    if (order == EQUAL) /* they differ in the sign of a zero at most, and -0 is the lesser */
        return wanted == LESS ? a | b : a & b;
    if (order != UNORDERED)
        return order == wanted ? a : b;
    if (!is_nan(decode(env->format, a)))
        return a;
    return is_nan(decode(env->format, b)) ? float_canonical_nan(env->format) : b;
}

uint64_t float_min(FloatEnv *env, uint64_t a, uint64_t b)
{
    return extreme(env, a, b, LESS);
}

uint64_t float_max(FloatEnv *env, uint64_t a, uint64_t b)
{
    return extreme(env, a, b, GREATER);
}

uint64_t float_minimum(FloatEnv *env, uint64_t a, uint64_t b)
{
    bool has_nan = compare(env, a, b, QUIETLY) == UNORDERED;
    return has_nan ? float_canonical_nan(env->format) : float_min(env, a, b);
}

uint64_t float_maximum(FloatEnv *env, uint64_t a, uint64_t b)
{
    bool has_nan = compare(env, a, b, QUIETLY) == UNORDERED;
    return has_nan ? float_canonical_nan(env->format) : float_max(env, a, b);
}

unsigned float_classify(FloatFormat format, uint64_t a)
{
    Number x = decode(format, a);
    if (is_nan(x))
        return x.kind == SIGNALING_NAN ? 1u << 8 : 1u << 9;

    /* Bits 3 and 4 are the zeros; subnormals, normals and infinities lie outwards from them. */
    bool normal = x.significand >> fraction_bits(format);
    unsigned distance = x.kind == ZERO ? 0 : x.kind == INFINITE ? 3 : normal ? 2 : 1;
    return x.negative ? 1u << (3 - distance) : 1u << (4 + distance);
}

/* Conversions */

static bool is_signed(IntegerFormat format)
{
    return format == INTEGER_I32 || format == INTEGER_I64;
}

static bool is_word(IntegerFormat format)
{
    return format == INTEGER_I32 || format == INTEGER_U32;
}

/* The largest magnitude that a format holds with the given sign. */
static uint64_t integer_limit(IntegerFormat format, bool negative)
{
    uint64_t ones = is_word(format) ? UINT32_MAX : UINT64_MAX;
    if (is_signed(format))
        return ones / 2 + negative;
    return negative ? 0 : ones;
}

static uint64_t saturated_magnitude(FloatEnv *env, Number x, uint64_t limit)
{
    if (x.kind == ZERO)
        return 0;
    if (x.kind == FINITE && x.exponent < 64) {
        Rounded rounded = round_to_unit(x, 0, env->rounding);
        if (rounded.units <= limit) {
            env->flags |= rounded.inexact ? FLAG_INEXACT : 0;
            return (uint64_t)rounded.units;
        }
    }
    env->flags |= FLAG_INVALID;
    return limit;
}

FLATTEN uint64_t float_to_integer(FloatEnv *env, uint64_t a, IntegerFormat to)
{
    Number x = decode(env->format, a);
    bool negative = x.negative && !is_nan(x);
    uint64_t magnitude = saturated_magnitude(env, x, integer_limit(to, negative));
    uint64_t result = negative ? -magnitude : magnitude;
    return is_word(to) ? (uint64_t)(int32_t)result : result;
}

uint64_t float_to_word_modular(FloatEnv *env, uint64_t a)
{
    Number x = decode(env->format, a);
    saturated_magnitude(env, x, integer_limit(INTEGER_I32, x.negative));
    if (x.kind != FINITE || x.exponent >= 32)
        return 0;
    uint32_t low = (uint32_t)round_to_unit(x, 0, ROUND_TO_ZERO).units;
    return (uint64_t)(int32_t)(x.negative ? -low : low);
}

FLATTEN uint64_t float_from_integer(FloatEnv *env, uint64_t a, IntegerFormat from)
{
    if (is_word(from))
        a = is_signed(from) ? (uint64_t)(int32_t)a : (uint32_t)a;
    bool negative = is_signed(from) && (int64_t)a < 0;
    return encode(env, (Number){negative ? -a : a, 0, a ? FINITE : ZERO, negative});
}

FLATTEN uint64_t float_convert(FloatEnv *env, uint64_t a, FloatFormat from)
{
    return encode(env, decode(from, a));
}
