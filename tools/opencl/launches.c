/* A work-group is a block, and a work-item a thread. */
#include <stdio.h>

#include "tools/opencl/driver.h"

enum { USUAL_GROUP_SIZE = 256 };

/* One allocation holds this, each argument's buffer, and the Launch. */
typedef struct {
    cl_kernel kernel;
    Range range;
    Launch *launch;
    cl_mem *buffers;
} Run;

static const Run *running;

const char *name_buffer(void *context G_GNUC_UNUSED, uint64_t serial)
{
    static char name[128];
    for (uint64_t i = 0; running && i < running->launch->kernel->parameter_count; i++) {
        if (running->buffers[i] && running->buffers[i]->serial == serial) {
            snprintf(name, sizeof name, "the buffer of argument '%s'",
                     running->kernel->arguments[i].name);
            return name;
        }
    }
    return "a buffer that is no argument of this kernel";
}

static cl_int run_kernel(void *data)
{
    const Run *run = data;
    cl_program program = run->kernel->program;
    if (memcmp(&program->range, &run->range, sizeof(Range)) != 0) {
        program->range = run->range;
        rvsimt_write(device.machine, module_find(program->module, RANGE_EXPORT)->record.address,
                     &run->range, sizeof(Range));
    }
    if (!launch_start(run->launch))
        return CL_OUT_OF_RESOURCES;
    running = run;
    rvsimt_stop stop = device_run(INT64_MAX);
    running = NULL;
    device_flush_output();
    if (stop.state == RVSIMT_IDLE)
        return CL_COMPLETE;
    context_notify(program->base.context, stop.message);
    rvsimt_drop_launch(device.machine);
    return CL_OUT_OF_RESOURCES;
}

/* ---- The shape ---- */

/* The largest divisor within the bound, but one that fills whole warps if there is any. */
static size_t choose_size(size_t global, size_t most)
{
    for (size_t step = device.lanes;; step = 1) {
        for (size_t size = most - most % step; size; size -= step) {
            if (global % size == 0)
                return size;
        }
    }
}

static cl_int shape(Launch *launch, cl_kernel kernel, cl_uint axes, const size_t *global,
                    const size_t *local)
{
    size_t group = 1;
    uint64_t total = 1;
    for (cl_uint axis = 0; axis < AXES; axis++) {
        size_t whole = axis < axes ? global[axis] : 1, required = kernel->required_size[axis];
        size_t size = axis >= axes ? 1 : local ? local[axis] : required ?: choose_size(whole, USUAL_GROUP_SIZE / group);
        NEED(size && whole % size == 0 && (!required || size == required),
             CL_INVALID_WORK_GROUP_SIZE);
        NEED(size <= MAX_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE);
        group *= size;
        if (!g_uint64_checked_mul(&total, total, whole) || total > UINT32_MAX ||
            whole / size > INT32_MAX) {
            device_say("a range may have at most 2^32 - 1 work-items, in 2^31 - 1 work-groups; "
                       "split it, with global offsets");
            return CL_INVALID_GLOBAL_WORK_SIZE;
        }
        launch->block[axis] = (uint32_t)size;
        launch->grid[axis] = (uint32_t)(whole / size);
    }
    return group <= MAX_GROUP_SIZE ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}

/* ---- The arguments ---- */

static Run *run_new(cl_kernel kernel)
{
    const ExportRecord *record = &kernel->export->record;
    size_t list_size = record->parameter_count * sizeof(cl_mem);
    Run *run = g_malloc0(sizeof(Run) + list_size + sizeof(Launch) + record->size);
    *run = (Run){kernel, .buffers = (cl_mem *)(run + 1)};
    run->launch = (Launch *)(run->buffers + record->parameter_count);
    run->launch->kernel = record;
    return run;
}

/* Adds the buffers to `objects`. */
static cl_int take_arguments(const Run *run, GPtrArray *objects)
{
    cl_kernel kernel = run->kernel;
    Launch *launch = run->launch;
    size_t local_size = kernel_place_local_arguments(kernel, false);
    launch->dynamic_shared_size = (uint32_t)kernel_place_local_arguments(kernel, device.is_checked);
    memcpy(launch->arguments, kernel->values, launch->kernel->size);
    for (uint64_t i = 0; i < launch->kernel->parameter_count; i++) {
        cl_mem buffer = run->buffers[i] = kernel->arguments[i].given.buffer;
        NEED(kernel->arguments[i].given.is_set && (!buffer || is_a(&buffer_class, buffer)),
             CL_INVALID_KERNEL_ARGS);
        if (!buffer)
            continue;
        g_ptr_array_add(objects, buffer);
        memcpy(launch->arguments + kernel->export->parameters[i].offset, &buffer->address,
               sizeof buffer->address);
    }
    return launch->kernel->declared_shared_size + local_size <= LOCAL_MEMORY_SIZE
               ? CL_SUCCESS
               : CL_OUT_OF_RESOURCES;
}

static cl_int enqueue(const Order *order, cl_kernel kernel, cl_uint axes, const size_t *offset,
                      const size_t *global, const size_t *local)
{
    LOCKED;
    cl_int status = order_check(order);
    NEED(!status, status);
    NEED_A(kernel_class, kernel);
    NEED(kernel->base.context == order->queue->base.context, CL_INVALID_CONTEXT);
    NEED(axes >= 1 && axes <= AXES, CL_INVALID_WORK_DIMENSION);
    g_autofree Run *run = run_new(kernel);
    g_autoptr(GPtrArray) objects = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(objects, kernel);
    status = take_arguments(run, objects);
    NEED(!status, status);

    run->range.dimensions = axes;
    for (cl_uint axis = 0; axis < axes; axis++) {
        if (!global || !global[axis])
            return order_submit(order, NULL, NULL, NULL);
        run->range.offset[axis] = offset ? offset[axis] : 0;
        NEED(run->range.offset[axis] <= SIZE_MAX - global[axis], CL_INVALID_GLOBAL_OFFSET);
    }
    return shape(run->launch, kernel, axes, global, local)
               ?: order_submit(order, run_kernel, g_steal_pointer(&run), objects->pdata);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t *offset, const size_t *global, const size_t *local,
                              WAITS)
{
    return enqueue(ORDER(CL_COMMAND_NDRANGE_KERNEL, false), kernel, axes, offset, global, local);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, WAITS)
{
    const size_t one = 1;
    return enqueue(ORDER(CL_COMMAND_TASK, false), kernel, 1, NULL, &one, &one);
}
