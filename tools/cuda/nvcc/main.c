/* rvsimt-nvcc: builds CUDA programs for rvsimt, from nvcc's command line. */
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tools/cuda/nvcc/steps.h"

static const char usage[] =
    "Usage: rvsimt-nvcc [NVCC OPTIONS] FILES\n"
    "Build a CUDA program whose kernels run on rvsimt. It needs no GPU.\n"
    "\n"
    "  -o FILE            Name the output (a.out)\n"
    "  -c, -dc            Compile only; the second with relocatable device code\n"
    "  -rdc=true, -dlink  Let device code use other files' functions; link that code\n"
    "  -lib, -shared      Make a static or a shared library\n"
    "  -g                 Describe variables, for rvsimt-gdb\n"
    "  -G                 The same, and leave device code unoptimised\n"
    "  -arch=sm_NN        Set __CUDA_ARCH__, from 600 to 800 (800); so does -gencode\n"
    "  -Xcompiler OPTS    Pass options to the host's compiler; -Xlinker likewise\n"
    "  -D, -I, -L, -l, -O, -std, -x, -M...   As for nvcc\n"
    "  -v, --dryrun       Show the commands, and run them or not\n"
    "  --help, --version  Show this text, or the version\n"
    "\n"
    "Example: rvsimt-nvcc -g app.cu -o app && ./app && rvsimt --check ./app\n";

/* Build systems look for the last two lines. */
static const char version[] = "rvsimt-nvcc " RVSIMT_VERSION ", which stands in for\n"
                              "nvcc: NVIDIA (R) Cuda compiler driver\n"
                              "Cuda compilation tools, release 12.0, V12.0.0\n";

static const char *output_path(const Request *request, const char *usual)
{
    const char *name = request->output ?: usual, *folder = request->output_folder;
    const char *path =
        folder && !g_path_is_absolute(name) ? g_build_filename(folder, name, NULL) : name;
    struct stat output, input;
    FOR_EACH_INPUT (each, request) {
        if (!each->is_option && stat(path, &output) == 0 && stat(each->text, &input) == 0 &&
            S_ISREG(output.st_mode) && output.st_dev == input.st_dev &&
            output.st_ino == input.st_ino)
            refuse("the output '%s' would overwrite the input '%s'; name another file", path,
                   each->text);
    }
    return path;
}

static char *object_name(const char *source)
{
    g_autofree char *base = g_path_get_basename(source);
    *(strrchr(base, '.') ?: strchr(base, '\0')) = '\0';
    return g_strconcat(base, ".o", NULL);
}

static void check_inputs(const Request *request)
{
    unsigned files = 0, sources = 0;
    FOR_EACH_INPUT (input, request) {
        if (!input->is_option && !g_file_test(input->text, G_FILE_TEST_EXISTS))
            refuse("there is no file '%s'", input->text);
        files += !input->is_option;
        sources += input->language != SOURCE_NONE;
    }
    if (!files)
        refuse("no input files; try rvsimt-nvcc --help");
    if (sources > 1 && request->output &&
        (request->goal == GOAL_OBJECTS || request->goal == GOAL_TEXT))
        refuse("-o names one file, and there are %u sources; compile them one by one", sources);
    if (request->output)
        output_path(request, NULL);
}

/* An object file takes the place of each source. */
static void compile_sources(Request *request)
{
    FOR_EACH_INPUT (input, request) {
        if (input->language == SOURCE_NONE)
            continue;
        char *name = object_name(input->text);
        const char *output = request->goal == GOAL_TEXT      ? request->output
                             : request->goal == GOAL_OBJECTS ? output_path(request, name)
                                                             : scratch_file(name);
        compile(request, input, output);
        *input = (Input){.text = (char *)output ?: name};
    }
}

static void make_archive(const Request *request)
{
    const char *path = output_path(request, "a.a");
    Command *command = command_new("ar", "rcs", path, NULL);
    FOR_EACH_INPUT (input, request) {
        if (!input->is_option)
            command_add(command, input->text, NULL);
    }
    if (!request->is_dry_run)
        remove(path);
    command_run(command);
}

/* The program needs the runtime even if it calls nothing of it, so that rvsimt knows it. */
static const char *link_program(const Request *request)
{
    const char *path = output_path(request, "a.out");
    char *libraries = own_file("cuda/lib"), *device_code = scratch_file("device-link.o");
    Command *command = host_command(request, SOURCE_CXX);
    command_add(command, g_strconcat("-L", libraries, NULL), "-o", path, NULL);
    if (link_device_code(request, device_code, true))
        command_add(command, device_code, NULL);
    FOR_EACH_INPUT (input, request)
        command_add(command, input->text, NULL);
    command_add(command, "-Wl,--push-state,--no-as-needed", "-lcudart", "-Wl,--pop-state",
                "-Xlinker", "-rpath", "-Xlinker", libraries, NULL);
    /* clang's OpenMP code needs its own library, which serves gcc's too. */
    if (request_has_flag(request->host, "-fopenmp") || request_has_input(request, "-lgomp"))
        g_ptr_array_insert(command, 1,
                           "-Wl,--push-state,--no-as-needed,-l:libomp.so.5,--pop-state");
    command_run(command);
    return path;
}

static int run_program(const Request *request, const char *path)
{
    char *complaints;
    Command *command = command_new(g_canonicalize_filename(path, NULL), NULL);
    command_add_all(command, request->run_arguments);
    bool succeeded = command_try(command, NULL, &complaints);
    fputs(complaints, stderr);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    Request request;
    request_read(&request, argv + MIN(argc, 1));
    if (request.wants_help || request.wants_version)
        return fputs(request.wants_help ? usage : version, stdout) < 0;
    commands_configure(request.is_verbose, request.is_dry_run);
    check_inputs(&request);
    compile_sources(&request);
    if (request.goal == GOAL_ARCHIVE)
        make_archive(&request);
    else if (request.goal == GOAL_DEVICE_LINK)
        link_device_code(&request, output_path(&request, "a_dlink.o"), false);
    else if (request.goal == GOAL_EXECUTABLE)
        link_program(&request);
    else if (request.goal == GOAL_RUN)
        return run_program(&request, link_program(&request));
    return EXIT_SUCCESS;
}
