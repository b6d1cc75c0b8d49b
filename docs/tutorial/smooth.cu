#include <cstdio>

const int N = 1 << 20, BLOCK = 256;

/* Each output is the mean of an input and its right-hand neighbour. */
__global__ void smooth(const float *in, float *out)
{
    __shared__ float tile[BLOCK + 1];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    tile[threadIdx.x] = in[i];
    if (threadIdx.x == 0)
        tile[BLOCK] = in[min(i + BLOCK - 1, N - 1)];
    __syncthreads();
    out[i] = (tile[threadIdx.x] + tile[threadIdx.x + 1]) / 2;
}

__global__ void check(const float *values)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < N - 1 && i > 1000000)
        assert(values[i] == i + 0.5f);
}

int main()
{
    float *in, *out;
    cudaMallocManaged(&in, N * sizeof *in);
    cudaMalloc(&out, N * sizeof *out);
    for (int i = 0; i < N; i++)
        in[i] = i;
    smooth<<<N / BLOCK, BLOCK>>>(in, out);
    check<<<N / BLOCK, BLOCK>>>(out);
    cudaError_t error = cudaDeviceSynchronize();
    printf("%s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}
