/* PTX's float instructions. Those that may approximate are accurate here. */
#include "tools/cuda/include/bits/float16-rounding.h"
#include "tools/devlib/libclc.h"
#include "tools/devlib/rounding.h"

#define TWO_OPERANDS(name, type, format, modifier, mode)                                           \
    DEFINE(type, __ptx_##name##modifier##_##type, (type a, type b),                                \
           BINARY(type, "f" #name format, mode, a, b))

#define ARITHMETIC(type, format, modifier, mode)                                                   \
    TWO_OPERANDS(add, type, format, modifier, mode)                                                \
    TWO_OPERANDS(sub, type, format, modifier, mode)                                                \
    TWO_OPERANDS(mul, type, format, modifier, mode)                                                \
    TWO_OPERANDS(div, type, format, modifier, mode)                                                \
    DEFINE(type, __ptx_rcp##modifier##_##type, (type a), __ptx_div##modifier##_##type(1, a))       \
    DEFINE(type, __ptx_sqrt##modifier##_##type, (type a), UNARY(type, "fsqrt" format, mode, a))    \
    DEFINE(type, __ptx_fma##modifier##_##type, (type a, type b, type c),                           \
           FUSED(type, "fmadd" format, mode, a, b, c))                                             \
    DEFINE(type, __ptx_mad##modifier##_##type, (type a, type b, type c),                           \
           __ptx_fma##modifier##_##type(a, b, c))

#define IN_MODE(suffix, modifier, mode)                                                            \
    ARITHMETIC(f32, ".s", modifier, mode)                                                          \
    ARITHMETIC(f64, ".d", modifier, mode)                                                          \
    DEFINE(f32, __ptx_cvt##modifier##_f32_f64, (f64 a), UNARY(f32, "fcvt.s.d", mode, a))           \
    DEFINE(f32, __ptx_cvt##modifier##_f32_s32, (s32 a), FROM_INTEGER(f32, "fcvt.s.w", mode, a))    \
    DEFINE(f32, __ptx_cvt##modifier##_f32_u32, (u32 a), FROM_INTEGER(f32, "fcvt.s.wu", mode, a))   \
    DEFINE(f32, __ptx_cvt##modifier##_f32_s64, (s64 a), FROM_INTEGER(f32, "fcvt.s.l", mode, a))    \
    DEFINE(f32, __ptx_cvt##modifier##_f32_u64, (u64 a), FROM_INTEGER(f32, "fcvt.s.lu", mode, a))   \
    DEFINE(f64, __ptx_cvt##modifier##_f64_s32, (s32 a), a)                                         \
    DEFINE(f64, __ptx_cvt##modifier##_f64_u32, (u32 a), a)                                         \
    DEFINE(f64, __ptx_cvt##modifier##_f64_s64, (s64 a), FROM_INTEGER(f64, "fcvt.d.l", mode, a))    \
    DEFINE(f64, __ptx_cvt##modifier##_f64_u64, (u64 a), FROM_INTEGER(f64, "fcvt.d.lu", mode, a))   \
    NARROWING(f16, __RVSIMT_HALF, modifier, __RVSIMT_##suffix)                                     \
    NARROWING(bf16, __RVSIMT_BFLOAT16, modifier, __RVSIMT_##suffix)
#define NARROWING(type, fraction, modifier, rounding)                                              \
    DEFINE(u16, __ptx_cvt##modifier##_##type##_f32, (f32 a),                                       \
           __rvsimt_narrow(a, fraction, rounding))                                                 \
    DEFINE(u32, __ptx_cvt##modifier##_##type##x2_f32, (f32 a, f32 b),                              \
           (u32)__rvsimt_narrow(a, fraction, rounding) << 16 |                                     \
               __rvsimt_narrow(b, fraction, rounding))

EACH_ROUNDING(IN_MODE)

DEFINE(f64, __ptx_cvt_f64_f32, (f32 a), a)
DEFINE(f32, __ptx_cvt_f32_f16, (u16 a), __rvsimt_widen(a, __RVSIMT_HALF))
DEFINE(f32, __ptx_cvt_f32_bf16, (u16 a), __rvsimt_widen(a, __RVSIMT_BFLOAT16))
DEFINE(f32, __ptx_cvt_sat_f32_f32, (f32 a), __builtin_fminf(__builtin_fmaxf(a, 0), 1))

#define TO_WHOLE(type, format, modifier, mode, function)                                           \
    DEFINE(type, __ptx_cvt_##modifier##_##type##_##type, (type a), __builtin_##function(a))        \
    DEFINE(s32, __ptx_cvt_##modifier##_s32_##type, (type a),                                       \
           TO_INTEGER(s32, "fcvt.w" format, mode, a))                                              \
    DEFINE(u32, __ptx_cvt_##modifier##_u32_##type, (type a),                                       \
           TO_INTEGER(u32, "fcvt.wu" format, mode, a))                                             \
    DEFINE(s64, __ptx_cvt_##modifier##_s64_##type, (type a),                                       \
           TO_INTEGER(s64, "fcvt.l" format, mode, a))                                              \
    DEFINE(u64, __ptx_cvt_##modifier##_u64_##type, (type a),                                       \
           TO_INTEGER(u64, "fcvt.lu" format, mode, a))

/* The forms that end in u hold for a NaN too. */
#define COMPARISON(name, type, holds)                                                              \
    DEFINE(bool, __ptx_setp_##name##_##type, (type a, type b), holds)                              \
    DEFINE(bool, __ptx_setp_##name##u_##type, (type a, type b),                                    \
           (holds) | __builtin_isunordered(a, b))

#define OF_TYPE(type, format, f)                                                                   \
    TO_WHOLE(type, format, rni, "rne", rint)                                                       \
    TO_WHOLE(type, format, rzi, "rtz", trunc)                                                      \
    TO_WHOLE(type, format, rmi, "rdn", floor)                                                      \
    TO_WHOLE(type, format, rpi, "rup", ceil)                                                       \
    COMPARISON(eq, type, a == b)                                                                   \
    COMPARISON(ne, type, __builtin_islessgreater(a, b))                                            \
    COMPARISON(lt, type, a < b)                                                                    \
    COMPARISON(le, type, a <= b)                                                                   \
    COMPARISON(gt, type, a > b)                                                                    \
    COMPARISON(ge, type, a >= b)                                                                   \
    DEFINE(bool, __ptx_setp_nan_##type, (type a, type b), __builtin_isunordered(a, b))             \
    DEFINE(bool, __ptx_setp_num_##type, (type a, type b), !__builtin_isunordered(a, b))            \
    DEFINE(type, __ptx_selp_##type, (type a, type b, bool c), c ? a : b)                           \
    DEFINE(type, __ptx_neg_##type, (type a), -a)                                                   \
    DEFINE(type, __ptx_abs_##type, (type a), __builtin_fabs##f(a))                                 \
    DEFINE(type, __ptx_min_##type, (type a, type b), __builtin_fmin##f(a, b))                      \
    DEFINE(type, __ptx_max_##type, (type a, type b), __builtin_fmax##f(a, b))                      \
    DEFINE(type, __ptx_copysign_##type, (type sign, type a), __builtin_copysign##f(a, sign))       \
    DEFINE(type, __ptx_rsqrt_##type, (type a), 1 / __builtin_sqrt##f(a))

OF_TYPE(f32, ".s", f)
OF_TYPE(f64, ".d", )

DEFINE(f32, __ptx_sin_f32, (f32 a), sin(a))
DEFINE(f32, __ptx_cos_f32, (f32 a), cos(a))
DEFINE(f32, __ptx_lg2_f32, (f32 a), log2(a))
DEFINE(f32, __ptx_ex2_f32, (f32 a), exp2(a))
DEFINE(f32, __ptx_tanh_f32, (f32 a), tanh(a))
