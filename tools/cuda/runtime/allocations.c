/* Every kind of memory that the runtime knows, by address. */
#include "tools/cuda/runtime/runtime.h"
#include "tools/offload/mirrors.h"

static uint64_t bytes_on_device;

static int compare_addresses(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return (a > b) - (a < b);
}

static GTree *all(void)
{
    static GTree *tree;
    return tree = tree ?: g_tree_new_full(compare_addresses, NULL, NULL, g_free);
}

static Allocation *last_up_to(uint64_t address)
{
    GTreeNode *above = g_tree_upper_bound(all(), GSIZE_TO_POINTER(address));
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(all());
    return node ? g_tree_node_value(node) : NULL;
}

Allocation *allocation_holding(uint64_t address)
{
    Allocation *found = last_up_to(address);
    return found && address - found->start < found->size ? found : NULL;
}

void allocation_note(uint64_t start, uint64_t size, MemoryKind kind)
{
    g_tree_insert(all(), GSIZE_TO_POINTER(start),
                  g_memdup2(&(Allocation){start, size, .kind = kind,
                                          .caller = kind == MEMORY_VARIABLE ? 0 : call_site()},
                            sizeof(Allocation)));
}

cudaError_t allocate(void **pointer, size_t size, MemoryKind kind)
{
    if (!pointer)
        return cudaErrorInvalidValue;
    *pointer = NULL;
    if (!size)
        return cudaSuccess;
    uint64_t address = 0;
    queue_drain();
    rvsimt_note_caller(device.machine, call_site());
    if (kind == MEMORY_MANAGED || kind == MEMORY_PINNED)
        address = (uintptr_t)common_memory_new(size);
    else
        rvsimt_allocate(device.machine, size, &address);
    if (!address)
        return cudaErrorMemoryAllocation;
    allocation_note(address, size, kind);
    bytes_on_device += kind == MEMORY_PINNED ? 0 : size;
    *pointer = GSIZE_TO_POINTER(address);
    return cudaSuccess;
}

void allocation_free(Allocation *allocation)
{
    void *start = GSIZE_TO_POINTER(allocation->start);
    MemoryKind kind = allocation->kind;
    if (kind == MEMORY_MANAGED || kind == MEMORY_PINNED)
        common_memory_free(start, allocation->size);
    else if (kind == MEMORY_DEVICE || kind == MEMORY_INTERNAL)
        rvsimt_free(device.machine, allocation->start);
    if (kind == MEMORY_MANAGED || kind == MEMORY_DEVICE || kind == MEMORY_INTERNAL)
        bytes_on_device -= allocation->size;
    if (allocation->mirror) {
        mirror_remove(start);
        allocation_free(allocation_holding(allocation->mirror));
    }
    g_tree_remove(all(), start);
}

/* From the top, so that registered memory comes before its mirror. */
/* A program that has met a fault cannot free anything. */
void allocations_report_leaks(bool as_errors)
{
    for (const Allocation *each = last_up_to(UINT64_MAX);
         each && device.is_checked && !failure_is_noted(); each = last_up_to(each->start - 1)) {
        g_autofree char *text = g_strdup_printf("these %" G_GUINT64_FORMAT " bytes are never freed",
                                                (guint64)each->size);
        if (each->kind == MEMORY_DEVICE)
            rvsimt_note_finding(device.machine, "leak", each->caller, text, as_errors);
    }
}

void allocations_reset(void)
{
    for (Allocation *last; (last = last_up_to(UINT64_MAX));)
        allocation_free(last);
}

/* `kinds` has a bit for each kind that the call may free. */
static cudaError_t release(void *pointer, unsigned kinds, cudaError_t otherwise)
{
    cudaError_t failure = synchronise();
    concurrency_wait(NULL);
    Allocation *allocation = allocation_holding((uintptr_t)pointer);
    if (failure || !pointer)
        return failure;
    if (!allocation || allocation->start != (uintptr_t)pointer || !(kinds >> allocation->kind & 1))
        return call_blame(otherwise, "bad-free", call_site());
    allocation_free(allocation);
    return cudaSuccess;
}

/* ---- On the device ---- */

static cudaError_t allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height,
                                 size_t depth)
{
    size_t alignment = device_properties.textureAlignment, size;
    if (!pitch || width > device_properties.memPitch)
        return cudaErrorInvalidValue;
    *pitch = (width + alignment - 1) & -alignment;
    if (!g_size_checked_mul(&size, *pitch, height) || !g_size_checked_mul(&size, size, depth))
        return cudaErrorMemoryAllocation;
    return allocate(pointer, size, MEMORY_DEVICE);
}

