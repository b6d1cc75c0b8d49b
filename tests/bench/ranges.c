/* ranges FILE KERNEL SIDE: prints the seconds of an OpenCL build, those of the kernel's second run,
 * and the sum of its results. A platform may finish compiling in the first. */
#include <time.h>

#include "tests/opencl/common.h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const char *source = read_source(argv[1]);
    start();
    double began = now(), sum = 0;
    cl_kernel kernel = clCreateKernel(build(source, ""), argv[2], NULL);
    printf("%f ", now() - began);

    int side = atoi(argv[3]);
    size_t size = sizeof(float) * side * side;
    float *values = malloc(size);
    for (int i = 0; i < side * side; i++)
        values[i] = (float)(i * 37 % 101) / 101;
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, NULL);
    cl_mem out = clCreateBuffer(context, 0, size, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &in);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);
    clSetKernelArg(kernel, 2, sizeof side, &side);
    for (int run = 0; run < 2; run++) {
        began = now();
        clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){side, side}, (size_t[]){16, 16},
                               NO_WAITS);
        clFinish(queue);
    }
    printf("%f ", now() - began);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, size, values, NO_WAITS);
    for (int i = 0; i < side * side; i++)
        sum += values[i];
    printf("%f\n", sum);
    return 0;
}
