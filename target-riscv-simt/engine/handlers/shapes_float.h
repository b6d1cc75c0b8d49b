/* Shapes of the float instructions: what both formats share, and a copy of the rest for each. */
#pragma once

#include <float.h>

#include "target-riscv-simt/engine/handlers/float_bits.h"

enum { INEXACT_BIT = 0, MIXED_ROUNDING = -1 };

/* In place of a count of float sources: there is one, and it is in the other format. */
enum { OTHER_FORMAT = -1 };

/* Carries out the instruction in the lanes that it can, and returns the lanes that are left. */
typedef LaneMask FloatAttempt(const Op *op, Cpu *cpu);

/* The floats that fit an integer format, and the host's int64_t, however they are rounded. */
typedef struct {
    double lowest, highest;
    bool is_word;
} SafeRange;

G_GNUC_UNUSED static const SafeRange to_i32 = {INT32_MIN, INT32_MAX, true},
                                     to_u32 = {0, UINT32_MAX, true},
                                     to_i64 = {-0x1p63, 0x1p63 - 1024, false},
                                     to_u64 = {0, 0x1p63 - 1024, false};

/* The lanes in which every source register holds the format that has `unit` bytes. In the other
 * lanes, some source reads as a NaN. */
ALWAYS_INLINE LaneMask in_format(const Op *op, const Cpu *cpu, unsigned unit, int sources)
{
    if (!sources)
        return ALL_LANES;
    LaneMask a = cpu->boxed[op->rs1], b = sources > 1 ? cpu->boxed[op->rs2] : a;
    LaneMask c = sources > 2 ? cpu->boxed[op->rs3] : a;
    return (unit == 4) != (sources == OTHER_FORMAT) ? a & b & c : ~(a | b | c);
}

/* The rounding mode of the active lanes, or MIXED_ROUNDING if they differ or it is invalid. */
ALWAYS_INLINE int common_rounding(const Op *op, const Cpu *cpu)
{
    if (op->rounding != ROUND_DYNAMIC)
        return op->rounding;
    int rounding = 0;
    for (unsigned bit = 0; bit < FRM_BITS; bit++) {
        LaneMask set = cpu->frm[bit] & active_lanes(cpu);
        if (set && set != active_lanes(cpu))
            return MIXED_ROUNDING;
        rounding |= (set != 0) << bit;
    }
    return rounding <= ROUND_NEAREST_AWAY ? rounding : MIXED_ROUNDING;
}

OUT_OF_LINE Budget finish_exactly(OP_PARAMS, LaneMask lanes)
{
    cpu->schedule.active.pc = op->pc;
    vector_unit_release();
    return float_execute(op, cpu, cpu->engine, lanes) ? run_next(OP_ARGS) : budget + op->refund;
}

OUT_OF_LINE Budget attempt_float(OP_PARAMS, FloatAttempt *attempt)
{
    LaneMask left = attempt(op, cpu);
    return left ? finish_exactly(OP_ARGS, left) : run_next(OP_ARGS);
}

#define F(name) name##_s
#define BUILTIN(name) __builtin_##name##f
#define real float
#define real_bits uint32_t
#define other_real double
#define PRECISION 24
#define SIGN_BIT ((real_bits)1 << 31)
#define SMALL 0x1p-100f
#define LARGE 0x1p126f
#include "target-riscv-simt/engine/handlers/semantics_float.h"
#include "target-riscv-simt/engine/handlers/shapes_float_format.h"

#define F(name) name##_d
#define BUILTIN(name) __builtin_##name
#define real double
#define real_bits uint64_t
#define other_real float
#define PRECISION 53
#define SIGN_BIT ((real_bits)1 << 63)
#define SMALL 0x1p-966
#define LARGE 0x1p1022
#include "target-riscv-simt/engine/handlers/semantics_float.h"
#include "target-riscv-simt/engine/handlers/shapes_float_format.h"

#define SHAPE_rounded(name, format, semantics, sources)                                            \
    OUT_OF_LINE LaneMask name##_carefully(const Op *op, Cpu *cpu)                                  \
    {                                                                                              \
        return round_carefully_##format(op, cpu, sem_##semantics##_##format, sources);             \
    }                                                                                              \
    DEFINE_FULL_AND_PARTIAL(name, shape_rounded_##format(OP_ARGS, sem_##semantics##_##format,      \
                                                         sources, name##_carefully))
#define SHAPE_select(name, format, semantics)                                                      \
    DEFINE_FULL_AND_PARTIAL(name, shape_select_##format(OP_ARGS, sem_##semantics##_##format))
#define SHAPE_compare(name, format, semantics)                                                     \
    DEFINE_FULL_AND_PARTIAL(name, shape_compare_##format(OP_ARGS, sem_##semantics##_##format))
#define SHAPE_to_integer(name, format, integer)                                                    \
    static LaneMask name##_attempt(const Op *op, Cpu *cpu)                                         \
    {                                                                                              \
        LaneMask left = to_small_integer_##format(op, cpu, (integer).lowest < 0);                  \
        return left ? to_large_integer_##format(op, cpu, left, &(integer)) : 0;                    \
    }                                                                                              \
    DEFINE_HANDLER(name, attempt_float(OP_ARGS, name##_attempt))
#define SHAPE_classify(name, format, ...) DEFINE_HANDLER(name, shape_classify_##format(OP_ARGS))
/* For what is too rare to be worth vector code. */
#define SHAPE_soft(name, ...) SHAPE_helper(name, float_execute_all)
