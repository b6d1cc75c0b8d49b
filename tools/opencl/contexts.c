#include "tools/opencl/driver.h"

typedef struct {
    Notifier *notify;
    void *data;
    char message[];
} Notice;

static void destroy(void *context)
{
    g_free(((cl_context)context)->properties);
}

const Class context_class = {destroy, CL_INVALID_CONTEXT};

void *copy_properties(const void *list, size_t *size)
{
    const cl_properties *end = list;
    while (end && *end)
        end += 2;
    *size = list ? (size_t)((const char *)(end + 1) - (const char *)list) : 0;
    return g_memdup2(list, *size);
}

static cl_int check_properties(const cl_context_properties *list)
{
    bool has_platform = false, has_sync = false;
    for (; list && *list; list += 2) {
        bool is_platform = *list == CL_CONTEXT_PLATFORM,
             *seen = is_platform ? &has_platform : &has_sync;
        NEED(!*seen && (is_platform || *list == CL_CONTEXT_INTEROP_USER_SYNC), CL_INVALID_PROPERTY);
        NEED(!is_platform || list[1] == (cl_context_properties)&the_platform, CL_INVALID_PLATFORM);
        NEED(is_platform || list[1] == CL_TRUE || list[1] == CL_FALSE, CL_INVALID_PROPERTY);
        *seen = true;
    }
    return CL_SUCCESS;
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   Notifier *notify, void *data, cl_int *error)
{
    LOCKED;
    NEED_OR_NULL(notify || !data, CL_INVALID_VALUE);
    cl_int status = check_properties(properties) ?: find_device(type);
    NEED_OR_NULL(!status, status);
    cl_context context = object_new(&context_class, sizeof *context, NULL);
    context->properties = copy_properties(properties, &context->properties_size);
    context->notify = notify;
    context->notify_data = data;
    return with_status(context, error, CL_SUCCESS);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *list, Notifier *notify, void *data, cl_int *error)
{
    cl_int status = count ? check_devices(count, list) : CL_INVALID_VALUE;
    NEED_OR_NULL(!status, status);
    return clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, notify, data, error);
}

cl_int clGetContextInfo(cl_context context, cl_context_info what, ANSWER)
{
    LOCKED;
    NEED_A(context_class, context);
    switch (what) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return GIVE(cl_uint, context->base.references);
    case CL_CONTEXT_NUM_DEVICES:
        return GIVE(cl_uint, 1);
    case CL_CONTEXT_DEVICES:
        return GIVE(cl_device_id, &the_device);
    case CL_CONTEXT_PROPERTIES:
        return GIVE_BYTES(context->properties, context->properties_size);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clSetContextDestructorCallback(cl_context context, void (*callback)(cl_context, void *),
                                      void *data)
{
    return object_add_farewell(&context_class, context, (GFunc)callback, data);
}

static void deliver(void *data)
{
    const Notice *notice = data;
    notice->notify(notice->message, NULL, 0, notice->data);
}

void context_notify(cl_context context, const char *message)
{
    if (!context->notify)
        return;
    size_t size = strlen(message) + 1;
    Notice *notice = g_malloc(sizeof *notice + size);
    *notice = (Notice){context->notify, context->notify_data};
    memcpy(notice->message, message, size);
    defer(deliver, notice);
}
