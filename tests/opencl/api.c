/* Prints what the API's calls give, where the specification leaves no choice. */
#include <pthread.h>

#include "common.h"

#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))
#define SHOW_ERROR(call, ...)                                                                      \
    do {                                                                                           \
        cl_int error;                                                                              \
        call(__VA_ARGS__, &error);                                                                 \
        printf("%s(%s) = %d\n", #call, #__VA_ARGS__, error);                                       \
    } while (0)
#define SIZES(...) ((size_t[]){__VA_ARGS__})

enum { SIZE = 1024 };

static const char *adder = "typedef struct { char c; long n; } Pair;"
                           "kernel void add(global int *out, Pair pair, short3 v)"
                           "{ out[get_global_id(0)] += pair.c + pair.n + v.z; }";

static cl_mem new_buffer(void)
{
    unsigned char bytes[SIZE];
    for (int i = 0; i < SIZE; i++)
        bytes[i] = (unsigned char)(i * 7);
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, bytes, NULL);
}

static unsigned hash(cl_mem buffer)
{
    unsigned char bytes[SIZE];
    unsigned sum = (unsigned)clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, bytes, NO_WAITS);
    for (int i = 0; i < SIZE; i++)
        sum = sum * 31 + bytes[i];
    return sum;
}

static void buffers(void)
{
    cl_mem a = new_buffer(), b = new_buffer();
    char host[SIZE] = "some bytes of the host's, for a rectangle";
    SHOW_ERROR(clCreateBuffer, context, 0, 0, NULL);
    SHOW_ERROR(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, NULL);
    SHOW_ERROR(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL);
    SHOW(clEnqueueReadBuffer(queue, a, CL_TRUE, 1, SIZE, host, NO_WAITS));
    SHOW(clEnqueueCopyBuffer(queue, a, a, 0, 10, 11, NO_WAITS));
    SHOW(clEnqueueFillBuffer(queue, a, "abc", 3, 0, 9, NO_WAITS));
    SHOW(clEnqueueFillBuffer(queue, a, "abcd", 4, 8, 400, NO_WAITS));
    SHOW(clEnqueueCopyBufferRect(queue, a, b, SIZES(1, 2, 0), SIZES(3, 0, 1), SIZES(5, 3, 2), 16,
                                 128, 32, 256, NO_WAITS));
    SHOW(clEnqueueCopyBufferRect(queue, b, b, SIZES(0, 0, 0), SIZES(8, 0, 0), SIZES(8, 9, 1), 16, 0,
                                 16, 0, NO_WAITS));
    SHOW(clEnqueueWriteBufferRect(queue, b, CL_TRUE, SIZES(9, 9, 0), SIZES(1, 1, 0), SIZES(3, 4, 1),
                                  50, 0, 6, 0, host, NO_WAITS));
    SHOW(hash(b));

    cl_buffer_region region = {512, 256};
    cl_mem part =
        clCreateSubBuffer(b, CL_MEM_HOST_WRITE_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    SHOW(clEnqueueReadBuffer(queue, part, CL_TRUE, 0, 1, host, NO_WAITS));
    char *mapped = clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_WRITE, 16, 32, NO_WAITS, NULL);
    mapped[3]++;
    SHOW(clEnqueueUnmapMemObject(queue, part, mapped + 1, NO_WAITS));
    SHOW(clEnqueueUnmapMemObject(queue, part, mapped, NO_WAITS));
    SHOW(hash(b));
}

static cl_kernel new_adder(cl_program program, cl_mem buffer)
{
    struct {
        char c;
        long n;
    } pair = {3, 500};
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, sizeof pair, &pair);
    clSetKernelArg(kernel, 2, sizeof(cl_short3), &(cl_short3){{1, 2, 70}});
    return kernel;
}

static void *add_often(void *program)
{
    cl_mem buffer = new_buffer();
    cl_kernel kernel = new_adder(program, buffer);
    for (int i = 0; i < 50; i++)
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(251), NULL, NO_WAITS);
    return buffer;
}

static void kernels(cl_program program)
{
    char text[64];
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    SHOW_ERROR(clCreateKernel, program, "subtract");
    SHOW(clEnqueueTask(queue, kernel, NO_WAITS));
    SHOW(clSetKernelArg(kernel, 3, 4, text));
    SHOW(clSetKernelArg(kernel, 0, 4, text));
    SHOW(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    clGetKernelArgInfo(kernel, 2, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL);
    puts(text);
    kernel = new_adder(program, new_buffer());
    SHOW(clEnqueueNDRangeKernel(queue, kernel, 4, NULL, SIZES(1, 1, 1, 1), NULL, NO_WAITS));
    SHOW(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(10), SIZES(3), NO_WAITS));

    pthread_t threads[4];
    void *result;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, add_often, program);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], &result);
        SHOW(hash(result));
    }
}

static void binaries(cl_program original)
{
    size_t size;
    clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    const unsigned char *binary = malloc(size), *junk = (const unsigned char *)adder;
    clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    SHOW(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    SHOW(hash(add_often(program)));
    SHOW_ERROR(clCreateProgramWithBinary, context, 1, &device, SIZES(64), &junk, NULL);
}

static void linking(void)
{
    const char *name = "twice.h";
    cl_program header = from_source("int twice(int);");
    cl_program parts[] = {
        from_source("#include \"twice.h\"\nkernel void add(global int *out) { *out = twice(N); }"),
        from_source("int twice(int n) { return 2 * n; }")};
    SHOW(clCompileProgram(parts[0], 0, NULL, "-D N=21", 1, &header, &name, NULL, NULL));
    SHOW(clCompileProgram(parts[1], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    SHOW_ERROR(clCreateKernel, header, "add");
    cl_program whole = clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, NULL);
    cl_mem buffer = new_buffer();
    SHOW(clEnqueueTask(queue, new_adder(whole, buffer), NO_WAITS));
    SHOW(hash(buffer));

    cl_program bad = from_source("kernel void k() { missing = 1; }");
    SHOW(clBuildProgram(bad, 0, NULL, "-frob", NULL, NULL));
    SHOW(clBuildProgram(bad, 0, NULL, "", NULL, NULL));
    SHOW(!strstr(log_of(bad), ":1:19:"));
}

static void complete(cl_event event, cl_int status, void *gate)
{
    (void)event;
    clSetUserEventStatus(gate, status);
}

static void events(void)
{
    cl_command_queue loose =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_event gate = clCreateUserEvent(context, NULL), held, passing;
    cl_mem a = new_buffer(), b = new_buffer();
    clEnqueueFillBuffer(loose, a, "h", 1, 0, 100, 1, &gate, &held);
    clEnqueueFillBuffer(loose, b, "p", 1, 0, 100, 0, NULL, &passing);
    SHOW(clWaitForEvents(1, &passing));
    SHOW(status_of(held) > CL_RUNNING);
    SHOW(clSetEventCallback(passing, CL_COMPLETE, complete, gate));
    SHOW(clWaitForEvents(1, &held));
    SHOW(hash(a));
    SHOW(clSetUserEventStatus(gate, CL_COMPLETE));
    SHOW(clGetEventProfilingInfo(held, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    SHOW(clEnqueueMarkerWithWaitList(loose, 1, NULL, NULL));
}

int main(void)
{
    start();
    cl_program program = build(adder, "-cl-kernel-arg-info");
    buffers();
    kernels(program);
    binaries(program);
    linking();
    events();
    return clFinish(queue);
}
