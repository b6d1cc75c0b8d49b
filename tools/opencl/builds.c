/* Compiling and linking, as the API has them. The tools run without the lock. */
#include "tools/opencl/compiler.h"
#include "tools/opencl/driver.h"

typedef void Listener(cl_program program, void *data);

typedef struct {
    cl_program program;
    Listener *listener;
    void *data;
    GString *log;
} Build;

static cl_int check_request(cl_uint count, const cl_device_id *list, Listener *listener,
                            const void *data)
{
    return listener || !data ? check_devices(count, list) : CL_INVALID_VALUE;
}

static Build begin(cl_program program, const char *options, Listener *listener, void *data)
{
    program_unload(program);
    g_free(program->options);
    program->options = g_strdup(options);
    program->tells_of_arguments = options && strstr(options, "-cl-kernel-arg-info");
    program->status = CL_BUILD_IN_PROGRESS;
    return (Build){hold(program), listener, data, g_string_new(NULL)};
}

static void call_back(void *data)
{
    const Build *build = data;
    if (build->listener)
        build->listener(build->program, build->data);
    LOCKED;
    let_go(build->program);
}

static cl_int end(const Build *build, cl_int status, cl_program_binary_type type)
{
    cl_program program = build->program;
    g_free(program->log);
    program->log = g_string_free(build->log, FALSE);
    program->status = status ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    if (!status)
        program->type = type;
    defer(call_back, g_memdup2(build, sizeof *build));
    return status;
}

/* ---- Steps ---- */

static bool compile(const Build *build, char **flags, GHashTable *headers)
{
    cl_program program = build->program;
    g_ptr_array_set_size(program->units, 0);
    program->type = CL_PROGRAM_BINARY_TYPE_NONE;
    unlock();
    GBytes *unit = compile_source(program->source, flags, headers, build->log);
    lock();
    if (unit)
        g_ptr_array_add(program->units, unit);
    return unit;
}

static int by_address(const void *a, const void *b)
{
    uint64_t first = (*(Export *const *)a)->record.address,
             second = (*(Export *const *)b)->record.address;
    return (first > second) - (first < second);
}

static void add_if_kernel(void *name G_GNUC_UNUSED, void *export, void *kernels)
{
    if (((Export *)export)->record.kind == EXPORT_KERNEL)
        g_ptr_array_add(kernels, export);
}

static bool link_and_load(const Build *build)
{
    cl_program program = build->program;
    unlock();
    g_autoptr(GBytes) file = link_units(program->units, build->log);
    lock();
    if (!file)
        return false;
    if (!(program->module = module_load("OpenCL program", g_bytes_get_data(file, NULL),
                                        g_bytes_get_size(file)))) {
        g_string_append(build->log, rvsimt_error_message());
        return false;
    }
    program->range = (Range){0};
    program->exports = g_ptr_array_new();
    g_hash_table_foreach(program->module->exports, add_if_kernel, program->exports);
    g_ptr_array_sort(program->exports, by_address);
    return true;
}

/* ---- The API ---- */

static bool is_in_use(cl_program program)
{
    return program->live_kernels || program->status == CL_BUILD_IN_PROGRESS;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *list,
                      const char *options, Listener *listener, void *data)
{
    LOCKED;
    NEED_A(program_class, program);
    cl_int status = check_request(count, list, listener, data);
    NEED(!status, status);
    NEED(!is_in_use(program) && (program->source || program->type), CL_INVALID_OPERATION);
    Build build = begin(program, options, listener, data);
    g_auto(GStrv) flags = read_compiler_options(options, build.log);
    if (!flags)
        status = CL_INVALID_BUILD_OPTIONS;
    else if ((program->source && !compile(&build, flags, NULL)) || !link_and_load(&build))
        status = CL_BUILD_PROGRAM_FAILURE;
    return end(&build, status, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *list,
                        const char *options, cl_uint header_count, const cl_program *headers,
                        const char **names, Listener *listener, void *data)
{
    LOCKED;
    NEED_A(program_class, program);
    cl_int status = check_request(count, list, listener, data);
    NEED(!status, status);
    NEED(!header_count == !headers && !header_count == !names, CL_INVALID_VALUE);
    NEED(!is_in_use(program) && program->source, CL_INVALID_OPERATION);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (cl_uint i = header_count; i-- > 0;) { /* the first of a name wins */
        NEED_A(program_class, headers[i]);
        NEED(names[i] && headers[i]->source, CL_INVALID_VALUE);
        g_hash_table_insert(texts, (char *)names[i], g_strdup(headers[i]->source));
    }
    Build build = begin(program, options, listener, data);
    g_auto(GStrv) flags = read_compiler_options(options, build.log);
    if (!flags)
        status = CL_INVALID_COMPILER_OPTIONS;
    else if (!compile(&build, flags, texts))
        status = CL_COMPILE_PROGRAM_FAILURE;
    return end(&build, status, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id *list,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         Listener *listener, void *data, cl_int *error)
{
    enum { LINKABLE = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT | CL_PROGRAM_BINARY_TYPE_LIBRARY };
    LOCKED;
    NEED_A_OR_NULL(context_class, context);
    cl_int status =
        input_count && inputs ? check_request(count, list, listener, data) : CL_INVALID_VALUE;
    NEED_OR_NULL(!status, status);
    bool is_library;
    NEED_OR_NULL(read_linker_options(options, &is_library), CL_INVALID_LINKER_OPTIONS);
    for (cl_uint i = 0; i < input_count; i++) {
        NEED_A_OR_NULL(program_class, inputs[i]);
        NEED_OR_NULL(inputs[i]->type & LINKABLE, CL_INVALID_OPERATION);
    }
    cl_program program = program_new(context);
    Build build = begin(program, options, listener, data);
    for (cl_uint i = 0; i < input_count; i++) {
        program->tells_of_arguments |= inputs[i]->tells_of_arguments;
        for (guint unit = 0; unit < inputs[i]->units->len; unit++)
            g_ptr_array_add(program->units, g_bytes_ref(inputs[i]->units->pdata[unit]));
    }
    status = is_library || link_and_load(&build) ? CL_SUCCESS : CL_LINK_PROGRAM_FAILURE;
    /* Even after a failure there is a program, which has the log. */
    return with_status(
        program, error,
        end(&build, status,
            is_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE));
}
