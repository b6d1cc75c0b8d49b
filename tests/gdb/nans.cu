// One thread gets a NaN from the maths library, and the next launch passes it on.
#include <cmath>

__global__ void logarithms(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = logf(x[i]);
}

__global__ void twice(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i] * 2;
    x[i] = v; /* store */
}

int main()
{
    const int count = 1 << 16;
    float *x;
    cudaMallocManaged(&x, count * sizeof *x);
    for (int i = 0; i < count; i++)
        x[i] = i == 60000 ? -1 : 2;
    logarithms<<<count / 256, 256>>>(x);
    twice<<<count / 256, 256>>>(x);
    return cudaDeviceSynchronize();
}
