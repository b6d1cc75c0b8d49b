/* What the host passes to the kernel. Both are 64-bit and little-endian, so they agree on it. */
#include <stdint.h>

struct saxpy_arguments {
    const float *x;
    float *y;
    float a;
    uint32_t count;
};
