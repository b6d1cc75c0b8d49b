/* What --check cannot tell from machine code, told by hints; see docs/simt-extension.md. */
#include <inttypes.h>

#include "emu/base/abi.h"
#include "tools/lower/passes.h"

static Value build_hint(Builder builder, Type result, const char *text, const char *constraints,
                        Value *operands, unsigned count)
{
    Type type = LLVMFunctionType(result, (Type[]){result, I64}, count, false);
    return LLVMBuildCall2(builder, type,
                          LLVMGetInlineAsm(type, text, strlen(text), constraints,
                                           strlen(constraints), true, false,
                                           LLVMInlineAsmDialectATT, false),
                          operands, count, "");
}

Value mark_array(Builder builder, Value start, Value size)
{
    return build_hint(builder, LLVMTypeOf(start), "slt x0, $0, $2", "=r,0,r",
                      (Value[]){start, size}, 2);
}

static bool is_accessed_by(Value pointer, Value user)
{
    return LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer);
}

/* Such an element is best reached from sp, and needs no checking. */
static bool is_fixed_element(Value array, uint64_t size, Value user)
{
    if (!LLVMIsAGetElementPtrInst(user))
        return is_accessed_by(array, user);
    Value offset = LLVMGetOperand(user, 1);
    bool is_fixed = LLVMGetGEPSourceElementType(user) == I8 && LLVMIsAConstantInt(offset) &&
                    LLVMConstIntGetZExtValue(offset) < size;
    for (LLVMUseRef use = LLVMGetFirstUse(user); is_fixed && use; use = LLVMGetNextUse(use))
        is_fixed = is_accessed_by(user, LLVMGetUser(use));
    return is_fixed;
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
    Value marked = mark_array(builder, start, word(size));
    g_autoptr(GPtrArray) others = instructions_using(variable);
    for (guint i = 0; i < others->len; i++) {
        Value user = others->pdata[i];
        for (int at = 0; at < LLVMGetNumOperands(user); at++) {
            if (LLVMGetOperand(user, at) == variable && !is_fixed_element(variable, size, user))
                LLVMSetOperand(user, at, marked);
        }
    }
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
                build_hint(builder_before(LLVMGetNextInstruction(instruction)), LLVMVoidType(),
                           "slti x0, x0, 1", "", NULL, 0);
        }
    }
}

/* The name in the source: clang puts that of the function before it. */
static const char *last_part(const char *name)
{
    const char *part = name + strlen(name);
    while (part > name && !strchr(":.", part[-1]))
        part--;
    return part;
}

void name_shared_variable(Value kernel, Value variable, uint64_t depth)
{
    Module module = LLVMGetGlobalParent(variable);
    Type type = LLVMGlobalGetValueType(variable);
    g_autofree char *whole_name = demangle(name_of(variable));
    /* LLVM numbers those whose names clash. */
    g_autoptr(GRegex) number = g_regex_new("\\.[0-9]+$|\"", 0, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(number, whole_name, -1, 0, "", 0, NULL);
    g_autoptr(GString) symbol = g_string_new(NULL);
    g_string_printf(symbol, "__rvsimt_shared %s %" PRIu64 " %s", name_of(kernel), depth,
                    last_part(name));
    for (Type part = type; LLVMGetTypeKind(part) == LLVMArrayTypeKind;)
        g_string_append_printf(symbol, " %" PRIu64,
                               size_of(module, part = LLVMGetElementType(part)));
    g_autofree char *text =
        g_strdup_printf(".set \"%s\", %" PRIu64 "\n", symbol->str, size_of(module, type));
    LLVMAppendModuleInlineAsm(module, text, strlen(text));
}
