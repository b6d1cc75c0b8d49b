/* Programs, and their binaries. builds.c builds them. */
#include "tools/opencl/driver.h"

/* Applications store binaries. After this comes a GVariant: a checksum, then the binary's type and
 * the bitcode of its units. A later LLVM reads an earlier one's bitcode. */
static const char magic[16] = "rvsimt opencl 1";
#define BINARY_TYPE "(s(uaay))"

void program_unload(cl_program program)
{
    g_clear_pointer(&program->exports, g_ptr_array_unref);
    g_clear_pointer(&program->module, module_unload);
}

static void destroy(void *object)
{
    cl_program program = object;
    program_unload(program);
    g_ptr_array_unref(program->units);
    g_free(program->source);
    g_free(program->options);
    g_free(program->log);
}

const Class program_class = {destroy, CL_INVALID_PROGRAM};

cl_program program_new(cl_context context)
{
    cl_program program = object_new(&program_class, sizeof *program, context);
    program->units = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    program->status = CL_BUILD_NONE;
    return program;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *error)
{
    LOCKED;
    NEED_A_OR_NULL(context_class, context);
    NEED_OR_NULL(count && strings, CL_INVALID_VALUE);
    g_autoptr(GString) source = g_string_new(NULL);
    for (cl_uint i = 0; i < count; i++) {
        NEED_OR_NULL(strings[i], CL_INVALID_VALUE);
        g_string_append_len(
            source, strings[i],
            (gssize)strnlen(strings[i], lengths && lengths[i] ? lengths[i] : G_MAXSSIZE));
    }
    cl_program program = program_new(context);
    program->source = g_strdup(source->str);
    return with_status(program, error, CL_SUCCESS);
}

/* ---- Binaries ---- */

static char *checksum_of(GVariant *contents)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1, g_variant_get_data(contents),
                                       g_variant_get_size(contents));
}

static GString *binary_of(cl_program program)
{
    if (program->type == CL_PROGRAM_BINARY_TYPE_NONE)
        return g_string_new(NULL);
    GVariantBuilder units = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_BYTESTRING_ARRAY);
    for (guint i = 0; i < program->units->len; i++)
        g_variant_builder_add_value(
            &units,
            g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, program->units->pdata[i], TRUE));
    GVariant *contents = g_variant_new("(uaay)", program->type, &units);
    g_autofree char *checksum = checksum_of(contents);
    g_autoptr(GVariant) whole = g_variant_new("(s@(uaay))", checksum, contents);
    return g_string_append_len(g_string_new_len(magic, sizeof magic), g_variant_get_data(whole),
                               (gssize)g_variant_get_size(whole));
}

/* Returns the type and the units, or NULL if it is damaged or another platform's. */
static GVariant *open_binary(const unsigned char *bytes, size_t size)
{
    if (size < sizeof magic || memcmp(bytes, magic, sizeof magic) != 0)
        return NULL;
    g_autoptr(GBytes) rest = g_bytes_new(bytes + sizeof magic, size - sizeof magic);
    g_autoptr(GVariant) whole = g_variant_new_from_bytes(G_VARIANT_TYPE(BINARY_TYPE), rest, FALSE);
    g_autoptr(GVariant) contents = NULL;
    const char *stored;
    g_variant_get(whole, "(&s@(uaay))", &stored, &contents);
    g_autofree char *checksum = checksum_of(contents);
    return g_str_equal(checksum, stored) ? g_steal_pointer(&contents) : NULL;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *list,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error)
{
    LOCKED;
    NEED_A_OR_NULL(context_class, context);
    cl_int status = count && sizes && binaries ? check_devices(count, list) : CL_INVALID_VALUE;
    NEED_OR_NULL(!status, status);
    g_autoptr(GVariant) contents =
        sizes[0] && binaries[0] ? open_binary(binaries[0], sizes[0]) : NULL;
    status = contents ? CL_SUCCESS : sizes[0] && binaries[0] ? CL_INVALID_BINARY : CL_INVALID_VALUE;
    for (cl_uint i = 0; statuses && i < count; i++)
        statuses[i] = status;
    NEED_OR_NULL(!status, status);

    cl_program program = program_new(context);
    g_autoptr(GVariantIter) units = NULL;
    g_variant_get(contents, "(uaay)", &program->type, &units);
    for (GVariant *unit; (unit = g_variant_iter_next_value(units)); g_variant_unref(unit))
        g_ptr_array_add(program->units, g_variant_get_data_as_bytes(unit));
    return with_status(program, error, CL_SUCCESS);
}

/* ---- Queries ---- */

/* For CL_PROGRAM_BINARIES the answer already holds a pointer, to where the binary goes. */
static cl_int give_binary(cl_program program, cl_program_info what, ANSWER)
{
    g_autoptr(GString) binary = binary_of(program);
    if (what == CL_PROGRAM_BINARY_SIZES)
        return GIVE(size_t, binary->len);
    void *place = answer && room >= sizeof place ? *(void **)answer : NULL;
    if (place)
        memcpy(place, binary->str, binary->len);
    return GIVE(void *, place);
}

static cl_int give_kernel_names(cl_program program, ANSWER)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < program->exports->len; i++)
        g_string_append_printf(names, "%s%s", i ? ";" : "",
                               ((Export *)program->exports->pdata[i])->name);
    return GIVE_TEXT(names->str);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, ANSWER)
{
    LOCKED;
    NEED_A(program_class, program);
    switch (what) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return GIVE(cl_uint, program->base.references);
    case CL_PROGRAM_CONTEXT:
        return GIVE(cl_context, program->base.context);
    case CL_PROGRAM_NUM_DEVICES:
        return GIVE(cl_uint, 1);
    case CL_PROGRAM_DEVICES:
        return GIVE(cl_device_id, &the_device);
    case CL_PROGRAM_SOURCE:
        return GIVE_TEXT(program->source ?: "");
    case CL_PROGRAM_IL:
        return GIVE_NOTHING;
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return give_binary(program, what, room, answer, answer_size);
    case CL_PROGRAM_NUM_KERNELS:
        return program->module ? GIVE(size_t, program->exports->len)
                               : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_KERNEL_NAMES:
        return program->module ? give_kernel_names(program, room, answer, answer_size)
                               : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return GIVE(cl_bool, CL_FALSE);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id id, cl_program_build_info what,
                             ANSWER)
{
    LOCKED;
    NEED_A(program_class, program);
    NEED(id == &the_device, CL_INVALID_DEVICE);
    switch (what) {
    case CL_PROGRAM_BUILD_STATUS:
        return GIVE(cl_build_status, program->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return GIVE_TEXT(program->options ?: "");
    case CL_PROGRAM_BUILD_LOG:
        return GIVE_TEXT(program->log ?: "");
    case CL_PROGRAM_BINARY_TYPE:
        return GIVE(cl_program_binary_type, program->type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return GIVE(size_t, 0);
    default:
        return CL_INVALID_VALUE;
    }
}
