/* An ordinary OpenCL application: each work-group reverses its part of an array.
 *
 *     cc reverse.c -o reverse -lOpenCL && rvsimt --opencl ./reverse */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 1 << 20, GROUP = 64 };

static const char *source = "kernel void reverse(global int *values, local int *tile)\n"
                            "{\n"
                            "    int i = get_global_id(0), own = get_local_id(0);\n"
                            "    tile[own] = values[i];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    values[i] = tile[get_local_size(0) - 1 - own];\n"
                            "}\n";

static void check(cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "%s has failed with %d\n", what, status);
    exit(EXIT_FAILURE);
}

int main(void)
{
    static cl_int values[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        values[i] = i;

    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "building");

    cl_kernel kernel = clCreateKernel(program, "reverse", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
    check(status, "making a buffer");
    size_t length = LENGTH, group = GROUP;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, GROUP * sizeof(cl_int), NULL);
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &length, &group, 0, NULL, NULL),
          "launching");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL),
          "reading");
    printf("%d %d ... %d\n", values[0], values[1], values[LENGTH - 1]);
    return EXIT_SUCCESS;
}
