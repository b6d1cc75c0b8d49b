/* faults CASE: a kernel with a mistake, on the line that has the case's name. */
#include <cstdio>
#include <cstring>

namespace space
{

template <int SIZE> __global__ void faulty(char letter, int *items, int *on_host)
{
    __shared__ int row[SIZE];
    int i = threadIdx.y * blockDim.x + threadIdx.x;
    bool is_chosen = i == 11 && blockIdx.y == 2;
    row[i] = i;
    if (letter != 'r')
        __syncthreads();
    int next = row[(i + 1) % SIZE]; /* race */
    if (letter == 'h' && is_chosen)
        *on_host = 1;                                      /* host */
    assert(letter != 'a' || !is_chosen);                   /* assert */
    items[blockIdx.y * SIZE + i + (letter == 'o')] = next; /* overflow */
    if (letter == 'p' && i < 2)
        printf("%d.%d ", blockIdx.y, i);
    if (letter == 's')
        items[0] = __shfl_sync(~0u, next, 1);
}

} // namespace space

int main(int, char **arguments)
{
    int *items, on_host;
    cudaMalloc(&items, 3 * 32 * sizeof *items);                                    /* allocation */
    space::faulty<32><<<dim3(1, 3), dim3(8, 4)>>>(*arguments[1], items, &on_host); /* launch */
    printf("%s, ", cudaGetErrorName(cudaGetLastError()));
    printf("%s, ", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("%s\n", cudaGetErrorName(cudaFree(items)));
}
