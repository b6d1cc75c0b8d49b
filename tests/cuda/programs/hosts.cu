/* What the host may do around kernels: threads, waits, its own memory, and resets. */
#include <cooperative_groups/scan.h>
#include <thread>
#include <vector>

#include "expect.h"

namespace cg = cooperative_groups;

__managed__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 7;

__global__ void add(int *items, int amount)
{
    items[threadIdx.x] += amount;
}

static void several_threads()
{
    std::vector<std::thread> threads;
    int totals[4];
    for (int &total : totals) {
        threads.emplace_back([&] {
            cudaStream_t stream;
            int *word;
            cudaStreamCreate(&stream), cudaMalloc(&word, sizeof *word),
                cudaMemset(word, 0, sizeof *word);
            for (int i = 1; i <= 200; i++)
                add<<<1, 1, 0, stream>>>(word, i);
            cudaMemcpyAsync(&total, word, sizeof total, cudaMemcpyDeviceToHost, stream);
            cudaStreamSynchronize(stream), cudaFree(word), cudaSetDevice(9);
        });
    }
    for (std::thread &thread : threads)
        thread.join();
    for (int total : totals)
        EXPECT(total == 20100);
    SUCCEED(cudaGetLastError()); /* each thread has its own */
}

static void kernel_waits_for_host()
{
    volatile int *words;
    cudaEvent_t done;
    SUCCEED(cudaMallocHost(&words, 2 * sizeof *words));
    SUCCEED(cudaEventCreate(&done));
    words[0] = words[1] = 0;
    run_body<<<1, 1>>>([=] __device__(int) {
        while (!words[0])
            continue;
        words[1] = words[0];
    });
    add<<<1, 2>>>((int *)words, 100);
    SUCCEED(cudaEventRecord(done));
    EXPECT(cudaEventQuery(done) == cudaErrorNotReady);
    words[0] = 5;
    SUCCEED(cudaEventSynchronize(done));
    EXPECT(words[1] == 105);
}

static void registered_memory()
{
    int own[3] = {1, 2, 3}, *mapped;
    SUCCEED(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
    EXPECT(cudaHostRegister(own + 1, 4, 0) == cudaErrorHostMemoryAlreadyRegistered &&
           cudaGetLastError());
    SUCCEED(cudaHostGetDevicePointer(&mapped, own + 1, 0));
    own[1] = 20;
    add<<<1, 1>>>(mapped, 5);
    SUCCEED(cudaHostUnregister(own));
    EXPECT(own[0] == 1 && own[1] == 25 && own[2] == 3);
}

static void variables_and_reset()
{
    int value = 9;
    add<<<1, 4>>>(table, 10);
    SUCCEED(cudaMemcpyToSymbol(counter, &value, sizeof value));
    EXPECT(table[3] == 14);
    int earlier = failures;
    SUCCEED(cudaDeviceReset());
    failures = earlier;
    SUCCEED(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    EXPECT(value == 7 && table[3] == 4);
}

__device__ __noinline__ int depth(int left)
{
    volatile int frame[64] = {left};
    return left ? depth(left - 1) + (frame[0] == left) : 0;
}

static void stacks_and_groups()
{
    on_device(2, 32, [] __device__(int i) {
        volatile int large[20000];
        large[i] = large[19999 - i] = i;
        EXPECT(large[i] == i);
    });
    SUCCEED(cudaDeviceSetLimit(cudaLimitStackSize, 256 << 10));
    on_device(1, 4, [] __device__(int) { EXPECT(depth(900) == 900); });
    on_device(2, 256, [] __device__(int) {
        int rank = threadIdx.x;
        auto wide = cg::tiled_partition<128>(cg::this_thread_block());
        EXPECT(cg::reduce(wide, rank, cg::greater<int>()) == (rank | 127) &&
               wide.shfl(rank, 70) == (rank & 128) + 70);
        auto third = cg::labeled_partition(cg::tiled_partition<32>(wide), rank % 32 % 3);
        EXPECT(cg::exclusive_scan(third, 2) == rank % 32 / 3 * 2 && third.meta_group_size() == 3);
    });
}

int main()
{
    several_threads();
    kernel_waits_for_host();
    registered_memory();
    variables_and_reset();
    stacks_and_groups();
    return failures;
}
