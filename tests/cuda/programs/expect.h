/* For programs that check themselves. They print nothing unless something is wrong. */
#pragma once

#include <cstdio>
#include <cstdlib>

static __managed__ int failures;

#define EXPECT(...)                                                                                \
    do {                                                                                           \
        if (!(__VA_ARGS__) && ++failures < 20)                                                     \
            printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__);                               \
    } while (0)
#define SUCCEED(call) EXPECT((call) == cudaSuccess)

template <class Body> __global__ void run_body(Body body)
{
    body(blockIdx.x * blockDim.x + threadIdx.x);
}

template <class Body> void on_device(int blocks, int threads, Body body)
{
    run_body<<<blocks, threads>>>(body);
    SUCCEED(cudaGetLastError());
    SUCCEED(cudaDeviceSynchronize());
}

template <class Item> Item *managed(size_t count)
{
    Item *items;
    SUCCEED(cudaMallocManaged(&items, count * sizeof *items));
    return items;
}

/* Seeded, and the same on both sides. */
__host__ __device__ inline unsigned long long mix(unsigned long long x)
{
    for (int round = 0; round < 3; round++)
        x = (x ^ x >> 29) * 0x9e3779b97f4a7c15 + 1;
    return x ^ x >> 32;
}
