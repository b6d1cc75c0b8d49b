/* rvsimt has no driver API. Most programs that include this header use nothing of that API. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12000

/* Programs compare the runtime's results with this too. */
typedef enum cudaError_enum { CUDA_SUCCESS } CUresult;
