/* Debian's Thrust and CUB, against the C++ library. */
#include <algorithm>
#include <cub/block/block_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <vector>

#include "expect.h"

/* This clears its counters as words, and reads them as halves. */
__global__ void sort_in_block(int *numbers)
{
    using Sort = cub::BlockRadixSort<int, 64, 1>;
    __shared__ Sort::TempStorage room;
    int keys[] = {numbers[threadIdx.x]};
    Sort(room).Sort(keys);
    numbers[threadIdx.x] = keys[0];
}

int main()
{
    std::vector<int> numbers(200000), expected(numbers.size()), got(numbers.size());
    for (size_t i = 0; i < numbers.size(); i++)
        numbers[i] = (int)mix(i) >> 20;
    thrust::device_vector<int> items(numbers), sums(numbers.size());

    size_t bytes = 0;
    int *in = items.data().get(), *out = sums.data().get();
    SUCCEED(cub::DeviceScan::InclusiveSum(NULL, bytes, in, out, items.size()));
    SUCCEED(cub::DeviceScan::InclusiveSum(managed<char>(bytes), bytes, in, out, items.size()));
    std::partial_sum(numbers.begin(), numbers.end(), expected.begin());
    thrust::copy(sums.begin(), sums.end(), got.begin());
    EXPECT(got == expected);

    sort_in_block<<<1, 64>>>(in);
    std::sort(numbers.begin(), numbers.begin() + 64);
    thrust::copy(items.begin(), items.end(), got.begin());
    EXPECT(got == numbers);

    thrust::sort(items.begin(), items.end());
    std::sort(numbers.begin(), numbers.end());
    thrust::copy(items.begin(), items.end(), got.begin());
    EXPECT(got == numbers);
    return failures;
}
