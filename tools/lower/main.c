/* rvsimt-lower: turns the nvptx64 bitcode that clang makes of GPU code into an RV64 object file.
 * It is a program of its own so that nothing else links LLVM. docs/cuda-internals.md explains. */
#include <stdio.h>

#include "tools/lower/passes.h"

static const char usage[] =
    "Usage: rvsimt-lower cuda OUTPUT.o DEVICE_LIBRARY.bc INPUT.bc...\n"
    "       rvsimt-lower opencl OUTPUT.o DEVICE_LIBRARY.bc BUILT_INS.bc INPUT.bc...\n"
    "       rvsimt-lower cuda-host OUTPUT.bc UNIT_NAME INPUT.bc\n"
    "       rvsimt-lower has-managed INPUT.bc\n"
    "rvsimt-nvcc and the OpenCL driver run this for you.\n";

static Module read_all(char **paths)
{
    Module module = read_bitcode(*paths, false);
    while (*++paths)
        link_into(module, read_bitcode(*paths, false));
    return module;
}

/* Shared variables are placed last, so that the optimiser still knows them apart. */
static void finish(Program *program, const char *output)
{
    Module module = program->module;
    retarget(module);
    keep_only_exports(program);
    protect_shared_variables(module);
    run_passes(module, "default<O2>,function(scalarizer)");

    remove_float_branches(module);
    leave_marks(module);
    study_kernels(program);
    place_shared_variables(program);
    describe_coordinates(module);
    write_export_table(program);
    write_object(module, output);
}

static void lower_cuda(const char *output, const Libraries *libraries, char **inputs)
{
    Program program = {read_all(inputs), g_ptr_array_new()};
    Module module = program.module;
    rewrite_kernels(&program);
    retarget(module);
    redirect_managed_on_device(&program);
    export_variables(&program);
    keep_only_exports(&program);

    compute_coordinates(module);
    define_arithmetic(module);
    link_cuda_libraries(module, libraries);
    export_library_state(&program);
    finish(&program, output);
}

static void lower_opencl(const char *output, const Libraries *libraries, char **inputs)
{
    Program program = {read_all(inputs), g_ptr_array_new()};
    rewrite_kernels(&program);
    retarget(program.module);
    keep_only_exports(&program);

    flush_subnormals(program.module);
    pack_printf_arguments(program.module);
    link_opencl_libraries(program.module, libraries);
    define_range(&program);
    finish(&program, output);
}

/* Under -rdc, the host's code registers itself through a function that the device link defines.
 * clang names that after the source file alone, which need not be unique. */
static void adapt_host(const char *output, const char *unit, const char *input)
{
    static const char registrar[] = "__cudaRegisterLinkedBinary";
    Module module = read_bitcode(input, false);
    redirect_managed_on_host(module);
    FOR_EACH_FUNCTION (function, module) {
        if (g_str_has_prefix(name_of(function), registrar))
            set_name(function, g_strconcat(registrar, "_", unit, NULL));
    }
    FOR_EACH_IN (alias, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias) {
        if (g_str_has_prefix(name_of(alias), "__fatbinwrap"))
            LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    write_bitcode(module, output);
}

int main(int argc, char **argv)
{
    target_initialise();
    if (argc >= 5 && g_str_equal(argv[1], "cuda"))
        lower_cuda(argv[2], &(Libraries){argv[3], LIBCLC, NULL}, argv + 4);
    else if (argc >= 6 && g_str_equal(argv[1], "opencl"))
        lower_opencl(argv[2], &(Libraries){argv[3], LIBCLC, argv[4]}, argv + 5);
    else if (argc == 5 && g_str_equal(argv[1], "cuda-host"))
        adapt_host(argv[2], argv[3], argv[4]);
    else if (argc == 3 && g_str_equal(argv[1], "has-managed"))
        puts(has_managed_variables(read_bitcode(argv[2], true)) ? "yes" : "no");
    else
        return fputs(usage, stderr), EXIT_FAILURE;
    return EXIT_SUCCESS;
}
