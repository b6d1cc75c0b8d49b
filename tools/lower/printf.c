/* The device library's __rvsimt_print gets a word for each scalar, and for each element of a
 * vector. Floats become doubles. */
#include "tools/lower/passes.h"

static Value to_word(Builder builder, Value scalar)
{
    switch (LLVMGetTypeKind(LLVMTypeOf(scalar))) {
    case LLVMIntegerTypeKind:
        return LLVMBuildIntCast2(builder, scalar, I64, true, "");
    case LLVMPointerTypeKind:
        return LLVMBuildPtrToInt(builder, scalar, I64, "");
    default:
        return LLVMBuildBitCast(builder, LLVMBuildFPCast(builder, scalar, LLVMDoubleType(), ""),
                                I64, "");
    }
}

static GPtrArray *words_of(Value call)
{
    GPtrArray *words = g_ptr_array_new();
    Builder builder = builder_before(call);
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
        Value argument = LLVMGetOperand(call, i);
        bool is_vector = LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMVectorTypeKind;
        if (!is_vector)
            g_ptr_array_add(words, to_word(builder, argument));
        for (unsigned n = 0; is_vector && n < LLVMGetVectorSize(LLVMTypeOf(argument)); n++)
            g_ptr_array_add(
                words, to_word(builder, LLVMBuildExtractElement(builder, argument, word(n), "")));
    }
    return words;
}

static void pack(Module module, Value call)
{
    g_autoptr(GPtrArray) words = words_of(call);
    Value array =
        LLVMBuildAlloca(builder_at_start(function_of(call)), LLVMArrayType2(I64, words->len), "");
    Builder builder = builder_before(call);
    for (guint i = 0; i < words->len; i++)
        LLVMBuildStore(builder, words->pdata[i],
                       build_offset(builder, array, i * (int64_t)sizeof(uint64_t)));
    Value print = need_function(module, "__rvsimt_print",
                                LLVMFunctionType(I32, (Type[]){POINTER, POINTER, I64}, 3, false));
    Value format = LLVMBuildPointerCast(builder, LLVMGetOperand(call, 0), POINTER, "");
    replace_instruction(call,
                        build_call(builder, print, (Value[]){format, array, word(words->len)}, 3));
}

void pack_printf_arguments(Module module)
{
    Value function = LLVMGetNamedFunction(module, "printf");
    if (!function || !LLVMIsDeclaration(function))
        return;
    while (LLVMGetFirstUse(function))
        pack(module, LLVMGetUser(LLVMGetFirstUse(function)));
    LLVMDeleteFunction(function);
}