static cudaError_t free_on_device(void *pointer)
{
    return release(pointer, 1 << MEMORY_DEVICE | 1 << MEMORY_MANAGED, cudaErrorInvalidValue);
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return CALL(allocate(pointer, size, MEMORY_DEVICE));
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
    return CALL(stream_check(stream) ?: allocate(pointer, size, MEMORY_DEVICE));
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    return CALL(allocate_rows(pointer, pitch, width, height, 1));
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent)
{
    return CALL(GIVE(pointer, make_cudaPitchedPtr(NULL, 0, extent.width, extent.height))
                    ?: allocate_rows(&pointer->ptr, &pointer->pitch, extent.width, extent.height,
                                     extent.depth));
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags)
{
    bool is_known = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;
    return CALL(is_known ? allocate(pointer, size, MEMORY_MANAGED) : cudaErrorInvalidValue);
}

cudaError_t cudaFree(void *pointer)
{
    return CALL(free_on_device(pointer));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return CALL(stream_check(stream) ?: free_on_device(pointer));
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    size_t whole = device_properties.totalGlobalMem;
    return CALL(GIVE(total, whole) ?: GIVE(available, whole - MIN(bytes_on_device, whole)));
}

/* ---- On the host ---- */

static cudaError_t register_range(uint64_t start, size_t size)
{
    if (!start || !size || start + size < start)
        return cudaErrorInvalidValue;
    const Allocation *neighbour = last_up_to(start + size - 1);
    if (neighbour && neighbour->start + neighbour->size > start)
        return neighbour->kind == MEMORY_REGISTERED ? cudaErrorHostMemoryAlreadyRegistered
                                                    : cudaErrorInvalidValue;
    allocation_note(start, size, MEMORY_REGISTERED);
    return cudaSuccess;
}

static cudaError_t map_to_device(void **on_device, uint64_t address)
{
    queue_drain();
    Allocation *allocation = allocation_holding(address);
    if (!allocation || is_device_only(allocation))
        return cudaErrorInvalidValue;
    if (allocation->kind == MEMORY_REGISTERED && !allocation->mirror) {
        void *copy;
        if (allocate(&copy, allocation->size, MEMORY_INTERNAL))
            return cudaErrorMemoryAllocation;
        allocation->mirror = (uintptr_t)copy;
        mirror_add(GSIZE_TO_POINTER(allocation->start), allocation->mirror, allocation->size);
    }
    return GIVE(on_device, GSIZE_TO_POINTER((allocation->mirror ?: allocation->start) + address -
                                            allocation->start));
}

static cudaError_t describe_pointer(struct cudaPointerAttributes *attributes, void *pointer)
{
    const Allocation *allocation = allocation_holding((uintptr_t)pointer);
    *attributes = (struct cudaPointerAttributes){cudaMemoryTypeUnregistered, cudaInvalidDeviceId,
                                                 NULL, pointer};
    if (!allocation)
        return cudaSuccess;
    if (is_device_only(allocation))
        return GIVE(attributes,
                    ((struct cudaPointerAttributes){cudaMemoryTypeDevice, 0, pointer, NULL}));
    attributes->type =
        allocation->kind == MEMORY_MANAGED ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
    attributes->device = 0;
    return map_to_device(&attributes->devicePointer, (uintptr_t)pointer);
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    return CALL(allocate(pointer, size, MEMORY_PINNED));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    enum { KNOWN = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined };
    return CALL(flags & ~KNOWN ? cudaErrorInvalidValue : allocate(pointer, size, MEMORY_PINNED));
}

cudaError_t cudaFreeHost(void *pointer)
{
    return CALL(release(pointer, 1 << MEMORY_PINNED, cudaErrorInvalidValue));
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags)
{
    enum { KNOWN = cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly };
    return CALL(flags & ~KNOWN ? cudaErrorInvalidValue : register_range((uintptr_t)pointer, size));
}

cudaError_t cudaHostUnregister(void *pointer)
{
    return CALL(release(pointer, 1 << MEMORY_REGISTERED, cudaErrorHostMemoryNotRegistered));
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags)
{
    return CALL(flags ? cudaErrorInvalidValue : map_to_device(on_device, (uintptr_t)on_host));
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    return CALL(attributes ? describe_pointer(attributes, (void *)pointer) : cudaErrorInvalidValue);
}
