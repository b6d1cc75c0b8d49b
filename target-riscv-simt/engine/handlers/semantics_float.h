/* The easy cases of the float instructions, for one lane, in the host's arithmetic. Included once
 * per format, by shapes_float.h. helpers/float.c defines the instructions and takes all other
 * cases.
 *
 * The host always rounds to nearest even, and its flags are not per lane. So each operation also
 * finds the sign of its rounding error, by error-free transformations. That gives the inexact flag
 * and the directed roundings. */

typedef struct {
    real a, b, c;
    other_real other; /* rs1 in the other format */
    xreg integer;     /* rs1 as an integer register */
} F(Inputs);

typedef struct {
    real value; /* rounded to nearest even */
    bool easy;  /* the value is right, and only the inexact flag can be raised */
    real error; /* has the sign of the true result minus the value; 0 or a NaN if they are equal */
    bool sure;  /* like easy, and the error is right too; it also covers exact zeros */
} F(Estimate);

ALWAYS_INLINE real_bits F(to_bits)(real value)
{
    real_bits bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ALWAYS_INLINE real F(from_bits)(real_bits bits)
{
    real value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ALWAYS_INLINE real F(magnitude)(real value)
{
    return BUILTIN(fabs)(value);
}

/* Not within two exponents of either end of the range, so neither tiny nor infinite nor NaN. */
ALWAYS_INLINE bool F(is_ordinary)(real value)
{
    real_bits one = (real_bits)1 << (PRECISION - 1);
    return ((F(to_bits)(value) + 2 * one) & (SIGN_BIT - 4 * one)) != 0;
}

/* Sums of values below LARGE cannot overflow; errors of products above SMALL cannot underflow. */
ALWAYS_INLINE bool F(is_bounded)(real value)
{
    return F(magnitude)(value) < LARGE;
}

ALWAYS_INLINE bool F(is_moderate)(real value)
{
    return F(is_bounded)(value) & (F(magnitude)(value) >= SMALL);
}

ALWAYS_INLINE bool F(is_infinite)(real value)
{
    return F(magnitude)(value) == BUILTIN(inf)();
}

/* Knuth's two-sum: a + b is exactly sum + the result. */
ALWAYS_INLINE real F(sum_error)(real a, real b, real sum)
{
    real b_part = sum - a;
    return (a - (sum - b_part)) + (b - b_part);
}

/* A subnormal sum is always exact. So is a sum with an infinite operand, which is common in tables
 * of distances. */
ALWAYS_INLINE F(Estimate) F(sem_add)(F(Inputs) in)
{
    real sum = in.a + in.b;
    bool bounded = F(is_bounded)(sum);
    bool infinite = F(is_infinite)(sum) & ((sum == in.a) | (sum == in.b));
    return (F(Estimate)){sum, bounded, F(sum_error)(in.a, in.b, sum),
                         (bounded & F(is_bounded)(in.a)) | infinite};
}

ALWAYS_INLINE F(Estimate) F(sem_sub)(F(Inputs) in)
{
    return F(sem_add)((F(Inputs)){.a = in.a, .b = -in.b});
}

ALWAYS_INLINE F(Estimate) F(sem_mul)(F(Inputs) in)
{
    real product = in.a * in.b;
    bool infinite = F(is_infinite)(product) & (F(is_infinite)(in.a) | F(is_infinite)(in.b));
    bool exact_zero = (product == 0) & ((in.a == 0) | (in.b == 0));
    return (F(Estimate)){product, F(is_ordinary)(product), BUILTIN(fma)(in.a, in.b, -product),
                         F(is_moderate)(product) | exact_zero | infinite};
}

ALWAYS_INLINE F(Estimate) F(sem_div)(F(Inputs) in)
{
    real quotient = in.a / in.b;
    real remainder = BUILTIN(fma)(-quotient, in.b, in.a);
    real error = F(from_bits)(F(to_bits)(remainder) ^ (F(to_bits)(in.b) & SIGN_BIT));
    bool exact_zero = (in.a == 0) & (remainder == 0);
    return (F(Estimate)){quotient, F(is_ordinary)(quotient), error,
                         (F(is_moderate)(quotient) & F(is_moderate)(in.a)) | exact_zero};
}

ALWAYS_INLINE F(Estimate) F(sem_sqrt)(F(Inputs) in)
{
    real root = BUILTIN(sqrt)(in.a);
    return (F(Estimate)){root, root < LARGE, BUILTIN(fma)(-root, root, in.a),
                         ((in.a >= SMALL) & (in.a < LARGE)) | (in.a == 0)};
}

/* The error has the sign of a * b - (value - c). Each of those two is a rounded number plus an
 * exact remainder, and rounding keeps order, so the remainders decide only between equals. */
ALWAYS_INLINE F(Estimate) F(sem_madd)(F(Inputs) in)
{
    real value = BUILTIN(fma)(in.a, in.b, in.c);
    real product = in.a * in.b, rest = value - in.c;
    real remainders = BUILTIN(fma)(in.a, in.b, -product) - F(sum_error)(value, -in.c, rest);
    bool infinite =
        F(is_infinite)(value) & (F(is_infinite)(in.a) | F(is_infinite)(in.b) | (value == in.c));
    bool product_known = F(is_moderate)(product) | (in.a == 0) | (in.b == 0);
    return (F(Estimate)){value, F(is_ordinary)(value),
                         product == rest ? remainders : product - rest,
                         (F(is_bounded)(value) & product_known) | infinite};
}

ALWAYS_INLINE F(Estimate) F(sem_msub)(F(Inputs) in)
{
    return F(sem_madd)((F(Inputs)){.a = in.a, .b = in.b, .c = -in.c});
}

ALWAYS_INLINE F(Estimate) F(sem_nmsub)(F(Inputs) in)
{
    return F(sem_madd)((F(Inputs)){.a = -in.a, .b = in.b, .c = in.c});
}

ALWAYS_INLINE F(Estimate) F(sem_nmadd)(F(Inputs) in)
{
    return F(sem_madd)((F(Inputs)){.a = -in.a, .b = in.b, .c = -in.c});
}

/* A double holds any word exactly. */
ALWAYS_INLINE F(Estimate) F(from_exact_double)(double exact, bool valid)
{
    real value = (real)exact;
    return (F(Estimate)){value, valid, (real)(exact - (double)value), valid};
}

ALWAYS_INLINE F(Estimate) F(sem_from_i32)(F(Inputs) in)
{
    F(Estimate) estimate = F(from_exact_double)((int32_t)in.integer, true);
    estimate.value = (real)(int32_t)in.integer; /* the same, and sooner */
    return estimate;
}

ALWAYS_INLINE F(Estimate) F(sem_from_u32)(F(Inputs) in)
{
    return F(from_exact_double)(unsigned_to_double((uint32_t)in.integer), true);
}

/* Converts a 64-bit integer by adding its halves as doubles. For a single, the sum is first rounded
 * to odd, so that rounding it again gives the right result. */
ALWAYS_INLINE F(Estimate) F(from_halves)(double high, uint32_t low)
{
    double upper = high * 0x1p32, lower = unsigned_to_double(low);
    double sum = upper + lower, error = lower - (sum - upper);
    if (PRECISION > FLT_MANT_DIG)
        return (F(Estimate)){(real)sum, true, (real)error, true};
    union {
        double value;
        uint64_t bits;
    } odd = {sum};
    odd.bits = (odd.bits - (error * sum < 0)) | (error != 0);
    return F(from_exact_double)(odd.value, true);
}

ALWAYS_INLINE F(Estimate) F(sem_from_i64)(F(Inputs) in)
{
    return F(from_halves)((int32_t)((uint64_t)in.integer >> 32), (uint32_t)in.integer);
}

ALWAYS_INLINE F(Estimate) F(sem_from_u64)(F(Inputs) in)
{
    return F(from_halves)(unsigned_to_double((uint64_t)in.integer >> 32), (uint32_t)in.integer);
}

ALWAYS_INLINE F(Estimate) F(sem_convert)(F(Inputs) in)
{
    F(Estimate) estimate = F(from_exact_double)(in.other, false);
    estimate.easy = F(is_ordinary)(estimate.value);
    estimate.sure = F(is_moderate)(estimate.value) | (in.other == 0);
    return estimate;
}

/* The functions below are right for any operands but NaNs. */

/* The bits of fclass run from negative infinity, through the zeros, up to positive infinity. */
ALWAYS_INLINE real_bits F(sem_class)(real a)
{
    real_bits size = F(to_bits)(a) & ~SIGN_BIT, least_normal = (real_bits)1 << (PRECISION - 1);
    real_bits steps =
        (real_bits)(size != 0) + (size >= least_normal) + (size == SIGN_BIT - least_normal);
    return (real_bits)1 << (F(to_bits)(a) & SIGN_BIT ? 3 - steps : 4 + steps);
}

ALWAYS_INLINE real_bits F(sem_sgnj)(real a, real b)
{
    return (F(to_bits)(a) & ~SIGN_BIT) | (F(to_bits)(b) & SIGN_BIT);
}

ALWAYS_INLINE real_bits F(sem_sgnjn)(real a, real b)
{
    return F(sem_sgnj)(a, b) ^ SIGN_BIT;
}

ALWAYS_INLINE real_bits F(sem_sgnjx)(real a, real b)
{
    return F(to_bits)(a) ^ (F(to_bits)(b) & SIGN_BIT);
}

/* Equal operands differ at most in the sign of zero, and -0 counts as the smaller. */
ALWAYS_INLINE real_bits F(sem_min)(real a, real b)
{
    return F(to_bits)(a < b ? a : b) | F(to_bits)(b < a ? b : a);
}

ALWAYS_INLINE real_bits F(sem_max)(real a, real b)
{
    return F(to_bits)(a > b ? a : b) & F(to_bits)(b > a ? b : a);
}

ALWAYS_INLINE bool F(sem_eq)(real a, real b)
{
    return a == b;
}

ALWAYS_INLINE bool F(sem_lt)(real a, real b)
{
    return a < b;
}

ALWAYS_INLINE bool F(sem_le)(real a, real b)
{
    return a <= b;
}

/* What to add to a truncated value to round it, given the fraction that was cut off. The conditions
 * are integers, because gcc cannot vectorise a mixture of bools that vary by lane and bools that do
 * not. */
ALWAYS_INLINE int32_t F(rounding_step)(int32_t truncated, real fraction, Rounding rounding)
{
    static const struct {
        int32_t nearest, ties_away, up, down;
    } modes[] = {[ROUND_NEAREST_EVEN] = {1, 0, 0, 0},
                 [ROUND_DOWN] = {0, 0, 0, 1},
                 [ROUND_UP] = {0, 0, 1, 0},
                 [ROUND_NEAREST_AWAY] = {1, 1, 0, 0}};
    real half = (real)0.5, size = F(magnitude)(fraction);
    int32_t tie_goes_away = (modes[rounding].ties_away | truncated) & 1;
    int32_t away = modes[rounding].nearest & ((size > half) | ((size == half) & tie_goes_away));
    return ((fraction > 0) & (away | modes[rounding].up)) -
           ((fraction < 0) & (away | modes[rounding].down));
}
