/* The runtime's C++ overloads, which take pointers and symbols of any type. */
#pragma once

#define __RVSIMT_CALL(name, parameters, ...)                                                       \
    template <class Item> __RVSIMT_HOST cudaError_t name parameters                                \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
#define __RVSIMT_UNTYPED(pointer) (void **)(void *)(pointer)
#define __RVSIMT_SYMBOL (const void *)__builtin_addressof(symbol)

__RVSIMT_CALL(cudaMalloc, (Item * *pointer, size_t size),
              cudaMalloc(__RVSIMT_UNTYPED(pointer), size))
__RVSIMT_CALL(cudaMallocAsync, (Item * *pointer, size_t size, cudaStream_t stream),
              cudaMallocAsync(__RVSIMT_UNTYPED(pointer), size, stream))
__RVSIMT_CALL(cudaMallocManaged,
              (Item * *pointer, size_t size, unsigned flags = cudaMemAttachGlobal),
              cudaMallocManaged(__RVSIMT_UNTYPED(pointer), size, flags))
__RVSIMT_CALL(cudaMallocPitch, (Item * *pointer, size_t *pitch, size_t width, size_t height),
              cudaMallocPitch(__RVSIMT_UNTYPED(pointer), pitch, width, height))
__RVSIMT_CALL(cudaMallocHost, (Item * *pointer, size_t size, unsigned flags = 0),
              cudaHostAlloc(__RVSIMT_UNTYPED(pointer), size, flags))
__RVSIMT_CALL(cudaHostAlloc, (Item * *pointer, size_t size, unsigned flags),
              cudaHostAlloc(__RVSIMT_UNTYPED(pointer), size, flags))
__RVSIMT_CALL(cudaHostGetDevicePointer, (Item * *on_device, void *on_host, unsigned flags),
              cudaHostGetDevicePointer(__RVSIMT_UNTYPED(on_device), on_host, flags))

__RVSIMT_CALL(cudaGetSymbolAddress, (void **address, const Item &symbol),
              cudaGetSymbolAddress(address, __RVSIMT_SYMBOL))
__RVSIMT_CALL(cudaGetSymbolSize, (size_t * size, const Item &symbol),
              cudaGetSymbolSize(size, __RVSIMT_SYMBOL))
__RVSIMT_CALL(cudaMemcpyToSymbol,
              (const Item &symbol, const void *from, size_t size, size_t offset = 0,
               cudaMemcpyKind kind = cudaMemcpyHostToDevice),
              cudaMemcpyToSymbol(__RVSIMT_SYMBOL, from, size, offset, kind))
__RVSIMT_CALL(cudaMemcpyFromSymbol,
              (void *to, const Item &symbol, size_t size, size_t offset = 0,
               cudaMemcpyKind kind = cudaMemcpyDeviceToHost),
              cudaMemcpyFromSymbol(to, __RVSIMT_SYMBOL, size, offset, kind))
__RVSIMT_CALL(cudaMemcpyToSymbolAsync,
              (const Item &symbol, const void *from, size_t size, size_t offset = 0,
               cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0),
              cudaMemcpyToSymbolAsync(__RVSIMT_SYMBOL, from, size, offset, kind, stream))
__RVSIMT_CALL(cudaMemcpyFromSymbolAsync,
              (void *to, const Item &symbol, size_t size, size_t offset = 0,
               cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0),
              cudaMemcpyFromSymbolAsync(to, __RVSIMT_SYMBOL, size, offset, kind, stream))

__RVSIMT_CALL(cudaLaunchKernel,
              (Item * kernel, dim3 grid, dim3 block, void **arguments, size_t shared_size = 0,
               cudaStream_t stream = 0),
              cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_size, stream))
__RVSIMT_CALL(cudaLaunchCooperativeKernel,
              (Item * kernel, dim3 grid, dim3 block, void **arguments, size_t shared_size = 0,
               cudaStream_t stream = 0),
              cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_size,
                                          stream))
__RVSIMT_CALL(cudaFuncGetAttributes, (cudaFuncAttributes * attributes, Item *kernel),
              cudaFuncGetAttributes(attributes, (const void *)kernel))
__RVSIMT_CALL(cudaFuncSetAttribute, (Item * kernel, cudaFuncAttribute attribute, int value),
              cudaFuncSetAttribute((const void *)kernel, attribute, value))
__RVSIMT_CALL(cudaFuncSetCacheConfig, (Item * kernel, cudaFuncCache preference),
              cudaFuncSetCacheConfig((const void *)kernel, preference))
__RVSIMT_CALL(cudaFuncSetSharedMemConfig, (Item * kernel, cudaSharedMemConfig banks),
              cudaFuncSetSharedMemConfig((const void *)kernel, banks))
__RVSIMT_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
              (int *blocks, Item kernel, int block_size, size_t shared_size),
              cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel,
                                                            block_size, shared_size))

#undef __RVSIMT_CALL
#undef __RVSIMT_UNTYPED
#undef __RVSIMT_SYMBOL

__RVSIMT_HOST cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
    return cudaEventCreateWithFlags(event, flags);
}

/* The largest block size with which the most threads are resident. */
template <class Kernel, class SizeOfShared>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid_size, int *block_size,
                                                           Kernel kernel, SizeOfShared shared_size,
                                                           int limit = 0)
{
    cudaFuncAttributes attributes;
    int processors = 0, blocks = 0, most_threads = 0;
    cudaError_t error = cudaFuncGetAttributes(&attributes, (const void *)kernel);
    if (error)
        return error;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    *grid_size = *block_size = 0;
    int size =
        limit > 0 && limit < attributes.maxThreadsPerBlock ? limit : attributes.maxThreadsPerBlock;
    for (; size > 0; size = (size - 1) / 32 * 32) {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, size, shared_size(size));
        if (blocks * size > most_threads) {
            most_threads = blocks * size;
            *grid_size = blocks * processors;
            *block_size = size;
        }
    }
    return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, Kernel kernel,
                                               size_t shared_size = 0, int limit = 0)
{
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        grid_size, block_size, kernel, [=](int) { return shared_size; }, limit);
}
