/* What --check cannot tell from machine code, told by hints; see docs/simt-extension.md. */
#include "emu/base/abi.h"
#include "tools/lower/passes.h"

static void build_hint(Builder builder, const char *text, const char *constraints, Value *operands,
                       unsigned count)
{
    Type type = LLVMFunctionType(LLVMVoidType(), (Type[]){I64, I64}, count, false);
    LLVMBuildCall2(builder, type,
                   LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                    true, false, LLVMInlineAsmDialectATT, false),
                   operands, count, "");
}

void mark_array(Builder builder, Value start, uint64_t size)
{
    build_hint(builder, "slt x0, $0, $1", "r,r",
               (Value[]){LLVMBuildPtrToInt(builder, start, I64, ""), word(size)}, 2);
}

/* Its lifetime goes, so that no other variable shares the gaps. */
static void surround_with_gaps(Module module, Value variable)
{
    uint64_t size = size_of(module, LLVMGetAllocatedType(variable));
    g_autoptr(GPtrArray) users = instructions_using(variable);
    for (guint i = 0; i < users->len; i++) {
        if (LLVMIsAIntrinsicInst(users->pdata[i]) &&
            g_str_has_prefix(name_of(LLVMGetCalledValue(users->pdata[i])), "llvm.lifetime"))
            LLVMInstructionEraseFromParent(users->pdata[i]);
    }
    Value whole = LLVMBuildAlloca(builder_before(variable),
                                  LLVMArrayType2(I8, size + 2 * RVSIMT_ARRAY_GAP), "");
    LLVMSetAlignment(whole, LLVMGetAlignment(variable));
    Builder builder = builder_at_start(function_of(variable));
    Value start = build_offset(builder, whole, RVSIMT_ARRAY_GAP);
    mark_array(builder, start, size);
    replace_instruction(variable, start);
}

static bool is_local_array(Value instruction)
{
    return LLVMIsAAllocaInst(instruction) && LLVMIsConstant(LLVMGetOperand(instruction, 0)) &&
           LLVMGetOperand(instruction, 0) ==
               LLVMConstInt(LLVMTypeOf(LLVMGetOperand(instruction, 0)), 1, false) &&
           LLVMGetTypeKind(LLVMGetAllocatedType(instruction)) == LLVMArrayTypeKind &&
           LLVMGetAlignment(instruction) <= RVSIMT_ARRAY_GAP;
}

static bool is_volatile_access(Value instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction));
}

void leave_marks(Module module)
{
    FOR_EACH_FUNCTION (function, module) {
        g_autoptr(GPtrArray) arrays = g_ptr_array_new();
        for (Value each = first_instruction(function); each && LLVMIsAAllocaInst(each);
             each = next_instruction(each)) {
            if (is_local_array(each))
                g_ptr_array_add(arrays, each);
        }
        for (guint i = 0; i < arrays->len; i++)
            surround_with_gaps(module, arrays->pdata[i]);
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (is_volatile_access(instruction))
                build_hint(builder_before(LLVMGetNextInstruction(instruction)), "slti x0, x0, 1",
                           "", NULL, 0);
        }
    }
}
