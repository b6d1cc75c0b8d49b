/* Launches, and what a program may ask about a kernel. */
#include <signal.h>

#include "tools/cuda/runtime/runtime.h"
#include "tools/offload/mirrors.h"

/* A kernel may be waiting for the host to store something. So one that has run for so many
 * microseconds goes on in the background, if it shares memory with the host. */
enum { PATIENCE = 100000 };

typedef struct {
    dim3 grid, block;
    size_t shared_size;
    cudaStream_t stream;
    uint64_t caller;
} Configuration;

/* ---- Limits ---- */

static int max_threads(const Symbol *kernel)
{
    uint64_t most = (uint64_t)device_properties.maxThreadsPerBlock;
    return (int)MIN(kernel->export->record.max_threads ?: most, most);
}

static int64_t max_dynamic_shared(const Symbol *kernel)
{
    if (kernel->max_dynamic_shared >= 0)
        return kernel->max_dynamic_shared;
    return (int64_t)(device_properties.sharedMemPerBlock -
                     kernel->export->record.declared_shared_size);
}

static int resident_blocks(const Symbol *kernel, int threads, size_t dynamic_shared)
{
    const cudaDeviceProp *limits = &device_properties;
    size_t shared = kernel->export->record.declared_shared_size + dynamic_shared;
    if (threads > max_threads(kernel) ||
        dynamic_shared > (size_t)MAX(max_dynamic_shared(kernel), 0))
        return 0;
    int warps = (threads + limits->warpSize - 1) / limits->warpSize;
    int by_threads = limits->maxThreadsPerMultiProcessor / limits->warpSize / warps;
    return MIN(MIN(by_threads, limits->maxBlocksPerMultiProcessor),
               (int)(limits->sharedMemPerMultiprocessor / MAX(shared, 1)));
}

static uint64_t volume(dim3 sizes)
{
    return (uint64_t)sizes.x * sizes.y * sizes.z;
}

static bool fits(dim3 sizes, const int most[3])
{
    return sizes.x - 1 < (unsigned)most[0] && sizes.y - 1 < (unsigned)most[1] &&
           sizes.z - 1 < (unsigned)most[2];
}

static cudaError_t check_launch(const Symbol *kernel, const Configuration *asked,
                                bool is_cooperative)
{
    const cudaDeviceProp *limits = &device_properties;
    uint64_t threads = volume(asked->block);
    if (!fits(asked->grid, limits->maxGridSize) || !fits(asked->block, limits->maxThreadsDim) ||
        threads > (uint64_t)limits->maxThreadsPerBlock)
        return cudaErrorInvalidConfiguration;
    int resident = resident_blocks(kernel, (int)threads, asked->shared_size);
    if (!resident || max_dynamic_shared(kernel) < 0)
        return cudaErrorInvalidValue;
    if (is_cooperative && volume(asked->grid) > (uint64_t)resident * limits->multiProcessorCount)
        return cudaErrorCooperativeLaunchTooLarge;
    if (kernel->export->record.needs_full_warps && device.lanes != (unsigned)limits->warpSize) {
        device_say("a kernel votes, shuffles or asks for its lane, and so needs warps of 32; leave "
                   "out --lanes");
        return cudaErrorNotSupported;
    }
    return stream_check(asked->stream);
}

/* ---- Running ---- */

static cudaError_t error_of(const rvsimt_stop *stop)
{
    enum { SIGNAL_BASE = 128 };
    if (stop->state == RVSIMT_STUCK)
        return cudaErrorLaunchTimeout;
    switch (stop->exit_status - SIGNAL_BASE) {
    case SIGABRT:
        return cudaErrorAssert;
    case SIGSEGV:
        return cudaErrorIllegalAddress;
    case SIGBUS:
        return cudaErrorMisalignedAddress;
    case SIGILL:
        return cudaErrorIllegalInstruction;
    default:
        return cudaErrorLaunchFailure;
    }
}

/* Returns whether the launch is over. */
static bool run_for(int64_t patience)
{
    rvsimt_stop stop = device_run(patience);
    if (stop.state > RVSIMT_IDLE)
        failure_note(error_of(&stop));
    return stop.state != RVSIMT_RUNNING;
}

static bool start(Launch *launch)
{
    if (failure_is_noted())
        return false;
    device_flush_output();
    if (launch_start(launch))
        return true;
    failure_note(cudaErrorLaunchOutOfResources);
    return false;
}

static void run_to_end(void *unused G_GNUC_UNUSED)
{
    run_for(INT64_MAX);
}

static void start_and_run(void *launch)
{
    if (start(launch))
        run_for(INT64_MAX);
}

