/* The definition of the float instructions that compute, for any operands and rounding modes. */
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/isa/encoding.h"

typedef struct {
    uint64_t a, b, c;
    FloatFormat format;
    uint64_t sign; /* the format's sign bit */
} Operands;

typedef uint64_t Definition(FloatEnv *env, Operands in);

#define DEFINE(name, result)                                                                       \
    static uint64_t exact_##name(FloatEnv *env G_GNUC_UNUSED, Operands in)                         \
    {                                                                                              \
        return result;                                                                             \
    }

/* clang-format off */
DEFINE(add,      float_add(env, in.a, in.b))
DEFINE(sub,      float_add(env, in.a, in.b ^ in.sign))
DEFINE(mul,      float_mul(env, in.a, in.b))
DEFINE(div,      float_div(env, in.a, in.b))
DEFINE(sqrt,     float_sqrt(env, in.a))
DEFINE(madd,     float_fma(env, in.a, in.b, in.c))
DEFINE(msub,     float_fma(env, in.a, in.b, in.c ^ in.sign))
DEFINE(nmsub,    float_fma(env, in.a ^ in.sign, in.b, in.c))
DEFINE(nmadd,    float_fma(env, in.a ^ in.sign, in.b, in.c ^ in.sign))
DEFINE(sgnj,     (in.a & ~in.sign) | (in.b & in.sign))
DEFINE(sgnjn,    (in.a & ~in.sign) | (~in.b & in.sign))
DEFINE(sgnjx,    in.a ^ (in.b & in.sign))
DEFINE(min,      float_min(env, in.a, in.b))
DEFINE(max,      float_max(env, in.a, in.b))
DEFINE(eq,       float_eq(env, in.a, in.b))
DEFINE(lt,       float_lt(env, in.a, in.b))
DEFINE(le,       float_le(env, in.a, in.b))
DEFINE(class,    float_classify(env->format, in.a))
DEFINE(to_i32,   float_to_integer(env, in.a, INTEGER_I32))
DEFINE(to_u32,   float_to_integer(env, in.a, INTEGER_U32))
DEFINE(to_i64,   float_to_integer(env, in.a, INTEGER_I64))
DEFINE(to_u64,   float_to_integer(env, in.a, INTEGER_U64))
DEFINE(from_i32, float_from_integer(env, in.a, INTEGER_I32))
DEFINE(from_u32, float_from_integer(env, in.a, INTEGER_U32))
DEFINE(from_i64, float_from_integer(env, in.a, INTEGER_I64))
DEFINE(from_u64, float_from_integer(env, in.a, INTEGER_U64))
DEFINE(convert,  float_convert(env, in.a, in.format))
DEFINE(from_bits, in.a & ~float_box(env->format))
DEFINE(constant, float_listed_constant(env->format, (unsigned)in.a))
DEFINE(minm,     float_minimum(env, in.a, in.b))
DEFINE(maxm,     float_maximum(env, in.a, in.b))
DEFINE(round,    float_round(env, in.a))
DEFINE(roundnx,  float_round_exactly(env, in.a))
DEFINE(ltq,      float_lt_quietly(env, in.a, in.b))
DEFINE(leq,      float_le_quietly(env, in.a, in.b))
DEFINE(to_i32_modular, float_to_word_modular(env, in.a))
/* clang-format on */

typedef struct {
    Definition *definition;
    FloatFormat format;
} FloatInsn;

enum { FORMAT_h = FLOAT_HALF, FORMAT_s = FLOAT_SINGLE, FORMAT_d = FLOAT_DOUBLE };

static const FloatInsn float_insns[OP_ILLEGAL] = {
#define INSN(...)
#define FLOAT(name, pattern, operands, xlens, extension, properties, shape, format, operation,     \
              ...)                                                                                 \
    [OP_##name] = {exact_##operation, (FloatFormat)FORMAT_##format},
#include "target-riscv-simt/isa/insns.def"
};

/* A value that is not NaN-boxed reads as the canonical NaN. */
static uint64_t read_float(const Cpu *cpu, unsigned reg, unsigned lane, FloatFormat format)
{
    uint64_t bits = cpu_float(cpu, reg, lane), box = float_box(format);
    return bits >= box ? bits - box : float_canonical_nan(format);
}

/* Of an integer rs1 and the immediate, the one that the instruction lacks is zero. */
static Operands read_operands(const Op *op, const Cpu *cpu, unsigned lane, bool from_float)
{
    FloatFormat format = opcode_format_in(op->opcode);
    return (Operands){from_float ? read_float(cpu, op->rs1, lane, format)
                                 : cpu_integer(cpu, op->rs1, lane) | (uint64_t)op->immediate,
                      read_float(cpu, op->rs2, lane, format),
                      read_float(cpu, op->rs3, lane, format), format, float_sign_bit(format)};
}

/* `blank` says which operands are float registers. */
static void execute_in_lane(const Op *op, Cpu *cpu, unsigned lane, const Insn *blank)
{
    const FloatInsn *insn = &float_insns[op->opcode];
    Rounding rounding = op->rounding == ROUND_DYNAMIC ? cpu_frm(cpu, lane) : op->rounding;
    FloatEnv env = {insn->format, rounding, 0};
    uint64_t result =
        insn->definition(&env, read_operands(op, cpu, lane, blank->rs1.file == FILE_FLOAT));
    if (blank->rd.file == FILE_FLOAT)
        cpu_set_float(cpu, op->rd, lane, float_box(insn->format) | result);
    else
        cpu_set_integer(cpu, op->rd, lane, result);
    for (unsigned flags = env.flags; flags; flags &= flags - 1)
        cpu->flags[__builtin_ctz(flags)] |= lane_bit(lane);
}

bool float_execute(const Op *op, Cpu *cpu, Engine *engine, LaneMask lanes)
{
    /* 5, 6 and 7 are no rounding modes. */
    LaneMask invalid = lanes & cpu->frm[2] & (cpu->frm[1] | cpu->frm[0]);
    if (op->rounding == ROUND_DYNAMIC && invalid)
        return raise_fault(op, cpu, engine,
                           (Fault){.kind = FAULT_BAD_ROUNDING_MODE, .lanes = invalid});
    Insn blank = insn_blank(op->opcode);
    FOR_EACH_LANE (lane, lanes)
        execute_in_lane(op, cpu, lane, &blank);
    return true;
}

bool float_execute_all(const Op *op, Cpu *cpu, Engine *engine)
{
    return float_execute(op, cpu, engine, cpu->schedule.active.lanes);
}

/* ---- Moves, which ignore NaN-boxing ---- */

bool float_move_from_half(const Op *op, Cpu *cpu, Engine *engine G_GNUC_UNUSED)
{
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes)
        cpu_set_integer(cpu, op->rd, lane, (uint64_t)(int16_t)cpu_float(cpu, op->rs1, lane));
    return true;
}

bool float_move_from_high_word(const Op *op, Cpu *cpu, Engine *engine G_GNUC_UNUSED)
{
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes)
        cpu_set_integer(cpu, op->rd, lane, cpu_float(cpu, op->rs1, lane) >> 32);
    return true;
}

bool float_move_from_pair(const Op *op, Cpu *cpu, Engine *engine G_GNUC_UNUSED)
{
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes)
        cpu_set_float(cpu, op->rd, lane,
                      cpu_integer(cpu, op->rs2, lane) << 32 | cpu_integer(cpu, op->rs1, lane));
    return true;
}
