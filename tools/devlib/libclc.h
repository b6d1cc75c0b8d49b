/* The functions of libclc that the device library uses. They are written for GPUs, and so choose
 * between results where a C library would branch. */
#pragma once

#include "tools/devlib/devlib.h"

// clang-format off
#define EACH_UNARY_OF_LIBCLC(X)                                                                    \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(cospi) X(erf)      \
    X(expm1) X(log) X(log10) X(log1p) X(log2) X(sin) X(sinh) X(sinpi) X(tan) X(tanh)
/* Their float forms flush subnormal results to zero. */
#define EACH_FLUSHING_OF_LIBCLC(X) X(erfc) X(exp) X(exp10) X(exp2)
#define EACH_BINARY_OF_LIBCLC(X) X(atan2) X(hypot) X(pow)
// clang-format on

/* In the module these have OpenCL's mangled names. */
#define OVERLOADED __attribute__((overloadable, const))
#define DECLARE_UNARY(name)                                                                        \
    OVERLOADED f32 name(f32 x);                                                                    \
    OVERLOADED f64 name(f64 x);
#define DECLARE_BINARY(name)                                                                       \
    OVERLOADED f32 name(f32 x, f32 y);                                                             \
    OVERLOADED f64 name(f64 x, f64 y);

EACH_UNARY_OF_LIBCLC(DECLARE_UNARY)
EACH_FLUSHING_OF_LIBCLC(DECLARE_UNARY)
EACH_BINARY_OF_LIBCLC(DECLARE_BINARY)
