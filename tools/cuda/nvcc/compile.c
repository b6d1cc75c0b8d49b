/* Compiles one source. A .cu file is compiled twice, for the device and then for the host, whose
 * object file gets the device's code. */
#include <unistd.h>

#include "tools/cuda/nvcc/steps.h"

#define CLANG "clang-" LLVM_MAJOR

static char *joined(const char *option, const char *value)
{
    return g_strconcat(option, value, NULL);
}

static void add_common(Command *command, const Request *request, Language language)
{
    /* Ours comes first, in case a makefile names the folder of a real toolkit. */
    command_add(command, joined("-I", own_file("cuda/include")), "-D__NVCC__",
                "-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_VER_BUILD__=0",
                "-D__rvsimt__", NULL);
    command_add_all(command, request->common);
    bool is_old = language == SOURCE_CUDA && request->standard &&
                  g_regex_match_simple("98|03", request->standard, 0, 0);
    if (request->standard && (language == SOURCE_C) == !strstr(request->standard, "++"))
        command_add(command, joined("-std=", is_old ? "c++11" : request->standard), NULL);
    if (isatty(STDERR_FILENO))
        command_add(command, "-fdiagnostics-color", NULL);
}

static void add_output(Command *command, const Request *request, const char *target,
                       const char *output)
{
    const GPtrArray *flags = request->dependencies;
    command_add_all(command, flags);
    if (request->goal != GOAL_TEXT) {
        g_autofree char *stem =
            g_strndup(target, (size_t)((strrchr(target, '.') ?: strchr(target, 0)) - target));
        command_add(command, "-c", NULL);
        if (flags->len && !request_has_flag(flags, "-MF"))
            command_add(command, "-MF", joined(stem, ".d"), NULL);
        if (flags->len && !request_has_flag(flags, "-MT"))
            command_add(command, "-MQ", target, NULL);
    }
    if (output)
        command_add(command, "-o", output, NULL);
}

Command *host_command(const Request *request, Language language)
{
    const char *usual = language == SOURCE_C ? "gcc" : "g++", *named = request->host_compiler;
    if (named && g_file_test(named, G_FILE_TEST_IS_DIR))
        named = g_build_filename(named, usual, NULL);
    Command *command = command_new(named ?: usual, NULL);
    command_add_all(command, request->host);
    return command;
}

static void compile_for_host_alone(const Request *request, const Input *source, const char *output)
{
    Command *command = host_command(request, source->language);
    add_common(command, request, source->language);
    command_add(command, request->debugs_host ? "-g" : "-g1", "-x",
                source->language == SOURCE_C ? "c" : "c++", source->text, NULL);
    add_output(command, request, output, output);
    command_run(command);
}

/* ---- CUDA ---- */

typedef struct {
    const Request *request;
    const char *source, *output;
    char *name;       /* that no other compilation has */
    GPtrArray *mends; /* see mend_chevrons */
} Unit;

static char *name_unit(const Unit *unit)
{
    g_autoptr(GString) facts = g_string_new(g_canonicalize_filename(unit->source, NULL));
    g_string_append(facts, g_canonicalize_filename(unit->request->output ?: ".", NULL));
    for (guint i = 0; i < unit->request->common->len; i++)
        g_string_append(facts, unit->request->common->pdata[i]);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, facts->str, -1);
}

static Command *clang_command(const Unit *unit, const char *side)
{
    const Request *request = unit->request;
    /* The version chooses the calls that register and launch kernels. */
    Command *command =
        command_new(CLANG, "-x", "cuda", side, "-nocudainc", "-nocudalib",
                    "--cuda-path=/nonexistent", "-Xclang", "-target-sdk-version=11.0",
                    g_strdup_printf("--cuda-gpu-arch=sm_%u", request->architecture),
                    "-Qunused-arguments", "-D__CUDACC__", "-D__CUDACC_EXTENDED_LAMBDA__",
                    "-D__CUDACC_RELAXED_CONSTEXPR__", "-include", "cuda_runtime.h", NULL);
    /* Both halves must give a static kernel one name, but the driver tells only the device's. */
    command_add(command, joined("-cuid=", unit->name), "-Xclang", joined("-cuid=", unit->name),
                NULL);
    /* nvcc lets all of these pass. */
    command_add(command, "-Xclang", "-fcuda-allow-variadic-functions", "-Wno-c++11-narrowing",
                "-Wno-register", "-Wno-reserved-user-defined-literal", "-Wno-non-pod-varargs",
                "-Wno-missing-template-arg-list-after-template-kw",
                "-Wno-enum-constexpr-conversion", "-Wno-dynamic-exception-spec",
                "-Wno-vla-cxx-extension", "-Wno-unknown-warning-option", "-Wno-pass-failed", NULL);
    if (request->is_relocatable)
        command_add(command, "-fgpu-rdc", "-D__CUDACC_RDC__", NULL);
    add_common(command, request, SOURCE_CUDA);
    command_add_all(command, unit->mends);
    command_add(command, unit->source, NULL);
    return command;
}

/* The optimiser runs later, for RV64. Warnings are left to the host's pass, which sees it all too.
 */
