/* The table through which the loader calls. It leaves out other systems' extensions. */
#include "tools/opencl/driver.h"

#define X(name) .cl##name = cl##name,

// clang-format off
const cl_icd_dispatch dispatch_table = {
    X(BuildProgram) X(CloneKernel) X(CompileProgram) X(CreateBuffer) X(CreateBufferWithProperties)
    X(CreateCommandQueue) X(CreateCommandQueueWithProperties) X(CreateContext)
    X(CreateContextFromType) X(CreateFromGLBuffer) X(CreateFromGLRenderbuffer)
    X(CreateFromGLTexture) X(CreateFromGLTexture2D) X(CreateFromGLTexture3D) X(CreateImage)
    X(CreateImage2D) X(CreateImage3D) X(CreateImageWithProperties) X(CreateKernel)
    X(CreateKernelsInProgram) X(CreatePipe) X(CreateProgramWithBinary)
    X(CreateProgramWithBuiltInKernels) X(CreateProgramWithIL) X(CreateProgramWithSource)
    X(CreateSampler) X(CreateSamplerWithProperties) X(CreateSubBuffer) X(CreateSubDevices)
    X(CreateUserEvent) X(EnqueueAcquireGLObjects) X(EnqueueBarrier) X(EnqueueBarrierWithWaitList)
    X(EnqueueCopyBuffer) X(EnqueueCopyBufferRect) X(EnqueueCopyBufferToImage) X(EnqueueCopyImage)
    X(EnqueueCopyImageToBuffer) X(EnqueueFillBuffer) X(EnqueueFillImage) X(EnqueueMapBuffer)
    X(EnqueueMapImage) X(EnqueueMarker) X(EnqueueMarkerWithWaitList) X(EnqueueMigrateMemObjects)
    X(EnqueueNDRangeKernel) X(EnqueueNativeKernel) X(EnqueueReadBuffer) X(EnqueueReadBufferRect)
    X(EnqueueReadImage) X(EnqueueReleaseGLObjects) X(EnqueueSVMFree) X(EnqueueSVMMap)
    X(EnqueueSVMMemFill) X(EnqueueSVMMemcpy) X(EnqueueSVMMigrateMem) X(EnqueueSVMUnmap)
    X(EnqueueTask) X(EnqueueUnmapMemObject) X(EnqueueWaitForEvents) X(EnqueueWriteBuffer)
    X(EnqueueWriteBufferRect) X(EnqueueWriteImage) X(Finish) X(Flush) X(GetCommandQueueInfo)
    X(GetContextInfo) X(GetDeviceAndHostTimer) X(GetDeviceIDs) X(GetDeviceInfo) X(GetEventInfo)
    X(GetEventProfilingInfo) X(GetExtensionFunctionAddress)
    X(GetExtensionFunctionAddressForPlatform) X(GetGLContextInfoKHR) X(GetGLObjectInfo)
    X(GetGLTextureInfo) X(GetHostTimer) X(GetImageInfo) X(GetKernelArgInfo) X(GetKernelInfo)
    X(GetKernelSubGroupInfo) X(GetKernelWorkGroupInfo) X(GetMemObjectInfo) X(GetPipeInfo)
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetProgramBuildInfo) X(GetProgramInfo) X(GetSamplerInfo)
    X(GetSupportedImageFormats) X(LinkProgram) X(ReleaseCommandQueue) X(ReleaseContext)
    X(ReleaseDevice) X(ReleaseEvent) X(ReleaseKernel) X(ReleaseMemObject) X(ReleaseProgram)
    X(ReleaseSampler) X(RetainCommandQueue) X(RetainContext) X(RetainDevice) X(RetainEvent)
    X(RetainKernel) X(RetainMemObject) X(RetainProgram) X(RetainSampler) X(SVMAlloc) X(SVMFree)
    X(SetCommandQueueProperty) X(SetContextDestructorCallback) X(SetDefaultDeviceCommandQueue)
    X(SetEventCallback) X(SetKernelArg) X(SetKernelArgSVMPointer) X(SetKernelExecInfo)
    X(SetMemObjectDestructorCallback) X(SetProgramReleaseCallback)
    X(SetProgramSpecializationConstant) X(SetUserEventStatus) X(UnloadCompiler)
    X(UnloadPlatformCompiler) X(WaitForEvents)
    .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
};
// clang-format on
