/* rounds COUNT: makes, uses and releases objects of every kind, and prints by how many KiB the
 * process has grown since the first tenth of the rounds. */
#include "common.h"

static void one_round(void)
{
    cl_program program = build("kernel void k(global int *p) { *p = 1; }", "");
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, 10000, NULL, NULL);
    cl_event event;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clEnqueueTask(queue, kernel, 0, NULL, &event);
    int *result = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, NO_WAITS, NULL);
    if (*result != 1 || clEnqueueUnmapMemObject(queue, buffer, result, NO_WAITS) ||
        clReleaseProgram(program) || clReleaseEvent(event) || clReleaseMemObject(buffer) ||
        clReleaseKernel(kernel))
        abort();
}

static long resident_kib(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%*d %ld", &pages) != 1 || fclose(file))
        abort();
    return 4 * pages;
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? atol(argv[1]) : 0, before = 0;
    start();
    for (long i = 0; i < count; i++) {
        one_round();
        before = i == count / 10 ? resident_kib() : before;
    }
    printf("%ld\n", resident_kib() - before);
    return 0;
}
