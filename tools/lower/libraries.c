/* Links in what device code calls: the device library, and libclc for mathematics. */
#include "tools/lower/passes.h"

#define NVVM_PREFIX "llvm.nvvm."

/* The library's versions of these call the C library's, so they need other names. */
static const char *const wrapped[] = {"printf", "malloc", "free", NULL};

/* Those that the guest runtime defines, and that compiled C++ calls without being asked. */
static const char *const from_runtime[] = {"__cxa_pure_virtual", NULL};

/* A new declaration leaves the old one's attributes behind, which an intrinsic would keep. */
static void call_instead(Value function, const char *name)
{
    LLVMReplaceAllUsesWith(function, need_function(LLVMGetGlobalParent(function), name,
                                                   LLVMGlobalGetValueType(function)));
    LLVMDeleteFunction(function);
}

/* llvm.nvvm.a.b becomes the library's __nvvm_a_b. */
static void bind_intrinsics(Module module)
{
    FOR_EACH_FUNCTION (function, module) {
        if (!g_str_has_prefix(name_of(function), NVVM_PREFIX))
            continue;
        g_autofree char *name =
            g_strconcat("__nvvm_", name_of(function) + strlen(NVVM_PREFIX), NULL);
        call_instead(function, g_strdelimit(name, ".", '_'));
    }
}

static void bind_wrappers(Module module)
{
    for (const char *const *name = wrapped; *name; name++) {
        Value function = LLVMGetNamedFunction(module, *name);
        g_autofree char *wrapper = g_strconcat("__rvsimt_", *name, NULL);
        if (function && LLVMIsDeclaration(function))
            call_instead(function, wrapper);
    }
}

static bool is_missing(Value symbol)
{
    return LLVMIsDeclaration(symbol) && !g_str_has_prefix(name_of(symbol), "llvm.") &&
           !g_strv_contains(from_runtime, name_of(symbol)) && address_space(symbol) != SHARED_SPACE;
}

static Value first_use(Value symbol)
{
    g_autoptr(GPtrArray) users = instructions_using(symbol);
    return users->len ? users->pdata[0] : NULL;
}

static void check_defined(Value symbol, bool is_in_library)
{
    const char *name = name_of(symbol);
    if (!is_missing(symbol) || is_in_library)
        return;
    Value where = first_use(symbol);
    if (g_str_has_prefix(name, "__nvvm_") && strstr(name, "mma"))
        refuse(where, "rvsimt has no tensor cores; multiply with ordinary arithmetic");
    if (g_str_has_prefix(name, "__nvvm_") || g_str_has_prefix(name, "__nv_"))
        refuse(where, "rvsimt lacks the built-in function '%s'; see docs/cuda-support.md", name);
    if (g_str_has_prefix(name, "cuda"))
        refuse(where,
               "device code calls %s, and rvsimt has no device runtime or launches from "
               "kernels; make the call on the host",
               name);
    refuse(where,
           "device code uses '%s', which is not defined for the device; if another file "
           "defines it, compile both with -rdc=true",
           demangle(name));
}

/* Linking takes such a definition only if it is used. */
static Module open_library(const char *path)
{
    Module library = read_bitcode(path, true);
    FOR_EACH_FUNCTION (function, library) {
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    }
    FOR_EACH_GLOBAL (global, library) {
        if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
            LLVMSetLinkage(global, LLVMLinkOnceAnyLinkage);
    }
    return library;
}

static bool lacks_mangled_function(Module module)
{
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function) && g_str_has_prefix(name_of(function), "_Z"))
            return true;
    }
    return false;
}

/* It is slow to open, so that is done only if need be. */
static bool link_libclc(Module module, const Libraries *libraries)
{
    if (!lacks_mangled_function(module))
        return false;
    link_into(module, open_library(libraries->libclc));
    bind_intrinsics(module);
    return true;
}

void link_cuda_libraries(Module module, const Libraries *libraries)
{
    Module library = open_library(libraries->device_library);
    translate_ptx(module, library);
    bind_intrinsics(module);
    bind_wrappers(module);
    FOR_EACH_FUNCTION (function, module)
        check_defined(function, LLVMGetNamedFunction(library, name_of(function)));
    FOR_EACH_GLOBAL (global, module)
        check_defined(global, false);
    link_into(module, library);
    if (link_libclc(module, libraries))
        link_into(module, open_library(libraries->device_library));
}

static void check_opencl_symbol(Value symbol)
{
    if (is_missing(symbol) && !g_str_has_prefix(name_of(symbol), "__rvsimt_") &&
        !g_str_has_prefix(name_of(symbol), "__nv") && !g_str_has_prefix(name_of(symbol), "__ubsan"))
        refuse(first_use(symbol), "'%s' is used, but neither the program nor rvsimt defines it",
               demangle(name_of(symbol)));
}

void link_opencl_libraries(Module module, const Libraries *libraries)
{
    link_into(module, open_library(libraries->opencl));
    link_libclc(module, libraries);
    FOR_EACH_FUNCTION (function, module)
        check_opencl_symbol(function);
    FOR_EACH_GLOBAL (global, module)
        check_opencl_symbol(global);
    convert_halves_by_call(module);
    link_into(module, open_library(libraries->device_library));
}
