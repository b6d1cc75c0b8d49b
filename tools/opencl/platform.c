/* The platform and its one device, as the loader finds them. */
#include "tools/opencl/driver.h"

#define EXPORTED __attribute__((visibility("default")))

struct _cl_platform_id the_platform = {&dispatch_table};
struct _cl_device_id the_device = {&dispatch_table};

/* The machine must not finish while another thread runs a kernel. */
static void settle(void)
{
    lock();
    unlock();
}

__attribute__((constructor)) static void start_process(void)
{
    device_finish_at_exit(settle);
}

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    return clGetPlatformIDs(room, platforms, count);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    NEED(platforms ? room != 0 : count != NULL, CL_INVALID_VALUE);
    if (platforms)
        *platforms = &the_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name)
{
    if (g_strcmp0(name, "clIcdGetPlatformIDsKHR") == 0)
        return clIcdGetPlatformIDsKHR;
    if (g_strcmp0(name, "clGetPlatformInfo") == 0) /* which loaders ask for in this way */
        return clGetPlatformInfo;
    return g_strcmp0(name, "clGetKernelSubGroupInfoKHR") == 0 ? clGetKernelSubGroupInfo : NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return platform == &the_platform ? clGetExtensionFunctionAddress(name) : NULL;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, ANSWER)
{
    NEED(!platform || platform == &the_platform, CL_INVALID_PLATFORM);
    switch (what) {
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return GIVE_TEXT("rvsimt");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return GIVE_TEXT("RVSIMT");
    case CL_PLATFORM_PROFILE:
        return GIVE_TEXT("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return GIVE_TEXT(OPENCL_VERSION_TEXT);
    case CL_PLATFORM_NUMERIC_VERSION:
        return GIVE(cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_EXTENSIONS:
        return GIVE_TEXT("cl_khr_icd");
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return GIVE(cl_name_version, {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"});
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return GIVE(cl_ulong, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &the_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

/* ---- The device ---- */

cl_int find_device(cl_device_type type)
{
    enum { KNOWN = 2 * CL_DEVICE_TYPE_CUSTOM - 1 };
    NEED(type == CL_DEVICE_TYPE_ALL || (type && type <= KNOWN), CL_INVALID_DEVICE_TYPE);
    NEED(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT), CL_DEVICE_NOT_FOUND);
    if (device.machine)
        return CL_SUCCESS;
    device_start(RVSIMT_LANGUAGE_OPENCL, name_buffer);
    if (device.is_debugged) /* the application waits here for gdb to go on */
        device_run(INT64_MAX);
    return CL_SUCCESS;
}

cl_int check_devices(cl_uint count, const cl_device_id *list)
{
    NEED(!count == !list, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        NEED(list[i] == &the_device, CL_INVALID_DEVICE);
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *list, cl_uint *count)
{
    LOCKED;
    NEED(!platform || platform == &the_platform, CL_INVALID_PLATFORM);
    NEED(list ? room != 0 : count != NULL, CL_INVALID_VALUE);
    cl_int status = find_device(type);
    if (list && !status)
        *list = &the_device;
    if (count)
        *count = !status;
    return status;
}

cl_int clRetainDevice(cl_device_id id)
{
    return check_devices(1, &id);
}

cl_int clReleaseDevice(cl_device_id id)
{
    return check_devices(1, &id);
}
