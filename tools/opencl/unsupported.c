/* The calls for what OpenCL 3.0 makes optional and rvsimt lacks: images, samplers, pipes, shared
 * virtual memory, SPIR-V, sub-devices and OpenGL. Each gives the error that the specification has
 * for that. Parameters that are not looked at have no names. */
#include "tools/opencl/driver.h"

static cl_int refusal(const Class *class, const void *handle, cl_int code)
{
    LOCKED;
    return is_a(class, handle) ? code : class->if_invalid;
}

#define REFUSED(name, code, ...)                                                                   \
    cl_int name(__VA_ARGS__)                                                                       \
    {                                                                                              \
        return code;                                                                               \
    }

#define NOT_MADE(type, name, code, ...)                                                            \
    type name(__VA_ARGS__, cl_int *error)                                                          \
    {                                                                                              \
        return with_status(NULL, error, code);                                                     \
    }

#define FOR(class, code) refusal(&class##_class, handle, code)

// clang-format off
NOT_MADE(cl_mem, clCreateImage, FOR(context, CL_INVALID_OPERATION), cl_context handle, cl_mem_flags,
    const cl_image_format *, const cl_image_desc *, void *)
NOT_MADE(cl_mem, clCreateImage2D, FOR(context, CL_INVALID_OPERATION), cl_context handle,
    cl_mem_flags, const cl_image_format *, size_t, size_t, size_t, void *)
NOT_MADE(cl_mem, clCreateImage3D, FOR(context, CL_INVALID_OPERATION), cl_context handle,
    cl_mem_flags, const cl_image_format *, size_t, size_t, size_t, size_t, size_t, void *)
NOT_MADE(cl_mem, clCreateImageWithProperties, FOR(context, CL_INVALID_OPERATION), cl_context handle,
    const cl_mem_properties *, cl_mem_flags, const cl_image_format *, const cl_image_desc *, void *)
NOT_MADE(cl_sampler, clCreateSampler, FOR(context, CL_INVALID_OPERATION), cl_context handle,
    cl_bool, cl_addressing_mode, cl_filter_mode)
NOT_MADE(cl_sampler, clCreateSamplerWithProperties, FOR(context, CL_INVALID_OPERATION),
    cl_context handle, const cl_sampler_properties *)
NOT_MADE(cl_mem, clCreatePipe, FOR(context, CL_INVALID_OPERATION), cl_context handle, cl_mem_flags,
    cl_uint, cl_uint, const cl_pipe_properties *)
NOT_MADE(cl_program, clCreateProgramWithIL, FOR(context, CL_INVALID_OPERATION), cl_context handle,
    const void *, size_t)
REFUSED(clSetDefaultDeviceCommandQueue, FOR(context, CL_INVALID_OPERATION), cl_context handle,
    cl_device_id, cl_command_queue)
NOT_MADE(cl_program, clCreateProgramWithBuiltInKernels, FOR(context, CL_INVALID_VALUE),
    cl_context handle, cl_uint, const cl_device_id *, const char *)
NOT_MADE(cl_mem, clCreateFromGLBuffer, FOR(context, CL_INVALID_CONTEXT), cl_context handle,
    cl_mem_flags, cl_GLuint)
NOT_MADE(cl_mem, clCreateFromGLTexture, FOR(context, CL_INVALID_CONTEXT), cl_context handle,
    cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint)
NOT_MADE(cl_mem, clCreateFromGLTexture2D, FOR(context, CL_INVALID_CONTEXT), cl_context handle,
    cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint)
NOT_MADE(cl_mem, clCreateFromGLTexture3D, FOR(context, CL_INVALID_CONTEXT), cl_context handle,
    cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint)
NOT_MADE(cl_mem, clCreateFromGLRenderbuffer, FOR(context, CL_INVALID_CONTEXT), cl_context handle,
    cl_mem_flags, cl_GLuint)
REFUSED(clEnqueueReadImage, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, cl_mem,
    cl_bool, const size_t *, const size_t *, size_t, size_t, void *, cl_uint, const cl_event *,
    cl_event *)
REFUSED(clEnqueueWriteImage, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, cl_mem,
    cl_bool, const size_t *, const size_t *, size_t, size_t, const void *, cl_uint,
    const cl_event *, cl_event *)
REFUSED(clEnqueueCopyImage, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, cl_mem,
    cl_mem, const size_t *, const size_t *, const size_t *, cl_uint, const cl_event *, cl_event *)
REFUSED(clEnqueueFillImage, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, cl_mem,
    const void *, const size_t *, const size_t *, cl_uint, const cl_event *, cl_event *)
REFUSED(clEnqueueCopyImageToBuffer, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle,
    cl_mem, cl_mem, const size_t *, const size_t *, size_t, cl_uint, const cl_event *, cl_event *)
REFUSED(clEnqueueCopyBufferToImage, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle,
    cl_mem, cl_mem, size_t, const size_t *, const size_t *, cl_uint, const cl_event *, cl_event *)
