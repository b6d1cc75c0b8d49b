/* Complex numbers, as pairs of floats or doubles. */
#pragma once

#include <math.h>

#include "vector_functions.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __RVSIMT_FUNCTION(type, name, parameters, ...)                                             \
    __RVSIMT_BOTH type name parameters                                                             \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

/* Division scales by the divisor's size first, so that its square does not overflow. */
#define __RVSIMT_COMPLEX(type, real, f)                                                            \
    __RVSIMT_FUNCTION(type, make_##type, (real x, real y), make_##real##2(x, y))                   \
    __RVSIMT_FUNCTION(real, cuCreal##f, (type a), a.x)                                             \
    __RVSIMT_FUNCTION(real, cuCimag##f, (type a), a.y)                                             \
    __RVSIMT_FUNCTION(real, cuCabs##f, (type a), hypot##f(a.x, a.y))                               \
    __RVSIMT_FUNCTION(type, cuConj##f, (type a), make_##type(a.x, -a.y))                           \
    __RVSIMT_FUNCTION(type, cuCadd##f, (type a, type b), make_##type(a.x + b.x, a.y + b.y))        \
    __RVSIMT_FUNCTION(type, cuCsub##f, (type a, type b), make_##type(a.x - b.x, a.y - b.y))        \
    __RVSIMT_FUNCTION(type, cuCmul##f, (type a, type b),                                           \
                      make_##type(a.x *b.x - a.y * b.y, a.x * b.y + a.y * b.x))                    \
    __RVSIMT_FUNCTION(type, cuCfma##f, (type a, type b, type c), cuCadd##f(cuCmul##f(a, b), c))    \
    __RVSIMT_BOTH type cuCdiv##f(type a, type b)                                                   \
    {                                                                                              \
        real size = fabs##f(b.x) + fabs##f(b.y);                                                   \
        type unit = make_##type(b.x / size, -b.y / size);                                          \
        type product = cuCmul##f(make_##type(a.x / size, a.y / size), unit);                       \
        real square = unit.x * unit.x + unit.y * unit.y;                                           \
        return make_##type(product.x / square, product.y / square);                                \
    }

__RVSIMT_COMPLEX(cuFloatComplex, float, f)
__RVSIMT_COMPLEX(cuDoubleComplex, double, )
__RVSIMT_FUNCTION(cuComplex, make_cuComplex, (float x, float y), make_float2(x, y))
__RVSIMT_FUNCTION(cuDoubleComplex, cuComplexFloatToDouble, (cuFloatComplex a),
                  make_double2(a.x, a.y))
__RVSIMT_FUNCTION(cuFloatComplex, cuComplexDoubleToFloat, (cuDoubleComplex a),
                  make_float2((float)a.x, (float)a.y))

#undef __RVSIMT_COMPLEX
