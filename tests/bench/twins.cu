/* twins CASE COUNT: the same kernels for rvsimt-nvcc, and as C for rvsimt-cc. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __CUDACC__
#define SHARED(type, name)                                                                         \
    __shared__ type name##_itself;                                                                 \
    type *name = &name##_itself
#define LAUNCH(kernel, blocks, data) kernel<<<blocks, BLOCK>>>(data)
#define ALLOCATE(pointer) cudaMallocManaged(&pointer, sizeof *pointer)
#define THREAD threadIdx.x
#define GROUP blockIdx.x
#else
#include <simt.h>
#define SHARED(type, name) type *name = simt_shared()
#define LAUNCH(kernel, blocks, data) simt_launch(kernel, data, blocks, BLOCK)
#define ALLOCATE(pointer) (pointer = malloc(sizeof *pointer))
#define THREAD simt_thread_id()
#define GROUP simt_block_id()
#define __global__
#define __syncthreads simt_barrier
#define cudaDeviceSynchronize()
#endif

enum { N = 512, TILE = 16, TILES = N / TILE, BLOCK = TILE * TILE };

typedef struct {
    float a[N * N], b[N * N], c[N * N];
} Data;

typedef struct {
    float a[BLOCK], b[BLOCK];
} Tiles;

static __global__ void multiply(void *argument)
{
    Data *data = (Data *)argument;
    SHARED(Tiles, tiles);
    int x = THREAD % TILE, y = THREAD / TILE;
    int row = GROUP / TILES * TILE + y, column = GROUP % TILES * TILE + x;
    float sum = 0;
    for (int start = 0; start < N; start += TILE) {
        tiles->a[y * TILE + x] = data->a[row * N + start + x];
        tiles->b[y * TILE + x] = data->b[(start + y) * N + column];
        __syncthreads();
#pragma GCC unroll 16
        for (int k = 0; k < TILE; k++)
            sum += tiles->a[y * TILE + k] * tiles->b[k * TILE + x];
        __syncthreads();
    }
    data->c[row * N + column] = sum;
}

static __global__ void reduce(void *argument)
{
    Data *data = (Data *)argument;
    SHARED(Tiles, partial);
    unsigned own = THREAD;
    partial->a[own] = data->a[GROUP * BLOCK + own];
    __syncthreads();
    for (unsigned half = BLOCK / 2; half; half /= 2) {
        if (own < half)
            partial->a[own] += partial->a[own + half];
        __syncthreads();
    }
    if (own == 0)
        data->c[GROUP] = partial->a[0];
}

static __global__ void empty(void *argument)
{
    (void)argument;
}

int main(int argc, char **argv)
{
    Data *data;
    if (argc != 3)
        return 2;
    ALLOCATE(data);
    for (int i = 0; i < N * N; i++)
        data->a[i] = data->b[i] = i % 7;
    data->c[1] = 0;
    int count = atoi(argv[2]);
    if (!strcmp(argv[1], "blocks"))
        LAUNCH(empty, count, data);
    for (int i = 0; i < count; i++) {
        if (!strcmp(argv[1], "multiply"))
            LAUNCH(multiply, TILES * TILES, data);
        else if (!strcmp(argv[1], "reduce"))
            LAUNCH(reduce, N * N / BLOCK, data);
        else if (!strcmp(argv[1], "launches"))
            LAUNCH(empty, 1, data);
    }
    cudaDeviceSynchronize();
    printf("%d\n", (int)data->c[1]);
    return 0;
}
