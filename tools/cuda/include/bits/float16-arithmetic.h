/* Arithmetic on a 16-bit float and on its pair. See float16.h. A double has so many more digits
 * that rounding through it changes no sum, product, quotient or root. */

#define __RVSIMT_A(type) (type a)
#define __RVSIMT_AB(type) (type a, type b)
#define __RVSIMT_ABC(type) (type a, type b, type c)
#define __RVSIMT_OF_A(part) (a.part)
#define __RVSIMT_OF_AB(part) (a.part, b.part)
#define __RVSIMT_OF_ABC(part) (a.part, b.part, c.part)

/* Defines `one`, and `two`, which does the same to both halves of pairs. */
#define __RVSIMT_OPERATION(type, one, two, operands, ...)                                          \
    __RVSIMT_FUNCTION(type, one, __RVSIMT_##operands(__RVSIMT_ONE), __VA_ARGS__)                   \
    __RVSIMT_PAIR(two, __RVSIMT_##operands(__RVSIMT_TWO), one __RVSIMT_OF_##operands(x),           \
                  one __RVSIMT_OF_##operands(y))
#define __RVSIMT_SATURATED(name, operands, arguments)                                              \
    __RVSIMT_OPERATION(__RVSIMT_ONE, __h##name##_sat, __h##name##2_sat, operands,                  \
                       __builtin_fminf(__builtin_fmaxf(__h##name arguments, 0), 1))

#define __RVSIMT_BASIC(name, sign)                                                                 \
    __RVSIMT_OPERATION(__RVSIMT_ONE, __h##name, __h##name##2, AB, (double)a sign(double) b)        \
    __RVSIMT_OPERATION(__RVSIMT_ONE, __h##name##_rn, __h##name##2_rn, AB, __h##name(a, b))         \
    __RVSIMT_SATURATED(name, AB, (a, b))

__RVSIMT_BASIC(add, +)
__RVSIMT_BASIC(sub, -)
__RVSIMT_BASIC(mul, *)
__RVSIMT_OPERATION(__RVSIMT_ONE, __hdiv, __h2div, AB, (double)a / (double)b)
__RVSIMT_OPERATION(__RVSIMT_ONE, __hfma, __hfma2, ABC, __rvsimt_exact_sum((double)a *(double)b, c))
__RVSIMT_SATURATED(fma, ABC, (a, b, c))
__RVSIMT_OPERATION(__RVSIMT_ONE, __hfma_relu, __hfma2_relu, ABC,
                   (float)__hfma(a, b, c) < 0 ? __RVSIMT_ONE(0) : __hfma(a, b, c))
__RVSIMT_OPERATION(__RVSIMT_ONE, __hneg, __hneg2, A, -(float)a)
__RVSIMT_OPERATION(__RVSIMT_ONE, __habs, __habs2, A, __builtin_fabsf(a))
__RVSIMT_OPERATION(__RVSIMT_ONE, __hmin, __hmin2, AB, __builtin_fminf(a, b))
__RVSIMT_OPERATION(__RVSIMT_ONE, __hmax, __hmax2, AB, __builtin_fmaxf(a, b))
__RVSIMT_OPERATION(bool, __hisnan, __hisnan2, A, __builtin_isnan((float)a))
__RVSIMT_FUNCTION(int, __hisinf, (__RVSIMT_ONE a), __builtin_isinf_sign((float)a))

/* The forms that end in u hold for a NaN too. */
#define __RVSIMT_TEST(name, ...)                                                                   \
    __RVSIMT_OPERATION(bool, __h##name, __h##name##2, AB, __VA_ARGS__)                             \
    __RVSIMT_FUNCTION(bool, __hb##name##2, __RVSIMT_AB(__RVSIMT_TWO),                              \
                      __h##name(a.x, b.x) && __h##name(a.y, b.y))
#define __RVSIMT_COMPARISON(name, sign)                                                            \
    __RVSIMT_TEST(name, (float)a sign(float) b && !__hisnan(a) && !__hisnan(b))                    \
    __RVSIMT_TEST(name##u, (float)a sign(float) b || __hisnan(a) || __hisnan(b))

__RVSIMT_COMPARISON(eq, ==)
__RVSIMT_COMPARISON(ne, !=)
__RVSIMT_COMPARISON(lt, <)
__RVSIMT_COMPARISON(le, <=)
__RVSIMT_COMPARISON(gt, >)
__RVSIMT_COMPARISON(ge, >=)

/* ---- Operators. A program that has its own defines one of these macros. ---- */

#define __RVSIMT_OPERATOR(type, sign, function)                                                    \
    __RVSIMT_FUNCTION(type, operator sign, (const type &a, const type &b), function(a, b))         \
    __RVSIMT_FUNCTION(type &, operator sign##=, (type & a, const type &b), a = function(a, b))
#define __RVSIMT_RELATION(type, sign, function)                                                    \
    __RVSIMT_FUNCTION(bool, operator sign, (const type &a, const type &b), function(a, b))
#define __RVSIMT_OPERATORS(type, two, both, quotient)                                              \
    __RVSIMT_OPERATOR(type, +, __hadd##two)                                                        \
    __RVSIMT_OPERATOR(type, -, __hsub##two)                                                        \
    __RVSIMT_OPERATOR(type, *, __hmul##two)                                                        \
    __RVSIMT_OPERATOR(type, /, quotient)                                                           \
    __RVSIMT_FUNCTION(type, operator+, (const type &a), a)                                         \
    __RVSIMT_FUNCTION(type, operator-, (const type &a), __hneg##two(a))                            \
    __RVSIMT_RELATION(type, ==, both##eq##two)                                                     \
    __RVSIMT_RELATION(type, !=, both##neu##two)                                                    \
    __RVSIMT_RELATION(type, <, both##lt##two)                                                      \
    __RVSIMT_RELATION(type, <=, both##le##two)                                                     \
    __RVSIMT_RELATION(type, >, both##gt##two)                                                      \
    __RVSIMT_RELATION(type, >=, both##ge##two)

#if !defined(__CUDA_NO_HALF_OPERATORS__) && !defined(__CUDA_NO_BFLOAT16_OPERATORS__)
__RVSIMT_OPERATORS(__RVSIMT_ONE, , __h, __hdiv)
__RVSIMT_OPERATORS(__RVSIMT_TWO, 2, __hb, __h2div)
__RVSIMT_FUNCTION(__RVSIMT_ONE &, operator++, (__RVSIMT_ONE & a), a += 1)
__RVSIMT_FUNCTION(__RVSIMT_ONE &, operator--, (__RVSIMT_ONE & a), a -= 1)
#endif

/* ---- On the device alone ---- */

#ifdef __CUDA__
#define __RVSIMT_MATH(name, ...)                                                                   \
    __RVSIMT_DEFINE(__RVSIMT_ONE, h##name, (__RVSIMT_ONE a), __VA_ARGS__)                          \
    __RVSIMT_DEFINE(__RVSIMT_TWO, h2##name, (__RVSIMT_TWO a),                                      \
                    __RVSIMT_TWO(h##name(a.x), h##name(a.y)))
#define __RVSIMT_IN_FLOATS(name) __RVSIMT_MATH(name, name##f(a))

// clang-format off
__RVSIMT_IN_FLOATS(ceil) __RVSIMT_IN_FLOATS(cos) __RVSIMT_IN_FLOATS(exp) __RVSIMT_IN_FLOATS(exp10)
__RVSIMT_IN_FLOATS(exp2) __RVSIMT_IN_FLOATS(floor) __RVSIMT_IN_FLOATS(log) __RVSIMT_IN_FLOATS(log10)
__RVSIMT_IN_FLOATS(log2) __RVSIMT_IN_FLOATS(rint) __RVSIMT_IN_FLOATS(rsqrt) __RVSIMT_IN_FLOATS(sin)
__RVSIMT_IN_FLOATS(sqrt) __RVSIMT_IN_FLOATS(tanh) __RVSIMT_IN_FLOATS(trunc)
    // clang-format on
    __RVSIMT_MATH(rcp, 1 / (double)a) __RVSIMT_SHUFFLES(__RVSIMT_ONE)
        __RVSIMT_SHUFFLES(__RVSIMT_TWO)

            __RVSIMT_DEVICE __RVSIMT_ONE atomicAdd(__RVSIMT_ONE *place, __RVSIMT_ONE value)
{
    __RVSIMT_ONE_RAW old = {0};
    for (unsigned short seen;
         (seen = atomicCAS(&place->__x, old.x, __hadd(old, value).__x)) != old.x;)
        old.x = seen;
    return old;
}

/* CUDA too makes each half atomic by itself. */
__RVSIMT_DEFINE(__RVSIMT_TWO, atomicAdd, (__RVSIMT_TWO * place, __RVSIMT_TWO value),
                __RVSIMT_TWO(atomicAdd(&place->x, value.x), atomicAdd(&place->y, value.y)))
#endif
