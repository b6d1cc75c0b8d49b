/* Buffers live in the device's memory, even with CL_MEM_USE_HOST_PTR, which OpenCL allows. So the
 * checker and gdb's history see every change to them. */
#include "tools/opencl/driver.h"

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    FROM_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    ORIGIN = FROM_POINTER | CL_MEM_ALLOC_HOST_PTR,
};

static void destroy(void *object)
{
    cl_mem buffer = object;
    g_list_free_full(buffer->mappings, g_free);
    if (!(buffer->flags & CL_MEM_USE_HOST_PTR))
        g_aligned_free(buffer->host);
    if (buffer->parent)
        let_go(buffer->parent);
    else
        rvsimt_free(device.machine, buffer->address);
}

const Class buffer_class = {destroy, CL_INVALID_MEM_OBJECT};

static bool has_several(cl_mem_flags flags)
{
    return flags & (flags - 1);
}

static bool are_valid(cl_mem_flags flags)
{
    return !(flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | ORIGIN)) &&
           !has_several(flags & KERNEL_ACCESS) && !has_several(flags & HOST_ACCESS) &&
           !(flags & CL_MEM_USE_HOST_PTR && has_several(flags & ORIGIN));
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    static uint64_t serial;
    LOCKED;
    NEED_A_OR_NULL(context_class, context);
    NEED_OR_NULL(!properties || !*properties, CL_INVALID_PROPERTY);
    NEED_OR_NULL(are_valid(flags), CL_INVALID_VALUE);
    NEED_OR_NULL(size && size <= MAX_BUFFER_SIZE, CL_INVALID_BUFFER_SIZE);
    NEED_OR_NULL(!host == !(flags & FROM_POINTER), CL_INVALID_HOST_PTR);
    uint64_t address;
    rvsimt_note_caller(device.machine, ++serial);
    if (rvsimt_allocate(device.machine, size, &address)) {
        context_notify(context, rvsimt_error_message());
        return with_status(NULL, error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
    rvsimt_note_use(device.machine, address, !(flags & CL_MEM_WRITE_ONLY),
                    !(flags & CL_MEM_READ_ONLY));
    if (host)
        rvsimt_write(device.machine, address, host, size);
    cl_mem buffer = object_new(&buffer_class, sizeof *buffer, context);
    *buffer = (struct _cl_mem){buffer->base,
                               .flags = flags ?: CL_MEM_READ_WRITE,
                               .serial = serial,
                               .address = address,
                               .size = size,
                               .has_properties = properties,
                               .host = flags & CL_MEM_USE_HOST_PTR ? host : NULL};
    return with_status(buffer, error, CL_SUCCESS);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *error)
{
    return clCreateBufferWithProperties(context, NULL, flags, size, host, error);
}

/* A sub-buffer may allow no access that its parent forbids. */
static bool narrows(cl_mem_flags flags, cl_mem_flags parents)
{
    cl_mem_flags kernels = flags & KERNEL_ACCESS, hosts = flags & HOST_ACCESS;
    return (!kernels || kernels & parents || !(parents & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY))) &&
           (!hosts || hosts & (parents | CL_MEM_HOST_NO_ACCESS) || !(parents & HOST_ACCESS));
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *details, cl_int *error)
{
    LOCKED;
    const cl_buffer_region *region = details;
    NEED_OR_NULL(is_a(&buffer_class, parent) && !parent->parent, CL_INVALID_MEM_OBJECT);
    NEED_OR_NULL(are_valid(flags) && !(flags & ORIGIN) && narrows(flags, parent->flags),
                 CL_INVALID_VALUE);
    NEED_OR_NULL(type == CL_BUFFER_CREATE_TYPE_REGION && region &&
                     buffer_has(parent, region->origin, region->size),
                 CL_INVALID_VALUE);
    NEED_OR_NULL(region->size, CL_INVALID_BUFFER_SIZE);
    NEED_OR_NULL(region->origin % BUFFER_ALIGNMENT == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    flags |= parent->flags & (ORIGIN | (flags & KERNEL_ACCESS ? 0 : KERNEL_ACCESS) |
                              (flags & HOST_ACCESS ? 0 : HOST_ACCESS));
    cl_mem buffer = object_new(&buffer_class, sizeof *buffer, parent->base.context);
    *buffer = (struct _cl_mem){buffer->base,
                               hold(parent),
                               flags,
                               parent->serial,
                               parent->address + region->origin,
                               region->origin,
                               region->size,
                               .host = flags & CL_MEM_USE_HOST_PTR ? parent->host + region->origin
                                                                   : NULL};
    return with_status(buffer, error, CL_SUCCESS);
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info what, ANSWER)
{
    LOCKED;
    NEED_A(buffer_class, buffer);
    switch (what) {
    case CL_MEM_TYPE:
        return GIVE(cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
        return GIVE(cl_mem_flags, buffer->flags);
    case CL_MEM_SIZE:
        return GIVE(size_t, buffer->size);
    case CL_MEM_HOST_PTR:
        return GIVE(void *, buffer->flags &CL_MEM_USE_HOST_PTR ? buffer->host : NULL);
    case CL_MEM_MAP_COUNT:
        return GIVE(cl_uint, g_list_length(buffer->mappings));
    case CL_MEM_REFERENCE_COUNT:
        return GIVE(cl_uint, buffer->base.references);
    case CL_MEM_CONTEXT:
        return GIVE(cl_context, buffer->base.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return GIVE(cl_mem, buffer->parent);
    case CL_MEM_OFFSET:
        return GIVE(size_t, buffer->offset);
    case CL_MEM_USES_SVM_POINTER:
        return GIVE(cl_bool, CL_FALSE);
    case CL_MEM_PROPERTIES:
        return buffer->has_properties ? GIVE(cl_mem_properties, 0) : GIVE_NOTHING;
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, void (*callback)(cl_mem, void *), void *data)
{
    return object_add_farewell(&buffer_class, buffer, (GFunc)callback, data);
}

cl_int buffer_check(const Order *order, cl_mem buffer, cl_mem_flags forbidding)
{
    cl_int status = order_check(order);
    NEED(!status, status);
    NEED_A(buffer_class, buffer);
    NEED(buffer->base.context == order->queue->base.context, CL_INVALID_CONTEXT);
    return buffer->flags & forbidding ? CL_INVALID_OPERATION : CL_SUCCESS;
}

/* There is only one place for them to be. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, WAITS)
{
    enum { KNOWN = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED };
    LOCKED;
    const Order *order = ORDER(CL_COMMAND_MIGRATE_MEM_OBJECTS, false);
    NEED_A(queue_class, queue);
    NEED(count && buffers && flags <= KNOWN, CL_INVALID_VALUE);
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count && !status; i++)
        status = buffer_check(order, buffers[i], 0);
    return status ?: order_submit(order, NULL, NULL, NULL);
}
