/* Programs ask for this header by name. */
#include <cuda_runtime_api.h>
