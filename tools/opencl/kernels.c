/* Kernels and their arguments. launches.c runs them. */
#include "emu/base/abi.h"
#include "tools/opencl/driver.h"

static cl_uint argument_count(cl_kernel kernel)
{
    return (cl_uint)kernel->export->record.parameter_count;
}

static void destroy(void *object)
{
    cl_kernel kernel = object;
    g_variant_unref(kernel->signature);
    g_free(kernel->arguments);
    g_free(kernel->values);
    kernel->program->live_kernels--;
    let_go(kernel->program);
}

const Class kernel_class = {destroy, CL_INVALID_KERNEL};

static cl_kernel kernel_new(cl_program program, const Export *export)
{
    cl_kernel kernel = object_new(&kernel_class, sizeof *kernel, program->base.context);
    *kernel = (struct _cl_kernel){
        kernel->base,
        hold(program),
        export,
        g_variant_parse(G_VARIANT_TYPE(SIGNATURE_TYPE), export->signature, NULL, NULL, NULL),
        .arguments = g_new0(Argument, export->record.parameter_count),
        .values = g_malloc0(export->record.size)};
    program->live_kernels++;
    g_autoptr(GVariant) parameters = NULL;
    size_t *required = kernel->required_size;
    g_variant_get(kernel->signature, "(&s(ttt)@a(usss))", &kernel->attributes, required,
                  required + 1, required + 2, &parameters);
    for (cl_uint i = 0; i < argument_count(kernel); i++) {
        Argument *each = &kernel->arguments[i];
        g_variant_get_child(parameters, i, "(u&s&s&s)", &each->space, &each->name, &each->type,
                            &each->qualifiers);
    }
    return kernel;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error)
{
    LOCKED;
    NEED_A_OR_NULL(program_class, program);
    NEED_OR_NULL(program->module, CL_INVALID_PROGRAM_EXECUTABLE);
    NEED_OR_NULL(name, CL_INVALID_VALUE);
    const Export *export = module_find(program->module, name);
    NEED_OR_NULL(export && export->record.kind == EXPORT_KERNEL, CL_INVALID_KERNEL_NAME);
    return with_status(kernel_new(program, export), error, CL_SUCCESS);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count)
{
    LOCKED;
    NEED_A(program_class, program);
    NEED(program->module, CL_INVALID_PROGRAM_EXECUTABLE);
    NEED(!kernels || room >= program->exports->len, CL_INVALID_VALUE);
    for (guint i = 0; kernels && i < program->exports->len; i++)
        kernels[i] = kernel_new(program, program->exports->pdata[i]);
    if (count)
        *count = program->exports->len;
    return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *error)
{
    LOCKED;
    NEED_A_OR_NULL(kernel_class, original);
    cl_kernel kernel = kernel_new(original->program, original->export);
    memcpy(kernel->values, original->values, kernel->export->record.size);
    for (cl_uint i = 0; i < argument_count(kernel); i++)
        kernel->arguments[i].given = original->arguments[i].given;
    return with_status(kernel, error, CL_SUCCESS);
}

/* ---- Arguments ---- */

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    LOCKED;
    NEED_A(kernel_class, kernel);
    NEED(index < argument_count(kernel), CL_INVALID_ARG_INDEX);
    Argument *argument = &kernel->arguments[index];
    const ParameterRecord *place = &kernel->export->parameters[index];
    if (argument->space == SIGNATURE_LOCAL) {
        NEED(!value, CL_INVALID_ARG_VALUE);
        NEED(size, CL_INVALID_ARG_SIZE);
        argument->given.local_size = size;
    } else if (argument->space == SIGNATURE_PRIVATE) {
        NEED(value, CL_INVALID_ARG_VALUE);
        NEED(size == place->size, CL_INVALID_ARG_SIZE);
        memcpy(kernel->values + place->offset, value, size);
    } else {
        NEED(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
        cl_mem buffer = value ? *(const cl_mem *)value : NULL;
        NEED(!buffer || is_a(&buffer_class, buffer), CL_INVALID_MEM_OBJECT);
        argument->given.buffer = buffer;
    }
    argument->given.is_set = true;
    return CL_SUCCESS;
}

