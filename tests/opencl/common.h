/* What every host program here starts with. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_WAITS 0, NULL, NULL

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void start(void)
{
    cl_platform_id platform;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        abort();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
}

static inline const char *read_source(const char *path)
{
    static char source[1 << 16];
    FILE *file = fopen(path, "r");
    if (!file || !fread(source, 1, sizeof source - 1, file) || fclose(file))
        abort();
    return source;
}

static cl_program from_source(const char *source)
{
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static const char *log_of(cl_program program)
{
    static char log[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    return log;
}

static cl_program build(const char *source, const char *options)
{
    cl_program program = from_source(source);
    if (!clBuildProgram(program, 0, NULL, options, NULL, NULL))
        return program;
    fputs(log_of(program), stderr);
    exit(EXIT_FAILURE);
}

static inline cl_int status_of(cl_event event)
{
    cl_int status;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}
