/* Queues, and the commands that only order others. */
#include "tools/opencl/driver.h"

static void destroy(void *queue)
{
    g_free(((cl_command_queue)queue)->properties);
}

const Class queue_class = {destroy, CL_INVALID_COMMAND_QUEUE};

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id id,
                                      cl_command_queue_properties flags, cl_int *error)
{
    enum { FOR_DEVICES = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT };
    LOCKED;
    NEED_A_OR_NULL(context_class, context);
    NEED_OR_NULL(id == &the_device, CL_INVALID_DEVICE);
    NEED_OR_NULL(!(flags & ~(cl_bitfield)(QUEUE_FLAGS | FOR_DEVICES)), CL_INVALID_VALUE);
    NEED_OR_NULL(!(flags & FOR_DEVICES), CL_INVALID_QUEUE_PROPERTIES);
    cl_command_queue queue = object_new(&queue_class, sizeof *queue, context);
    queue->flags = flags;
    return with_status(queue, error, CL_SUCCESS);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id id,
                                                    const cl_queue_properties *properties,
                                                    cl_int *error)
{
    bool has_flags = properties && properties[0] == CL_QUEUE_PROPERTIES;
    cl_queue_properties other = properties ? properties[has_flags ? 2 : 0] : 0;
    NEED_OR_NULL(!other, other == CL_QUEUE_SIZE ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE);
    cl_command_queue queue =
        clCreateCommandQueue(context, id, has_flags ? properties[1] : 0, error);
    if (queue)
        queue->properties = copy_properties(properties, &queue->properties_size);
    return queue;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info what, ANSWER)
{
    LOCKED;
    NEED_A(queue_class, queue);
    switch (what) {
    case CL_QUEUE_CONTEXT:
        return GIVE(cl_context, queue->base.context);
    case CL_QUEUE_DEVICE:
        return GIVE(cl_device_id, &the_device);
    case CL_QUEUE_REFERENCE_COUNT:
        return GIVE(cl_uint, queue->base.references);
    case CL_QUEUE_PROPERTIES:
        return GIVE(cl_command_queue_properties, queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return GIVE_BYTES(queue->properties, queue->properties_size);
    case CL_QUEUE_DEVICE_DEFAULT:
        return GIVE(cl_command_queue, NULL);
    case CL_QUEUE_SIZE: /* which only a device's queue has */
        return CL_INVALID_COMMAND_QUEUE;
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int enqueue_nothing(const Order *order)
{
    LOCKED;
    return order_check(order) ?: order_submit(order, NULL, NULL, NULL);
}

cl_int clFlush(cl_command_queue queue)
{
    LOCKED;
    NEED_A(queue_class, queue);
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    return enqueue_nothing(&(Order){CL_COMMAND_MARKER, queue, .blocks = true});
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, WAITS)
{
    return enqueue_nothing(ORDER(CL_COMMAND_MARKER, false));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, WAITS)
{
    return enqueue_nothing(ORDER(CL_COMMAND_BARRIER, false));
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    return event ? clEnqueueMarkerWithWaitList(queue, 0, NULL, event) : clFlush(queue) ?: CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    NEED(count && events, clFlush(queue) ?: CL_INVALID_VALUE);
    cl_int status = clEnqueueBarrierWithWaitList(queue, count, events, NULL);
    return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}