size_t kernel_place_local_arguments(cl_kernel kernel, bool leaves_gaps)
{
    size_t gap = leaves_gaps ? RVSIMT_ARRAY_GAP : 0, total = 0;
    for (cl_uint i = 0; i < argument_count(kernel); i++) {
        size_t size = MIN(kernel->arguments[i].given.local_size, INT32_MAX);
        if (!size)
            continue;
        /* An array's size is a multiple of its elements' alignment. */
        size_t alignment = MIN(size & -size, BUFFER_ALIGNMENT);
        total = (total + gap + alignment - 1) & -alignment;
        LocalArgument place = {(uint32_t)total, leaves_gaps ? (uint32_t)size : 0};
        memcpy(kernel->values + kernel->export->parameters[i].offset, &place, sizeof place);
        total += size;
    }
    return total ? total + gap : 0;
}

/* ---- Queries ---- */

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info what, ANSWER)
{
    LOCKED;
    NEED_A(kernel_class, kernel);
    switch (what) {
    case CL_KERNEL_FUNCTION_NAME:
        return GIVE_TEXT(kernel->export->name);
    case CL_KERNEL_NUM_ARGS:
        return GIVE(cl_uint, argument_count(kernel));
    case CL_KERNEL_REFERENCE_COUNT:
        return GIVE(cl_uint, kernel->base.references);
    case CL_KERNEL_CONTEXT:
        return GIVE(cl_context, kernel->base.context);
    case CL_KERNEL_PROGRAM:
        return GIVE(cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return GIVE_TEXT(kernel->attributes);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, ANSWER)
{
    static const cl_kernel_arg_address_qualifier spaces[] = {
        CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_CONSTANT,
        CL_KERNEL_ARG_ADDRESS_LOCAL};
    LOCKED;
    NEED_A(kernel_class, kernel);
    NEED(index < argument_count(kernel), CL_INVALID_ARG_INDEX);
    NEED(kernel->program->tells_of_arguments, CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    const Argument *argument = &kernel->arguments[index];
    switch (what) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return GIVE(cl_kernel_arg_address_qualifier, spaces[argument->space]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return GIVE(cl_kernel_arg_access_qualifier, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_NAME:
        return GIVE_TEXT(argument->type);
    case CL_KERNEL_ARG_NAME:
        return GIVE_TEXT(argument->name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return GIVE(
            cl_kernel_arg_type_qualifier,
            (strstr(argument->qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                (strstr(argument->qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                (strstr(argument->qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info what,
                                ANSWER)
{
    LOCKED;
    NEED_A(kernel_class, kernel);
    NEED(!id || id == &the_device, CL_INVALID_DEVICE);
    switch (what) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return GIVE(size_t, MAX_GROUP_SIZE);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return GIVE_BYTES(kernel->required_size, sizeof kernel->required_size);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return GIVE(cl_ulong, kernel->export->record.declared_shared_size +
                                  kernel_place_local_arguments(kernel, false));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return GIVE(size_t, device.lanes);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return GIVE(cl_ulong, kernel->export->record.stack_size);
    default:
        return CL_INVALID_VALUE;
    }
}

static size_t sub_groups_in(size_t work_items)
{
    return (work_items + device.lanes - 1) / device.lanes;
}

static cl_int give_size_for_count(size_t count, ANSWER)
{
    size_t sizes[AXES] = {count * device.lanes, 1, 1};
    if (!count || count > MAX_GROUP_SIZE / device.lanes)
        memset(sizes, 0, sizeof sizes);
    return GIVE_BYTES(sizes, CLAMP(room / sizeof *sizes, 1, AXES) * sizeof *sizes);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id id, cl_kernel_sub_group_info what,
                               size_t input_size, const void *input, ANSWER)
{
    LOCKED;
    NEED_A(kernel_class, kernel);
    NEED(!id || id == &the_device, CL_INVALID_DEVICE);
    size_t count = input && input_size % sizeof(size_t) == 0 ? input_size / sizeof(size_t) : 0,
           product = 1;
    for (size_t i = 0; i < MIN(count, AXES); i++)
        product *= ((const size_t *)input)[i];
    switch (what) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return count && count <= AXES ? GIVE(size_t, MIN(product, device.lanes)) : CL_INVALID_VALUE;
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return count && count <= AXES ? GIVE(size_t, sub_groups_in(product)) : CL_INVALID_VALUE;
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return count == 1 ? give_size_for_count(product, room, answer, answer_size)
                          : CL_INVALID_VALUE;
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return GIVE(size_t, sub_groups_in(MAX_GROUP_SIZE));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return GIVE(size_t, 0);
    default:
        return CL_INVALID_VALUE;
    }
}
