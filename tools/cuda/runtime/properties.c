/* What the device says of itself. */
#include "tools/cuda/runtime/runtime.h"

enum { KIB = 1024 };

/* The limits are those of compute capability 8.0. Both multiprocessors together hold as many
 * threads and blocks as the machine keeps resident, which a cooperative launch relies on. */
const cudaDeviceProp device_properties = {
    .name = "rvsimt",
    .major = 8,
    .multiProcessorCount = 2,
    .maxThreadsPerMultiProcessor = 1024,
    .maxBlocksPerMultiProcessor = 32,
    .warpSize = 32,
    .clockRate = 1000000,
    .singleToDoublePrecisionPerfRatio = 2,
    .maxThreadsPerBlock = 1024,
    .maxThreadsDim = {1024, 1024, 64},
    .maxGridSize = {INT32_MAX, 65535, 65535},
    .regsPerBlock = 64 * KIB,
    .regsPerMultiprocessor = 64 * KIB,

    .totalGlobalMem = (size_t)8 << 30,
    .totalConstMem = 64 * KIB,
    .memPitch = INT32_MAX,
    .sharedMemPerBlock = 48 * KIB,
    .sharedMemPerBlockOptin = 163 * KIB,
    .sharedMemPerMultiprocessor = 164 * KIB,
    .memoryClockRate = 1000000,
    .memoryBusWidth = 64,
    .l2CacheSize = 1024 * KIB,

    .textureAlignment = 256,
    .texturePitchAlignment = 32,
    .surfaceAlignment = 256,
    .maxTexture1D = 131072,
    .maxTexture1DLinear = 1 << 28,
    .maxTexture1DLayered = {32768, 2048},
    .maxTexture2D = {131072, 65536},
    .maxTexture2DLinear = {131072, 65000, 2097120},
    .maxTexture2DLayered = {32768, 32768, 2048},
    .maxTexture3D = {16384, 16384, 16384},
    .maxTextureCubemap = 32768,
    .maxTextureCubemapLayered = {32768, 2046},
    .maxSurface1D = 32768,
    .maxSurface2D = {131072, 65536},
    .maxSurface3D = {16384, 16384, 16384},

    .unifiedAddressing = true,
    .canMapHostMemory = true,
    .hostRegisterSupported = true,
    .memoryPoolsSupported = true,
    .managedMemory = true,
    .concurrentManagedAccess = true,
    .directManagedMemAccessFromHost = true,
    .deviceOverlap = true,
    .asyncEngineCount = 1,
    .cooperativeLaunch = true,
};

static cudaError_t check_device(int number)
{
    return number == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

static cudaError_t read_attribute(int *value, enum cudaDeviceAttr attribute)
{
    switch (attribute) {
#define __RVSIMT_ATTRIBUTE(name, number, member)                                                   \
    case name:                                                                                     \
        return GIVE(value, (int)device_properties.member);
#include <bits/attributes.def>
    }
    return cudaErrorInvalidValue;
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return PLAIN_CALL(GIVE(version, CUDART_VERSION));
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return cudaRuntimeGetVersion(version);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return PLAIN_CALL(GIVE(count, 1));
}

cudaError_t cudaGetDevice(int *number)
{
    return PLAIN_CALL(GIVE(number, 0));
}

cudaError_t cudaSetDevice(int number)
{
    return PLAIN_CALL(check_device(number));
}

cudaError_t cudaChooseDevice(int *number, const cudaDeviceProp *wanted)
{
    return PLAIN_CALL(wanted ? GIVE(number, 0) : cudaErrorInvalidValue);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int number)
{
    return PLAIN_CALL(check_device(number) ?: GIVE(properties, device_properties));
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int number)
{
    return PLAIN_CALL(check_device(number) ?: read_attribute(value, attribute));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    (void)GIVE(least, 0);
    (void)GIVE(greatest, 0);
    return cudaSuccess;
}

/* A device is not its own peer. */

cudaError_t cudaDeviceCanAccessPeer(int *can, int number, int peer)
{
    return PLAIN_CALL(check_device(number) ?: check_device(peer) ?: GIVE(can, false));
}

cudaError_t cudaDeviceEnablePeerAccess(int peer G_GNUC_UNUSED, unsigned flags)
{
    return PLAIN_CALL(flags ? cudaErrorInvalidValue : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    return PLAIN_CALL(check_device(peer) ?: cudaErrorPeerAccessNotEnabled);
}

/* ---- Settings ---- */

static unsigned device_flags;

/* Only the stack's has an effect: printf and malloc have no bound here. */
static size_t limits[] = {
    [cudaLimitStackSize] = KIB,
    [cudaLimitPrintfFifoSize] = KIB * KIB,
    [cudaLimitMallocHeapSize] = 8 * KIB * KIB,
};

size_t device_stack_limit(void)
{
    return limits[cudaLimitStackSize];
}

static cudaError_t check_limit(enum cudaLimit limit)
{
    return (size_t)limit < G_N_ELEMENTS(limits) ? cudaSuccess : cudaErrorUnsupportedLimit;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    bool is_too_deep = limit == cudaLimitStackSize && value > 512 * KIB;
    return PLAIN_CALL(is_too_deep ? cudaErrorInvalidValue : check_limit(limit) ?: (limits[limit] = value, cudaSuccess));
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    return PLAIN_CALL(check_limit(limit) ?: GIVE(value, limits[limit]));
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    enum { KNOWN = cudaDeviceScheduleMask | cudaDeviceMapHost | cudaDeviceLmemResizeToMax };
    return PLAIN_CALL(flags & ~KNOWN ? cudaErrorInvalidValue : (device_flags = flags, cudaSuccess));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    return PLAIN_CALL(GIVE(flags, device_flags | cudaDeviceMapHost));
}
