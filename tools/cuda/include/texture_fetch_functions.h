/* Programs ask for this header by name. */
#include <cuda_runtime.h>
