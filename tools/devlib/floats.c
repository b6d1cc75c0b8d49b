/* libdevice's exactly rounded operations, conversions and tests. */
#include "tools/devlib/rounding.h"

#define ARITHMETIC(type, letter, format, suffix, mode)                                             \
    DEFINE(type, __nv_##letter##add_##suffix, (type a, type b),                                    \
           BINARY(type, "fadd" format, mode, a, b))                                                \
    DEFINE(type, __nv_##letter##sub_##suffix, (type a, type b),                                    \
           BINARY(type, "fsub" format, mode, a, b))                                                \
    DEFINE(type, __nv_##letter##mul_##suffix, (type a, type b),                                    \
           BINARY(type, "fmul" format, mode, a, b))                                                \
    DEFINE(type, __nv_##letter##div_##suffix, (type a, type b),                                    \
           BINARY(type, "fdiv" format, mode, a, b))                                                \
    DEFINE(type, __nv_##letter##rcp_##suffix, (type a), __nv_##letter##div_##suffix(1, a))         \
    DEFINE(type, __nv_##letter##sqrt_##suffix, (type a), UNARY(type, "fsqrt" format, mode, a))

#define CONVERSIONS(type, name, letters, suffix, mode)                                             \
    DEFINE(type, __nv_float2##name##_##suffix, (f32 a),                                            \
           TO_INTEGER(type, "fcvt." letters ".s", mode, a))                                        \
    DEFINE(type, __nv_double2##name##_##suffix, (f64 a),                                           \
           TO_INTEGER(type, "fcvt." letters ".d", mode, a))                                        \
    DEFINE(f32, __nv_##name##2float_##suffix, (type a),                                            \
           FROM_INTEGER(f32, "fcvt.s." letters, mode, a))

#define IN_MODE(suffix, modifier, mode)                                                            \
    ARITHMETIC(f32, f, ".s", suffix, mode)                                                         \
    ARITHMETIC(f64, d, ".d", suffix, mode)                                                         \
    CONVERSIONS(s32, int, "w", suffix, mode)                                                       \
    CONVERSIONS(u32, uint, "wu", suffix, mode)                                                     \
    CONVERSIONS(s64, ll, "l", suffix, mode)                                                        \
    CONVERSIONS(u64, ull, "lu", suffix, mode)                                                      \
    DEFINE(f64, __nv_ll2double_##suffix, (s64 a), FROM_INTEGER(f64, "fcvt.d.l", mode, a))          \
    DEFINE(f64, __nv_ull2double_##suffix, (u64 a), FROM_INTEGER(f64, "fcvt.d.lu", mode, a))        \
    DEFINE(f32, __nv_double2float_##suffix, (f64 a), UNARY(f32, "fcvt.s.d", mode, a))              \
    DEFINE(f32, __nv_fmaf_##suffix, (f32 a, f32 b, f32 c), FUSED(f32, "fmadd.s", mode, a, b, c))   \
    DEFINE(f32, __nv_fmaf_ieee_##suffix, (f32 a, f32 b, f32 c), __nv_fmaf_##suffix(a, b, c))       \
    DEFINE(f64, __nv_fma_##suffix, (f64 a, f64 b, f64 c), FUSED(f64, "fmadd.d", mode, a, b, c))

EACH_ROUNDING(IN_MODE)

DEFINE(f64, __nv_int2double_rn, (s32 a), a)
DEFINE(f64, __nv_uint2double_rn, (u32 a), a)
DEFINE(f32, __nv_frsqrt_rn, (f32 a), (f32)(1 / __builtin_sqrt(a)))
DEFINE(f32, __nv_fast_fdividef, (f32 a, f32 b), a / b)
DEFINE(f32, __nv_saturatef, (f32 a), __builtin_fminf(__builtin_fmaxf(a, 0), 1))

DEFINE(s32, __nv_float_as_int, (f32 a), BITS_AS(s32, a))
DEFINE(u32, __nv_float_as_uint, (f32 a), BITS_AS(u32, a))
DEFINE(f32, __nv_int_as_float, (s32 a), BITS_AS(f32, a))
DEFINE(f32, __nv_uint_as_float, (u32 a), BITS_AS(f32, a))
DEFINE(s64, __nv_double_as_longlong, (f64 a), BITS_AS(s64, a))
DEFINE(f64, __nv_longlong_as_double, (s64 a), BITS_AS(f64, a))
DEFINE(s32, __nv_double2hiint, (f64 a), (s32)(BITS_AS(s64, a) >> 32))
DEFINE(s32, __nv_double2loint, (f64 a), (s32)BITS_AS(s64, a))
DEFINE(f64, __nv_hiloint2double, (u32 high, u32 low), BITS_AS(f64, (u64)high << 32 | low))

DEFINE(s32, __nv_isnanf, (f32 a), __builtin_isnan(a))
DEFINE(s32, __nv_isnand, (f64 a), __builtin_isnan(a))
DEFINE(s32, __nv_isinff, (f32 a), __builtin_isinf(a))
DEFINE(s32, __nv_isinfd, (f64 a), __builtin_isinf(a))
DEFINE(s32, __nv_finitef, (f32 a), __builtin_isfinite(a))
DEFINE(s32, __nv_isfinited, (f64 a), __builtin_isfinite(a))
DEFINE(s32, __nv_signbitf, (f32 a), BITS_AS(s32, a) < 0)
DEFINE(s32, __nv_signbitd, (f64 a), BITS_AS(s64, a) < 0)

DEFINE(f32, __nv_rintf, (f32 a), __builtin_rintf(a))
DEFINE(f64, __nv_rint, (f64 a), __builtin_rint(a))
DEFINE(s64, __nv_llrintf, (f32 a), __nv_float2ll_rn(a))
DEFINE(s64, __nv_llrint, (f64 a), __nv_double2ll_rn(a))

/* The engine is slow at rounding ties away from zero. Adding just under a half does the same. */
DEFINE(f32, __nv_roundf, (f32 a), __builtin_truncf(a + __builtin_copysignf(0x1.fffffep-2f, a)))
DEFINE(f64, __nv_round, (f64 a), __builtin_trunc(a + __builtin_copysign(0x1.fffffffffffffp-2, a)))
DEFINE(s64, __nv_llroundf, (f32 a), __nv_float2ll_rz(__nv_roundf(a)))
DEFINE(s64, __nv_llround, (f64 a), __nv_double2ll_rz(__nv_round(a)))
