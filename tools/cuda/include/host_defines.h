/* CUDA's qualifiers. For a host compiler they stand for nothing. */
#pragma once

/* Thrust and others test for these guards. */
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device, section(".data.rvsimt_managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
/* A debugger steps over these functions, and messages name their callers. */
#define __RVSIMT_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __RVSIMT_INLINE __inline__ __attribute__((always_inline, artificial))
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__
#define __maxnreg__(count)
#define CUDARTAPI
#define CUDART_CB

#define __RVSIMT_HOST static __RVSIMT_INLINE
#define __RVSIMT_DEVICE static __device__ __RVSIMT_INLINE
#define __RVSIMT_BOTH static __host__ __device__ __RVSIMT_INLINE
#define __RVSIMT_MEMBER __host__ __device__ __RVSIMT_INLINE

#ifdef __cplusplus
#define __RVSIMT_DEFAULT(value) = value
#else
#define __RVSIMT_DEFAULT(value)
#endif
