/* run FILE OPTIONS KERNEL...: runs each kernel(global int *out, local int *scratch) on 12 by 8
 * work-items from (100, 200), in groups of 12 by 4, and prints its status and what it has stored.
 */
#include "common.h"

enum { COUNT = 96 };

static void run(cl_program program, const char *name)
{
    cl_int values[COUNT] = {0};
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    cl_event event;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
    clSetKernelArg(kernel, 1, sizeof values, NULL);
    if (clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){100, 200}, (size_t[]){12, 8},
                               (size_t[]){12, 4}, 0, NULL, &event) ||
        clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof values, values, NO_WAITS))
        abort();
    printf("%s %d:", name, status_of(event));
    for (int i = 0; i < COUNT; i++)
        printf(" %d", values[i]);
    printf("\n");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    start();
    cl_program program = build(read_source(argv[1]), argv[2]);
    for (int i = 3; i < argc; i++)
        run(program, argv[i]);
    return 0;
}
