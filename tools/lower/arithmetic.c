/* Arithmetic that a GPU does otherwise than RISC-V. */
#include <float.h>

#include "tools/lower/passes.h"

static bool is_integer(Type type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

/* RISC-V takes the count modulo the width, where PTX shifts everything out. */
static void clamp_shift(Value shift)
{
    Value value = LLVMGetOperand(shift, 0), count = LLVMGetOperand(shift, 1);
    Type type = LLVMTypeOf(shift);
    if (!is_integer(type))
        return;
    Builder builder = builder_before(shift);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(shift);
    Value most = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);
    Value fits = LLVMBuildICmp(builder, LLVMIntULE, count, most, "");
    if (LLVMIsAConstantInt(fits) && !LLVMIsNull(fits))
        return;
    Value beyond =
        opcode == LLVMAShr ? LLVMBuildAShr(builder, value, most, "") : LLVMConstNull(type);
    Value within = LLVMBuildBinOp(builder, opcode, value, count, "");
    replace_instruction(shift, LLVMBuildSelect(builder, fits, within, beyond, ""));
}

/* PTX saturates. A NaN gives 0, or just the top bit if either type has 64 bits. */
static void saturate_conversion(Module module, Value conversion, const char *saturating)
{
    Value real = LLVMGetOperand(conversion, 0);
    Type type = LLVMTypeOf(conversion);
    if (!is_integer(type) || LLVMGetIntTypeWidth(type) > 64)
        return;
    Builder builder = builder_before(conversion);
    Value result = build_call(
        builder, intrinsic(module, saturating, (Type[]){type, LLVMTypeOf(real)}, 2), &real, 1);
    if (type == I64 || LLVMTypeOf(real) == LLVMDoubleType()) {
        Value top_bit = LLVMConstInt(type, (uint64_t)1 << (LLVMGetIntTypeWidth(type) - 1), false);
        Value is_nan = LLVMBuildFCmp(builder, LLVMRealUNO, real, real, "");
        result = LLVMBuildSelect(builder, is_nan, top_bit, result, "");
    }
    replace_instruction(conversion, result);
}

void define_arithmetic(Module module)
{
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
                clamp_shift(instruction);
            else if (opcode == LLVMFPToSI)
                saturate_conversion(module, instruction, "llvm.fptosi.sat");
            else if (opcode == LLVMFPToUI)
                saturate_conversion(module, instruction, "llvm.fptoui.sat");
        }
    }
}

/* LLVM would choose between floats with a branch, which splits the warp. */
static void select_in_integers(Value select, Type bits)
{
    Builder builder = builder_before(select);
    Value chosen =
        LLVMBuildSelect(builder, LLVMGetOperand(select, 0),
                        LLVMBuildBitCast(builder, LLVMGetOperand(select, 1), bits, ""),
                        LLVMBuildBitCast(builder, LLVMGetOperand(select, 2), bits, ""), "");
    replace_instruction(select, LLVMBuildBitCast(builder, chosen, LLVMTypeOf(select), ""));
}

void remove_float_branches(Module module)
{
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            Type type = LLVMTypeOf(instruction);
            if (LLVMIsASelectInst(instruction) &&
                (type == LLVMFloatType() || type == LLVMDoubleType()))
                select_in_integers(instruction, type == LLVMFloatType() ? I32 : I64);
        }
    }
}

static void convert_half(Module module, Value conversion)
{
    Builder builder = builder_before(conversion);
    Value operand = LLVMGetOperand(conversion, 0), result;
    Type type = LLVMTypeOf(conversion), bits = LLVMInt16Type(), real = LLVMDoubleType();
    if (type == LLVMHalfType()) {
        Value narrow =
            need_function(module, "__rvsimt_to_half", LLVMFunctionType(bits, &real, 1, false));
        operand = LLVMBuildFPCast(builder, operand, real, "");
        result = LLVMBuildBitCast(builder, build_call(builder, narrow, &operand, 1), type, "");
    } else {
        Value widen = need_function(module, "__rvsimt_from_half",
                                    LLVMFunctionType(LLVMFloatType(), &bits, 1, false));
        operand = LLVMBuildBitCast(builder, operand, bits, "");
        result = LLVMBuildFPCast(builder, build_call(builder, widen, &operand, 1), type, "");
    }
    replace_instruction(conversion, result);
}

void convert_halves_by_call(Module module)
{
    run_passes(module, "function(scalarizer)");
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_INSTRUCTION (each, function) {
            if ((LLVMIsAFPTruncInst(each) && LLVMTypeOf(each) == LLVMHalfType()) ||
                (LLVMIsAFPExtInst(each) && LLVMTypeOf(LLVMGetOperand(each, 0)) == LLVMHalfType()))
                convert_half(module, each);
        }
    }
}

static bool is_float_arithmetic(Value instruction)
{
    Type type = LLVMTypeOf(instruction);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    return type == LLVMFloatType() &&
           (LLVMIsABinaryOperator(instruction) || LLVMIsAIntrinsicInst(instruction));
}

static void flush_result(Module module, Value instruction)
{
    Type type = LLVMTypeOf(instruction);
    Builder builder = builder_before(instruction);
    Value result = LLVMInstructionClone(instruction);
    LLVMInsertIntoBuilder(builder, result);
    Value size = build_call(builder, intrinsic(module, "llvm.fabs", &type, 1), &result, 1);
    Value zero = build_call(builder, intrinsic(module, "llvm.copysign", &type, 1),
                            (Value[]){LLVMConstNull(type), result}, 2);
    Value is_tiny = LLVMBuildFCmp(builder, LLVMRealOLT, size, LLVMConstReal(type, FLT_MIN), "");
    replace_instruction(instruction, LLVMBuildSelect(builder, is_tiny, zero, result, ""));
}

void flush_subnormals(Module module)
{
    static const char mode[] = "denormal-fp-math-f32";
    FOR_EACH_FUNCTION (function, module) {
        if (!LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, mode,
                                           strlen(mode)))
            continue;
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, mode, strlen(mode));
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (is_float_arithmetic(instruction))
                flush_result(module, instruction);
        }
    }
}
