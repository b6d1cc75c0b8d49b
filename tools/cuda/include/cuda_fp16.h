/* IEEE 754's 16-bit floats. */
#pragma once
#pragma GCC system_header
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define __RVSIMT_NAME half
#define __RVSIMT_ONE __half
#define __RVSIMT_FRACTION __RVSIMT_HALF
#include "bits/float16.h"

#ifdef __cplusplus
typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#endif
