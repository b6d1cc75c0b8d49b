/* IEEE 754 arithmetic as RISC-V defines it, in integers, one value at a time. This is the
 * definition of every float instruction; the engine's vector code is a short cut for easy cases.
 *
 * Values are bit patterns, zero-extended and not NaN-boxed. A NaN result is always canonical, and
 * tininess is detected after rounding. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { FLOAT_SINGLE, FLOAT_DOUBLE, FLOAT_HALF } FloatFormat;

/* Numbered as in the rm field. */
typedef enum {
    ROUND_NEAREST_EVEN,
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
    ROUND_NEAREST_AWAY,
    ROUND_DYNAMIC = 7, /* stands for frm; never reaches this module */
} Rounding;

/* The bits of fflags. */
enum {
    FLAG_INEXACT = 1,
    FLAG_UNDERFLOW = 2,
    FLAG_OVERFLOW = 4,
    FLAG_DIVIDE_BY_ZERO = 8,
    FLAG_INVALID = 16,
};

typedef struct {
    FloatFormat format;
    Rounding rounding;
    unsigned flags; /* operations add to these */
} FloatEnv;

static inline uint64_t float_canonical_nan(FloatFormat format)
{
    return format == FLOAT_SINGLE   ? 0x7fc00000
           : format == FLOAT_DOUBLE ? 0x7ff8000000000000
                                    : 0x7e00;
}

static inline uint64_t float_sign_bit(FloatFormat format)
{
    return (uint64_t)1 << (format == FLOAT_SINGLE ? 31 : format == FLOAT_DOUBLE ? 63 : 15);
}

/* The bits above a value in a 64-bit register, which NaN-boxing sets. */
static inline uint64_t float_box(FloatFormat format)
{
    return -(float_sign_bit(format) << 1);
}

uint64_t float_add(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_mul(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_div(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_sqrt(FloatEnv *env, uint64_t a);
uint64_t float_fma(FloatEnv *env, uint64_t a, uint64_t b, uint64_t c); /* a * b + c */
uint64_t float_min(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_max(FloatEnv *env, uint64_t a, uint64_t b);
/* Unlike those two, these give a NaN if either operand is one. */
uint64_t float_minimum(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_maximum(FloatEnv *env, uint64_t a, uint64_t b);

/* To a whole number in the same format. Only the second raises the inexact flag. */
uint64_t float_round(FloatEnv *env, uint64_t a);
uint64_t float_round_exactly(FloatEnv *env, uint64_t a);

/* The 32 constants of fli. */
enum { FLOAT_LEAST_NORMAL_INDEX = 1 };
uint64_t float_listed_constant(FloatFormat format, unsigned index);

bool float_eq(FloatEnv *env, uint64_t a, uint64_t b);
bool float_lt(FloatEnv *env, uint64_t a, uint64_t b);
bool float_le(FloatEnv *env, uint64_t a, uint64_t b);
/* These two take a quiet NaN without raising a flag. */
bool float_lt_quietly(FloatEnv *env, uint64_t a, uint64_t b);
bool float_le_quietly(FloatEnv *env, uint64_t a, uint64_t b);
unsigned float_classify(FloatFormat format, uint64_t a); /* fclass's one-hot result */

/* Numbered as in the rs2 field of fcvt. */
typedef enum { INTEGER_I32, INTEGER_U32, INTEGER_I64, INTEGER_U64 } IntegerFormat;

/* Saturates. A 32-bit result, even an unsigned one, is sign-extended. */
uint64_t float_to_integer(FloatEnv *env, uint64_t a, IntegerFormat to);

/* The low 32 bits of the whole part, sign-extended, with the flags of a conversion that saturates.
 */
uint64_t float_to_word_modular(FloatEnv *env, uint64_t a);

/* A 32-bit format reads the low half of `a`. */
uint64_t float_from_integer(FloatEnv *env, uint64_t a, IntegerFormat from);

/* To env->format. */
uint64_t float_convert(FloatEnv *env, uint64_t a, FloatFormat from);
