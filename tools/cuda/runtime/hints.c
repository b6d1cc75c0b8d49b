/* Calls that, by CUDA's own terms, affect only speed. Their arguments are checked, and settings
 * that can be read back are kept. */
#include <cuda_profiler_api.h>

#include "tools/cuda/runtime/runtime.h"

static cudaError_t check_managed(const void *pointer, size_t size)
{
    const Allocation *allocation = allocation_holding((uintptr_t)pointer);
    bool fits = allocation && allocation->kind == MEMORY_MANAGED &&
                size <= allocation->start + allocation->size - (uintptr_t)pointer;
    return fits ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t check_place(int place)
{
    return place == 0 || place == cudaCpuDeviceId ? cudaSuccess : cudaErrorInvalidDevice;
}

static cudaError_t check_range(unsigned value, unsigned least, unsigned most)
{
    return value >= least && value <= most ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t check_kernel(const void *kernel)
{
    return registry_find(kernel, true) ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int place, cudaStream_t stream)
{
    return CALL(check_managed(pointer, size) ?: check_place(place) ?: stream_check(stream));
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice, int place)
{
    return CALL(check_managed(pointer, size)
                    ?: check_range(advice, cudaMemAdviseSetReadMostly, cudaMemAdviseUnsetAccessedBy)
                    ?: check_place(advice > cudaMemAdviseUnsetReadMostly ? place : 0));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags)
{
    return CALL(stream_check(stream) ?: check_managed(pointer, size) ?: check_range(flags, cudaMemAttachGlobal, cudaMemAttachSingle));
}

/* ---- Caches ---- */

static enum cudaFuncCache cache_preference;

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
    return CALL(check_range(preference, 0, cudaFuncCachePreferEqual)
                    ?: (cache_preference = preference, cudaSuccess));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
    return CALL(GIVE(preference, cache_preference));
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache preference)
{
    return CALL(check_kernel(kernel) ?: check_range(preference, 0, cudaFuncCachePreferEqual));
}

/* Since compute capability 5.0, banks have four bytes whatever a program asks for. */
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks)
{
    return CALL(check_range(banks, 0, cudaSharedMemBankSizeEightByte));
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
    return CALL(GIVE(banks, cudaSharedMemBankSizeFourByte));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig banks)
{
    return CALL(check_kernel(kernel) ?: check_range(banks, 0, cudaSharedMemBankSizeEightByte));
}

/* ---- The pool behind cudaMallocAsync, which keeps nothing for later ---- */

static struct CUmemPoolHandle_st {
    int reuses[cudaMemPoolAttrReleaseThreshold];
    uint64_t release_threshold;
} the_pool = {{0, 1, 1, 1}, 0};

static cudaError_t exchange(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value,
                            bool sets)
{
    if (pool != &the_pool || !value || check_range(attribute, 1, cudaMemPoolAttrReleaseThreshold))
        return cudaErrorInvalidValue;
    bool is_threshold = attribute == cudaMemPoolAttrReleaseThreshold;
    void *kept = is_threshold ? (void *)&pool->release_threshold : &pool->reuses[attribute];
    memcpy(sets ? kept : value, sets ? value : kept, is_threshold ? sizeof(uint64_t) : sizeof(int));
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int number)
{
    return CALL(number ? cudaErrorInvalidDevice : GIVE(pool, &the_pool));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return CALL(exchange(pool, attribute, value, true));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return CALL(exchange(pool, attribute, value, false));
}

/* ---- Profiling ---- */

EXPORTED cudaError_t cudaProfilerStart(void)
{
    return CALL(cudaSuccess);
}

EXPORTED cudaError_t cudaProfilerStop(void)
{
    return CALL(cudaSuccess);
}
