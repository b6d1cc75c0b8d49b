/* The input is the text of an asm statement. It is either refused with a message, or becomes a
 * function that LLVM's verifier accepts. */
#include <llvm-c/Analysis.h>
#include <setjmp.h>

#include "tests/fuzz/fuzz.h"
#include "tools/lower/passes.h"

static jmp_buf refusal;

/* The linker puts this in the place of `refuse`, which would end the process. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
G_GNUC_PRINTF(2, 3) _Noreturn void __wrap_refuse(Value where G_GNUC_UNUSED, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    longjmp(refusal, 1);
}

/* rvsimt-lower is a short-lived tool, and does not free what it needs until its end. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void)
{
    return 1;
}

/* $0 and $1 are results, and $2 to $5 an integer, a wide one, a float and a pointer. */
static Module module_with(const char *text)
{
    static const char constraints[] = "=r,=f,r,l,f,l,~{memory}";
    Type inputs[] = {I32, I64, LLVMFloatType(), POINTER}, outputs[] = {I32, LLVMFloatType()};
    Type type = LLVMFunctionType(LLVMStructType(outputs, 2, false), inputs, 4, false);
    Module module = LLVMModuleCreateWithName("fuzz");
    Value function = LLVMAddFunction(module, "user", type), arguments[G_N_ELEMENTS(inputs)];
    Value assembly = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                      true, false, LLVMInlineAsmDialectATT, false);
    Builder builder = builder_at_end(LLVMAppendBasicBlock(function, ""));
    LLVMGetParams(function, arguments);
    LLVMBuildRet(builder,
                 LLVMBuildCall2(builder, type, assembly, arguments, G_N_ELEMENTS(arguments), ""));
    return module;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Module library;
    library = library ?: read_bitcode(DEVICE_LIBRARY, true);
    char *text = g_strndup((const char *)data, size);
    Module module = module_with(text);
    if (!setjmp(refusal)) {
        translate_ptx(module, library);
        LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    }
    LLVMDisposeModule(module);
    g_free(text);
    return 0;
}

void fuzz_seeds(GPtrArray *seeds)
{
    static const char *const statements[] = {
        "bfe.u32 $0, $2, 8, 5; mul.wide.s32 $3, ${2}, -3; add.rp.f32 $1, $4, 0f00000001;",
        ("{ .reg .u32 i<2>; .reg .pred p; // count\n again${:uid}: add.u32 i0, i0, 1;\n"
         "setp.lt.u32 p, i0, %laneid; @p bra again${:uid}; @!p mov.b64 {$0, i1}, $3; }"),
        "{ .reg .pred p; shfl.sync.up.b32 $0|p, $2, 2, 0, -1; selp.u32 $0, $0, 99, !p; }",
        "ld.global.nc.L2::128B.v2.f32 {$1, _}, [$5+8]; st.shared.v2.f32 [$2-4], {$4, 0.5};",
        "atom.acquire.gpu.add.f32 $1, [$5], $4; cvta.to.shared.u64 $3, $5; /* done */",
        /* Each of these is wrong in a way of its own. */
        ".reg .u32 r<99999999999>;",
        "// caf\xe9\n add.f32 $1, !$4, $4;",
        "add.u32 $0, [$5], 1;",
        ".reg .u32 {,};",
        "ld.v2.u32 $0|, [$5];",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        g_ptr_array_add(seeds, g_bytes_new_static(statements[i], strlen(statements[i])));
}
