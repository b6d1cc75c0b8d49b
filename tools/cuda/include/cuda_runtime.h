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
#endif