NOT_MADE(void *, clEnqueueMapImage, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle,
    cl_mem, cl_bool, cl_map_flags, const size_t *, const size_t *, size_t *, size_t *, cl_uint,
    const cl_event *, cl_event *)
REFUSED(clEnqueueNativeKernel, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle,
    void (*)(void *), void *, size_t, cl_uint, const cl_mem *, const void **, cl_uint,
    const cl_event *, cl_event *)
REFUSED(clEnqueueSVMFree, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, cl_uint,
    void **, void (*)(cl_command_queue, cl_uint, void **, void *), void *, cl_uint,
    const cl_event *, cl_event *)
REFUSED(clEnqueueSVMMemcpy, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, cl_bool,
    void *, const void *, size_t, cl_uint, const cl_event *, cl_event *)
REFUSED(clEnqueueSVMMemFill, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, void *,
    const void *, size_t, size_t, cl_uint, const cl_event *, cl_event *)
REFUSED(clEnqueueSVMMap, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, cl_bool,
    cl_map_flags, void *, size_t, cl_uint, const cl_event *, cl_event *)
REFUSED(clEnqueueSVMUnmap, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, void *,
    cl_uint, const cl_event *, cl_event *)
REFUSED(clEnqueueSVMMigrateMem, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle, cl_uint,
    const void **, const size_t *, cl_mem_migration_flags, cl_uint, const cl_event *, cl_event *)
REFUSED(clSetCommandQueueProperty, FOR(queue, CL_INVALID_OPERATION), cl_command_queue handle,
    cl_command_queue_properties, cl_bool, cl_command_queue_properties *)
REFUSED(clEnqueueAcquireGLObjects, FOR(queue, CL_INVALID_CONTEXT), cl_command_queue handle, cl_uint,
    const cl_mem *, cl_uint, const cl_event *, cl_event *)
REFUSED(clEnqueueReleaseGLObjects, FOR(queue, CL_INVALID_CONTEXT), cl_command_queue handle, cl_uint,
    const cl_mem *, cl_uint, const cl_event *, cl_event *)
REFUSED(clSetKernelArgSVMPointer, FOR(kernel, CL_INVALID_OPERATION), cl_kernel handle, cl_uint,
    const void *)
REFUSED(clSetKernelExecInfo, FOR(kernel, CL_INVALID_OPERATION), cl_kernel handle,
    cl_kernel_exec_info, size_t, const void *)
REFUSED(clSetProgramReleaseCallback, FOR(program, CL_INVALID_OPERATION), cl_program handle,
    void (*)(cl_program, void *), void *)
REFUSED(clSetProgramSpecializationConstant, FOR(program, CL_INVALID_OPERATION), cl_program handle,
    cl_uint, size_t, const void *)
REFUSED(clGetGLObjectInfo, FOR(buffer, CL_INVALID_GL_OBJECT), cl_mem handle, cl_gl_object_type *,
    cl_GLuint *)
REFUSED(clGetGLTextureInfo, FOR(buffer, CL_INVALID_GL_OBJECT), cl_mem handle, cl_gl_texture_info,
    size_t, void *, size_t *)
REFUSED(clGetImageInfo, CL_INVALID_MEM_OBJECT, cl_mem, cl_image_info, size_t, void *, size_t *)
REFUSED(clGetPipeInfo, CL_INVALID_MEM_OBJECT, cl_mem, cl_pipe_info, size_t, void *, size_t *)
REFUSED(clRetainSampler, CL_INVALID_SAMPLER, cl_sampler)
REFUSED(clReleaseSampler, CL_INVALID_SAMPLER, cl_sampler)
REFUSED(clGetSamplerInfo, CL_INVALID_SAMPLER, cl_sampler, cl_sampler_info, size_t, void *, size_t *)
REFUSED(clGetGLContextInfoKHR, CL_INVALID_OPERATION, const cl_context_properties *,
    cl_gl_context_info, size_t, void *, size_t *)
REFUSED(clGetDeviceAndHostTimer, check_devices(1, &handle) ?: CL_INVALID_OPERATION,
    cl_device_id handle, cl_ulong *, cl_ulong *)
REFUSED(clGetHostTimer, check_devices(1, &handle) ?: CL_INVALID_OPERATION, cl_device_id handle,
    cl_ulong *)
REFUSED(clCreateSubDevices, check_devices(1, &handle) ?: CL_INVALID_VALUE, cl_device_id handle,
    const cl_device_partition_property *, cl_uint, cl_device_id *, cl_uint *)
// clang-format on

void *clSVMAlloc(cl_context, cl_svm_mem_flags, size_t, cl_uint)
{
    return NULL;
}

void clSVMFree(cl_context, void *)
{
}

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags, cl_mem_object_type, cl_uint room,
                                  cl_image_format *formats, cl_uint *count)
{
    if (count)
        *count = 0;
    return FOR(context, formats && !room ? CL_INVALID_VALUE : CL_SUCCESS);
}