static Command *device_command(const Unit *unit)
{
    const Request *request = unit->request;
    Command *command = clang_command(unit, "--cuda-device-only");
    command_add(command, "-w", "-Xclang", "-disable-llvm-passes", "-Xclang", "-target-feature",
                "-Xclang", "+ptx70", "-fno-builtin-printf", request->debugs_device ? "-O0" : "-O2",
                "--cuda-noopt-device-debug", NULL);
    /* CUDA programs, and CUB itself, read memory as one type that they have written as another. */
    command_add(command, "-fno-strict-aliasing", NULL);
    if (request->debugs_device || request->debugs_host)
        command_add(command, "-g", NULL);
    else /* the second option keeps the names of all functions */
        command_add(command, "-gline-tables-only", "-Xclang", "-fdebug-info-for-profiling", NULL);
    if (request->debugs_device)
        command_add(command, "-D__CUDACC_DEBUG__", NULL);
    if (request->avoids_fusing)
        command_add(command, "-ffp-contract=off", NULL);
    for (guint i = 0; i < request->host->len; i++) {
        if (g_regex_match_simple("^-(m|std=|f(no-)?(exceptions|rtti|openmp|unsigned-char)$)",
                                 request->host->pdata[i], 0, 0))
            command_add(command, request->host->pdata[i], NULL);
    }
    return command;
}

static bool try_for_device(const Unit *unit, const char *bitcode, char **complaints)
{
    Command *command = device_command(unit);
    command_add(command, "-emit-llvm", "-c", "-o", bitcode, NULL);
    return command_try(command, NULL, complaints);
}

static char *compile_for_device(Unit *unit)
{
    char *bitcode = scratch_file("device.bc"), *complaints, *rule = NULL;
    bool succeeded = try_for_device(unit, bitcode, &complaints);
    if (!succeeded) {
        Command *listing = device_command(unit);
        command_add(listing, "-MM", NULL);
        command_try(listing, &rule, &(char *){NULL});
        unit->mends = mend_chevrons(rule);
        succeeded = unit->mends->len && try_for_device(unit, bitcode, &complaints);
    }
    show_complaints(complaints, !succeeded);
    return bitcode;
}

/* Programs were tested with gcc. So warnings that it would not have given must not stop a build,
 * and signed overflows that it happens to leave alone must wrap. */
static void add_host_options(Command *command, const Request *request)
{
    command_add(command, "-ffp-contract=off", "-fwrapv",
                request->debugs_host ? "-g" : "-gline-tables-only", NULL);
    for (guint i = 0; i < request->host->len; i++) {
        if (!g_regex_match_simple("^-(Werror|pedantic-errors|Wl,)", request->host->pdata[i], 0, 0))
            command_add(command, request->host->pdata[i], NULL);
    }
}

static bool has_managed_variables(const char *bitcode)
{
    char *answer = NULL, *complaints;
    bool succeeded =
        command_try(command_new(own_file("lower/rvsimt-lower"), "has-managed", bitcode, NULL),
                    &answer, &complaints);
    show_complaints(complaints, !succeeded);
    return g_strcmp0(answer, "yes\n") == 0;
}

static char *make_image(const Unit *unit, char *bitcode, bool has_managed)
{
    Image header = {.has_managed = has_managed};
    bool is_relocatable = unit->request->is_relocatable;
    g_strlcpy(header.magic, is_relocatable ? IMAGE_BITCODE : IMAGE_MODULE, sizeof header.magic);
    g_strlcpy(header.unit, unit->name, sizeof header.unit);
    g_strlcpy(header.name, g_path_get_basename(unit->source), sizeof header.name);
    return wrap_in_image(header,
                         is_relocatable ? bitcode : make_module(command_new(bitcode, NULL)));
}

/* The host's half goes by way of bitcode if rvsimt-lower has something to change in it. */
static void compile_for_host(const Unit *unit, const char *image, bool needs_changes)
{
    Command *command = clang_command(unit, "--cuda-host-only");
    add_host_options(command, unit->request);
    if (image)
        command_add(command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", image, NULL);
    char *before = needs_changes ? scratch_file("host.bc") : NULL;
    if (before)
        command_add(command, "-emit-llvm", "-Xclang", "-disable-llvm-passes", NULL);
    add_output(command, unit->request, unit->output, before ?: unit->output);
    command_run(command);
    if (!before)
        return;
    char *after = scratch_file("adapted.bc");
    command_run(
        command_new(own_file("lower/rvsimt-lower"), "cuda-host", after, unit->name, before, NULL));
    command = command_new(CLANG, "-Qunused-arguments", "-w", "-c", after, "-o", unit->output, NULL);
    add_host_options(command, unit->request);
    command_run(command);
}

void compile(const Request *request, const Input *source, const char *output)
{
    Unit unit = {request, source->text, output, .mends = g_ptr_array_new()};
    unit.name = name_unit(&unit);
    if (source->language != SOURCE_CUDA) {
        compile_for_host_alone(request, source, output);
    } else if (request->goal == GOAL_TEXT) {
        compile_for_host(&unit, NULL, false);
    } else {
        char *bitcode = compile_for_device(&unit);
        bool has_managed = has_managed_variables(bitcode);
        compile_for_host(&unit, make_image(&unit, bitcode, has_managed),
                         has_managed || request->is_relocatable);
    }
}
