/* Tells, before an instruction issues, which lanes will get a NaN from operands that are none. */
#include <math.h>

#include "target-riscv-simt/debug.h"
#include "target-riscv-simt/isa/fetch.h"
#include "target-riscv-simt/isa/nan_sources.h"
#include "target-riscv-simt/warp/cpu.h"

static bool is_invalid_product(double a, double b)
{
    return (a == 0 && isinf(b)) || (isinf(a) && b == 0);
}

/* A fused product does not overflow, so it is infinite only if a factor is. */
static bool is_invalid_fused(double a, double b, double c)
{
    return is_invalid_product(a, b) || ((isinf(a) || isinf(b)) && isinf(c) && a * b != c);
}

static bool is_invalid(NanSource source, double a, double b, double c)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return false;
    switch (source) {
    case NAN_ADD:
        return isinf(a) && a == -b;
    case NAN_SUBTRACT:
        return isinf(a) && a == b;
    case NAN_MULTIPLY:
        return is_invalid_product(a, b);
    case NAN_DIVIDE:
        return (a == 0 && b == 0) || (isinf(a) && isinf(b));
    case NAN_ROOT:
        return a < 0;
    default:
        return is_invalid_fused(a, b, source == NAN_FUSED_ADD ? c : -c);
    }
}

static double value_of(uint64_t bits, FloatFormat format)
{
    union {
        uint64_t bits;
        double wide;
    } number = {float_convert(&(FloatEnv){.format = FLOAT_DOUBLE}, bits, format)};
    return number.wide;
}

static double operand(const Cpu *cpu, Register reg, unsigned lane, FloatFormat format)
{
    if (reg.file != FILE_FLOAT)
        return 0;
    uint64_t bits = cpu->isa.floats_in_integers ? cpu_integer(cpu, reg.number, lane)
                                                : cpu_float(cpu, reg.number, lane);
    return value_of(bits, format);
}

/* Lanes add in order, so each finds what the lower ones have left at its address. */
static void atomic_operands(const Memory *memory, const Cpu *cpu, const Insn *insn, LaneMask lanes,
                            unsigned lane, double *values)
{
    unsigned size = insn_access_size(insn);
    FloatFormat format = size == 8 ? FLOAT_DOUBLE : FLOAT_SINGLE;
    uint64_t address = cpu_integer(cpu, insn->rs1.number, lane), bits = 0;
    memory_peek(memory, wrap_to_xlen(address, cpu->xlen), &bits, size);
    values[0] = value_of(bits, format);
    FOR_EACH_LANE (other, lanes & lanes_below(lane + 1)) {
        if (cpu_integer(cpu, insn->rs1.number, other) != address)
            continue;
        values[1] = value_of(cpu_integer(cpu, insn->rs2.number, other), format);
        if (other != lane)
            values[0] = size == 8 ? values[0] + values[1] : (float)(values[0] + values[1]);
    }
}

static void describe(GString *text, NanSource source, const double *values)
{
    static const char signs[] = {
        [NAN_ADD] = '+',    [NAN_SUBTRACT] = '-',  [NAN_MULTIPLY] = '*',
        [NAN_DIVIDE] = '/', [NAN_FUSED_ADD] = '+', [NAN_FUSED_SUBTRACT] = '-'};
    if (source == NAN_ROOT)
        g_string_append_printf(text, "sqrt(%g)", values[0]);
    else if (source < NAN_ROOT)
        g_string_append_printf(text, "%g %c %g", values[0], signs[source], values[1]);
    else
        g_string_append_printf(text, "%g * %g %c %g", values[0], values[1], signs[source],
                               values[2]);
}

LaneMask debug_nan_makers(const Memory *memory, const Cpu *cpu, Path path, GString *formula)
{
    Insn insn;
    if (!insn_fetch(memory, path.pc, cpu->xlen, &insn) || !nan_source_of(insn.opcode))
        return 0;
    NanSource source = nan_source_of(insn.opcode);
    FloatFormat format = opcode_format_in(insn.opcode);
    LaneMask makers = 0;
    FOR_EACH_LANE (lane, path.lanes) {
        double values[] = {operand(cpu, insn.rs1, lane, format),
                           operand(cpu, insn.rs2, lane, format),
                           operand(cpu, insn.rs3, lane, format)};
        if (insn_has(&insn, ATOMIC))
            atomic_operands(memory, cpu, &insn, debug_path_of(cpu, lane).lanes, lane, values);
        if (!is_invalid(source, values[0], values[1], values[2]))
            continue;
        if (formula && !makers)
            describe(formula, source, values);
        makers |= lane_bit(lane);
    }
    return makers;
}