static Ticket submit(Launch *launch, size_t size)
{
    if (!queue_is_idle())
        return queue_defer(start_and_run, launch, size);
    if (start(launch) && !run_for(common_memory_is_live() ? PATIENCE : INT64_MAX))
        return queue_defer(run_to_end, NULL, 0);
    return queue_last_ticket();
}

static cudaError_t launch_kernel(const void *stub, Configuration asked, void **arguments,
                                 bool is_cooperative)
{
    const Symbol *kernel = registry_find(stub, true);
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    const Export *export = kernel->export;
    cudaError_t error = call_blame(check_launch(kernel, &asked, is_cooperative), "refused-launch",
                                   asked.caller ?: call_site())
                            ?: textures_before_launch();
    if (error || (export->record.parameter_count && !arguments))
        return error ?: cudaErrorInvalidValue;

    size_t size = sizeof(Launch) + export->record.size;
    g_autofree Launch *launch = g_malloc0(size);
    *launch = (Launch){&export->record,
                       {asked.grid.x, asked.grid.y, asked.grid.z},
                       {asked.block.x, asked.block.y, asked.block.z},
                       (uint32_t)asked.shared_size,
                       /* Frames are larger here than on a GPU, which has more registers. */
                       .extra_stack_size = 2 * (uint32_t)device_stack_limit(),
                       .caller = asked.caller ?: call_site()};
    for (uint64_t i = 0; i < export->record.parameter_count; i++)
        memcpy(launch->arguments + export->parameters[i].offset, arguments[i],
               export->parameters[i].size);
    concurrency_begin(stream_point(asked.stream));
    return stream_note(asked.stream, submit(launch, size));
}

/* ---- <<<...>>> ----
 *
 * The launching line pushes a configuration, and the kernel's stub pops it and launches. An
 * argument may be a call that launches too, so there can be several. */

static _Thread_local GSList *pushed;
static _Thread_local uint64_t popped_caller;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size, cudaStream_t stream)
{
    Configuration asked = {grid, block, shared_size, stream,
                           (uintptr_t)__builtin_return_address(0)};
    pushed = g_slist_prepend(pushed, g_memdup2(&asked, sizeof asked));
    return 0;
}

EXPORTED cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
                                                cudaStream_t *stream)
{
    g_autofree Configuration *asked = pushed ? pushed->data : g_new0(Configuration, 1);
    pushed = g_slist_delete_link(pushed, pushed);
    *grid = asked->grid;
    *block = asked->block;
    *shared_size = asked->shared_size;
    *stream = asked->stream;
    popped_caller = asked->caller;
    return popped_caller ? cudaSuccess : cudaErrorMissingConfiguration;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_size, cudaStream_t stream)
{
    Configuration asked = {grid, block, shared_size, stream, popped_caller};
    popped_caller = 0;
    return CALL(launch_kernel(kernel, asked, arguments, false));
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_size, cudaStream_t stream)
{
    return CALL(launch_kernel(kernel, (Configuration){grid, block, shared_size, stream, 0},
                              arguments, true));
}

/* ---- Attributes ---- */

static cudaError_t get_attributes(cudaFuncAttributes *attributes, const Symbol *kernel)
{
    enum { REGISTERS = 64 }; /* integers and floats */
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    const ExportRecord *record = &kernel->export->record;
    return GIVE(attributes, ((cudaFuncAttributes){
                                .sharedSizeBytes = record->declared_shared_size,
                                .maxThreadsPerBlock = max_threads(kernel),
                                .numRegs = REGISTERS,
                                .ptxVersion = (int)record->architecture,
                                .binaryVersion = 10 * device_properties.major,
                                .maxDynamicSharedSizeBytes = (int)max_dynamic_shared(kernel),
                                .preferredShmemCarveout = cudaSharedmemCarveoutDefault,
                            }));
}

static cudaError_t set_attribute(Symbol *kernel, enum cudaFuncAttribute attribute, int value)
{
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        return value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared
                   ? cudaSuccess
                   : cudaErrorInvalidValue;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value < 0 ||
        value + kernel->export->record.declared_shared_size >
            device_properties.sharedMemPerBlockOptin)
        return cudaErrorInvalidValue;
    kernel->max_dynamic_shared = value;
    return cudaSuccess;
}

static cudaError_t get_occupancy(int *blocks, const Symbol *kernel, int threads, size_t shared_size)
{
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    return threads > 0 ? GIVE(blocks, resident_blocks(kernel, threads, shared_size))
                       : cudaErrorInvalidValue;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel)
{
    return CALL(get_attributes(attributes, registry_find(kernel, true)));
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    return CALL(set_attribute(registry_find(kernel, true), attribute, value));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int block_size, size_t shared_size)
{
    return CALL(get_occupancy(blocks, registry_find(kernel, true), block_size, shared_size));
}
