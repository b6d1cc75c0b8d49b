/* IEEE 754 arithmetic as RISC-V defines it, in integers, one value at a time. This is the
 * definition of every float instruction; the engine's vector code is a short cut for easy cases.
 *
 * Values are bit patterns, zero-extended and not NaN-boxed. A NaN result is always canonical, and
 * tininess is detected after rounding. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { FLOAT_SINGLE, FLOAT_DOUBLE } FloatFormat;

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
    return format == FLOAT_SINGLE ? 0x7fc00000 : 0x7ff8000000000000;
}

static inline uint64_t float_sign_bit(FloatFormat format)
{
    return (uint64_t)1 << (format == FLOAT_SINGLE ? 31 : 63);
}

uint64_t float_add(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_mul(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_div(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_sqrt(FloatEnv *env, uint64_t a);
uint64_t float_fma(FloatEnv *env, uint64_t a, uint64_t b, uint64_t c); /* a * b + c */
uint64_t float_min(FloatEnv *env, uint64_t a, uint64_t b);
uint64_t float_max(FloatEnv *env, uint64_t a, uint64_t b);

bool float_eq(FloatEnv *env, uint64_t a, uint64_t b);
bool float_lt(FloatEnv *env, uint64_t a, uint64_t b);
bool float_le(FloatEnv *env, uint64_t a, uint64_t b);
unsigned float_classify(FloatFormat format, uint64_t a); /* fclass's one-hot result */

/* Numbered as in the rs2 field of fcvt. */
typedef enum { INTEGER_I32, INTEGER_U32, INTEGER_I64, INTEGER_U64 } IntegerFormat;

/* Saturates. A 32-bit result, even an unsigned one, is sign-extended. */
uint64_t float_to_integer(FloatEnv *env, uint64_t a, IntegerFormat to);

/* A 32-bit format reads the low half of `a`. */
uint64_t float_from_integer(FloatEnv *env, uint64_t a, IntegerFormat from);

/* From the other float format to env->format. */
uint64_t float_convert(FloatEnv *env, uint64_t a);
