/* All of the runtime. rvsimt-nvcc includes this at the top of every .cu file. */
#pragma once
#pragma GCC system_header
#define __CUDA_RUNTIME_H__

#ifdef __CUDA__
/* This must come before the C++ library, whose constexpr functions would take the device's too. */
#include <__clang_cuda_math_forward_declares.h>
#endif

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "vector_functions.h"

#ifdef __cplusplus
#include "bits/runtime-templates.h"
#endif

#ifdef __CUDA__
#include "bits/device-basics.h"
#include "bits/device-math.h"

#include "bits/device-atomics.h"
#include "bits/device-textures.h"
#include "bits/device-warps.h"

/* nvcc wraps some lambdas, and libraries ask which. Here all are plain. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

/* CUB and Thrust name these in code that they never run. A kernel that calls one is refused. */
extern "C" {
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block,
                                        unsigned shared_size, cudaStream_t stream);
}
__host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
#endif
