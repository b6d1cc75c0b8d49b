/* Shapes of the float instructions, included once per format by shapes_float.h. Each does the lanes
 * with ordinary values in vector code, and leaves the others to soft float. */

#define UNIT ((unsigned)sizeof(real))

typedef F(Estimate) F(RoundedSemantics)(F(Inputs) in);

ALWAYS_INLINE const real *F(reals)(Cpu *cpu, unsigned reg)
{
    return (const real *)float_row(cpu, reg, UNIT);
}

ALWAYS_INLINE F(Inputs) F(inputs)(const Op *op, Cpu *cpu, size_t lane)
{
    return (F(Inputs)){F(reals)(cpu, op->rs1)[lane], F(reals)(cpu, op->rs2)[lane],
                       F(reals)(cpu, op->rs3)[lane],
                       ((const other_real *)float_row(cpu, op->rs1, sizeof(other_real)))[lane],
                       integer_row(cpu, op->rs1)->x[lane]};
}

/* Turns results that were rounded to nearest into those of a directed `rounding`, by moving each by
 * at most one unit in the last place. Returns the lanes whose results are now right. */
OUT_OF_LINE LaneMask F(redirect)(Row *values, const Row *errors, int rounding)
{
    if (rounding == MIXED_ROUNDING || rounding == ROUND_NEAREST_AWAY)
        return 0;
    real_bits away_sign = rounding == ROUND_DOWN ? SIGN_BIT : 0;
    bool directed = rounding != ROUND_TO_ZERO;
    FOR_ALL_LANES (lane) {
        real_bits value = row_get(values, UNIT, lane), error = row_get(errors, UNIT, lane);
        bool inexact = F(magnitude)(F(from_bits)(error)) > 0,
             too_large = ((value ^ error) & SIGN_BIT) != 0;
        bool away = directed & ((value & SIGN_BIT) == away_sign);
        row_set(values, UNIT, lane,
                value + (inexact & away & !too_large) - (inexact & !away & too_large));
    }
    /* Rounding down also changes the sign of a sum that is exactly zero. */
    return rounding == ROUND_DOWN ? LANES_WHERE(lane, UNIT, ((const real *)values)[lane] != 0)
                                  : ALL_LANES;
}

/* Writes the results and inexact flags of the lanes that it can, and returns the other lanes. */
SHARED_STEP LaneMask F(commit_sure_lanes)(const Op *op, Cpu *cpu, Row *values, const Row *errors,
                                          const Row *sure, LaneMask well_formed)
{
    LaneMask done = active_lanes(cpu) & row_signs(sure, UNIT) & well_formed;
    LaneMask inexact = LANES_WHERE(lane, UNIT, F(magnitude)(((const real *)errors)[lane]) > 0);
    if (unlikely(active_lanes(cpu) & ~cpu->nearest[op->rounding]))
        done &= F(redirect)(values, errors, common_rounding(op, cpu));
    if (done == cpu->all_lanes)
        row_copy(float_row(cpu, op->rd, UNIT), values, UNIT);
    else
        row_blend(float_row(cpu, op->rd, UNIT), values, UNIT, done);
    float_written(cpu, op->rd, UNIT, done);
    cpu->flags[INEXACT_BIT] |= done & inexact;
    return active_lanes(cpu) & ~done;
}

/* Works out the inexact flag and any rounding mode. Returns the lanes that it could not do. */
ALWAYS_INLINE LaneMask F(round_carefully)(const Op *op, Cpu *cpu, F(RoundedSemantics) * semantics,
                                          int sources)
{
    Row values, errors, sure;
    FOR_ALL_LANES (lane) {
        F(Estimate) estimate = semantics(F(inputs)(op, cpu, lane));
        ((real *)&values)[lane] = estimate.value;
        ((real *)&errors)[lane] = estimate.error;
        row_set_truth(&sure, UNIT, lane, estimate.sure);
    }
    return F(commit_sure_lanes)(op, cpu, &values, &errors, &sure,
                                in_format(op, cpu, UNIT, sources));
}

ALWAYS_INLINE Budget F(finish)(OP_PARAMS, const Row *result)
{
    unsigned reg = op->rd;
    LaneMask lanes = active_lanes(cpu);
    row_commit(cpu, float_row(cpu, reg, UNIT), result, UNIT, is_whole(cpu));
    float_written(cpu, reg, UNIT, lanes);
    return run_next(OP_ARGS);
}

/* The inexact flag is sticky, and most threads soon have it set. From then on, while they round to
 * nearest, the rounding error need not be computed. */
ALWAYS_INLINE Budget F(shape_rounded)(OP_PARAMS, F(RoundedSemantics) * semantics, int sources,
                                      FloatAttempt *carefully)
{
    LaneMask needs_no_flags =
        cpu->flags[INEXACT_BIT] & cpu->nearest[op->rounding] & in_format(op, cpu, UNIT, sources);
    if (unlikely(active_lanes(cpu) & ~needs_no_flags))
        return attempt_float(OP_ARGS, carefully);
    Row values, hard;
    FOR_ALL_LANES (lane) {
        F(Estimate) estimate = semantics(F(inputs)(op, cpu, lane));
        ((real *)&values)[lane] = estimate.value;
        row_set_truth(&hard, UNIT, lane, !estimate.easy);
    }
    if (unlikely(row_any(&hard, UNIT, active_lanes(cpu))))
        return attempt_float(OP_ARGS, carefully);
    return F(finish)(OP_ARGS, &values);
}

