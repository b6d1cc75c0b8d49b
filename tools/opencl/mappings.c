/* Mapping copies a part of a buffer to the host, and unmapping copies it back if it was writable.
 */
#include "tools/opencl/driver.h"

enum { WRITING = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION };

typedef struct {
    cl_mem buffer;
    size_t offset, size;
    cl_map_flags flags;
} Mapping;

static cl_int map(void *data)
{
    const Mapping *mapping = data;
    if (mapping->flags != CL_MAP_WRITE_INVALIDATE_REGION)
        rvsimt_read(device.machine, mapping->buffer->address + mapping->offset,
                    mapping->buffer->host + mapping->offset, mapping->size);
    return CL_COMPLETE;
}

static cl_int unmap(void *data)
{
    const Mapping *mapping = data;
    cl_mem buffer = mapping->buffer;
    if (mapping->flags != CL_MAP_READ)
        rvsimt_write(device.machine, buffer->address + mapping->offset,
                     buffer->host + mapping->offset, mapping->size);
    if (!--buffer->unfinished_mappings && !(buffer->flags & CL_MEM_USE_HOST_PTR))
        g_clear_pointer(&buffer->host, g_aligned_free);
    return CL_COMPLETE;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, WAITS, cl_int *error)
{
    LOCKED;
    const Order *order = ORDER(CL_COMMAND_MAP_BUFFER, blocks);
    cl_int status = buffer_check(order, buffer,
                                 (flags & CL_MAP_READ ? NO_HOST_READS : 0) |
                                     (flags & WRITING ? NO_HOST_WRITES : 0));
    NEED_OR_NULL(!status, status);
    NEED_OR_NULL(flags <= CL_MAP_WRITE_INVALIDATE_REGION && size &&
                     buffer_has(buffer, offset, size),
                 CL_INVALID_VALUE);
    buffer->host = buffer->host ?: g_aligned_alloc(1, buffer->size, BUFFER_ALIGNMENT);
    Mapping mapping = {buffer, offset, size, flags};
    void *pointer = buffer->host + offset;
    buffer->mappings = g_list_append(buffer->mappings, g_memdup2(&mapping, sizeof mapping));
    buffer->unfinished_mappings++;
    status =
        order_submit(order, map, g_memdup2(&mapping, sizeof mapping), (void *[]){buffer, NULL});
    return with_status(status ? NULL : pointer, error, status);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *pointer, WAITS)
{
    LOCKED;
    const Order *order = ORDER(CL_COMMAND_UNMAP_MEM_OBJECT, false);
    cl_int status = buffer_check(order, buffer, 0);
    NEED(!status, status);
    for (GList *link = buffer->mappings; link; link = link->next) {
        Mapping *mapping = link->data;
        if (buffer->host + mapping->offset != pointer)
            continue;
        buffer->mappings = g_list_delete_link(buffer->mappings, link);
        return order_submit(order, unmap, mapping, (void *[]){buffer, NULL});
    }
    return CL_INVALID_VALUE;
}