SHARED_STEP bool F(has_nan_operand)(const Op *op, Cpu *cpu)
{
    const real *a = F(reals)(cpu, op->rs1), *b = F(reals)(cpu, op->rs2);
    return (active_lanes(cpu) & ~in_format(op, cpu, UNIT, 2)) ||
           !IN_ACTIVE_LANES(cpu, lane, UNIT, !__builtin_isunordered(a[lane], b[lane]));
}

ALWAYS_INLINE Budget F(shape_select)(OP_PARAMS, real_bits (*semantics)(real a, real b))
{
    if (unlikely(F(has_nan_operand)(op, cpu)))
        return finish_exactly(OP_ARGS, active_lanes(cpu));
    const real *a = F(reals)(cpu, op->rs1), *b = F(reals)(cpu, op->rs2);
    Row result;
    FOR_ALL_LANES (lane)
        row_set(&result, UNIT, lane, semantics(a[lane], b[lane]));
    return F(finish)(OP_ARGS, &result);
}

ALWAYS_INLINE Budget F(shape_compare)(OP_PARAMS, bool (*semantics)(real a, real b))
{
    if (unlikely(F(has_nan_operand)(op, cpu)))
        return finish_exactly(OP_ARGS, active_lanes(cpu));
    const real *a = F(reals)(cpu, op->rs1), *b = F(reals)(cpu, op->rs2);
    Row result;
    FOR_ALL_LANES (lane)
        result.x[lane] = semantics(a[lane], b[lane]);
    return finish_integer(OP_ARGS, &result, is_whole(cpu));
}

ALWAYS_INLINE Budget F(shape_classify)(OP_PARAMS)
{
    const real *a = F(reals)(cpu, op->rs1);
    if (unlikely((active_lanes(cpu) & ~in_format(op, cpu, UNIT, 1)) ||
                 !IN_ACTIVE_LANES(cpu, lane, UNIT, !__builtin_isnan(a[lane]))))
        return finish_exactly(OP_ARGS, active_lanes(cpu));
    Row result;
    FOR_ALL_LANES (lane)
        result.x[lane] = (xreg)F(sem_class)(a[lane]);
    return finish_integer(OP_ARGS, &result, is_whole(cpu));
}

/* Converts the values that fit a signed word, whose result is the same in every integer format.
 * Returns the lanes that are left. */
OUT_OF_LINE LaneMask F(to_small_integer)(const Op *op, Cpu *cpu, bool is_signed)
{
    int rounding = common_rounding(op, cpu);
    if (rounding == MIXED_ROUNDING)
        return active_lanes(cpu);
    const real *a = F(reals)(cpu, op->rs1);
    real lowest = is_signed ? (real)-0x1p31 : 0, highest = (real)(0x1p31 - 128);
    Row fits, truncated, fractions, result;
    FOR_ALL_LANES (lane) {
        bool fit = (a[lane] >= lowest) & (a[lane] <= highest);
        int32_t whole_part = (int32_t)F(from_bits)(F(to_bits)(a[lane]) & -(real_bits)fit);
        row_set_truth(&fits, UNIT, lane, fit);
        truncated.u32[lane] = (uint32_t)whole_part;
        ((real *)&fractions)[lane] = a[lane] - (real)whole_part;
    }
    const real *fraction = (const real *)&fractions;
    if (rounding != ROUND_TO_ZERO) {
        FOR_ALL_LANES (lane)
            truncated.u32[lane] +=
                F(rounding_step)((int32_t)truncated.u32[lane], fraction[lane], rounding);
    }
    FOR_ALL_LANES (lane)
        result.x[lane] = (xreg)(int32_t)truncated.u32[lane];
    LaneMask done = active_lanes(cpu) & row_signs(&fits, UNIT) & in_format(op, cpu, UNIT, 1);
    row_blend(integer_row(cpu, op->rd), &result, sizeof(xreg), done);
    cpu->flags[INEXACT_BIT] |= done & LANES_WHERE(lane, UNIT, fraction[lane] != 0);
    return active_lanes(cpu) & ~done;
}

/* Converts, one by one, those of `lanes` whose values are in the range. Returns the others. */
OUT_OF_LINE LaneMask F(to_large_integer)(const Op *op, Cpu *cpu, LaneMask lanes,
                                         const SafeRange *range)
{
    int rounding = common_rounding(op, cpu);
    FOR_EACH_LANE (lane, rounding == MIXED_ROUNDING ? 0 : lanes & in_format(op, cpu, UNIT, 1)) {
        real value = F(reals)(cpu, op->rs1)[lane];
        if (!(value >= range->lowest && value <= range->highest))
            continue;
        int64_t truncated = (int64_t)value;
        real fraction = value - (real)truncated;
        xreg result = (xreg)(truncated + F(rounding_step)((int32_t)truncated, fraction, rounding));
        integer_row(cpu, op->rd)->x[lane] = range->is_word ? word(result) : result;
        cpu->flags[INEXACT_BIT] |= (LaneMask)(fraction != 0) << lane;
        lanes &= ~lane_bit(lane);
    }
    return lanes;
}

#undef UNIT
#undef F
#undef BUILTIN
#undef real
#undef real_bits
#undef other_real
#undef PRECISION
#undef SIGN_BIT
#undef SMALL
#undef LARGE
