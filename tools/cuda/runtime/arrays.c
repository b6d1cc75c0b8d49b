/* CUDA arrays. Here they are plain device memory, row after row. */
#include "tools/cuda/runtime/runtime.h"

static GHashTable *arrays;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            enum cudaChannelFormatKind kind)
{
    return (cudaChannelFormatDesc){x, y, z, w, kind};
}

size_t texel_size(const cudaChannelFormatDesc *format)
{
    int bits = format->x;
    bool is_regular = (!format->y || format->y == bits) && format->z == format->w &&
                      (!format->z || format->z == format->y);
    bool has_width =
        bits == 32 || bits == 16 || (bits == 8 && format->f != cudaChannelFormatKindFloat);
    return is_regular && has_width && format->f < cudaChannelFormatKindNone
               ? (size_t)(bits + format->y + 2 * format->z) / 8
               : 0;
}

bool array_exists(cudaArray_const_t array)
{
    return arrays && g_hash_table_contains(arrays, array);
}

void arrays_reset(void)
{
    g_clear_pointer(&arrays, g_hash_table_unref);
}

static size_t row_size(cudaArray_const_t array)
{
    return array->extent.width * texel_size(&array->format);
}

static size_t slice_size(cudaArray_const_t array)
{
    return row_size(array) * MAX(array->extent.height, 1);
}

static cudaError_t create(cudaArray_t *result, const cudaChannelFormatDesc *format,
                          cudaExtent extent, unsigned flags)
{
    enum { FACES = 6 };
    size_t longest = (size_t)device_properties.maxTexture1D;
    if (!result || !format || !extent.width ||
        MAX(extent.width, MAX(extent.height, extent.depth)) > longest)
        return cudaErrorInvalidValue;
    if (flags & cudaArrayCubemap &&
        (extent.width != extent.height || !extent.depth || extent.depth % FACES))
        return cudaErrorInvalidValue;
    if (!texel_size(format))
        return cudaErrorInvalidChannelDescriptor;
    struct cudaArray array = {NULL, *format, extent, flags};
    if (allocate(&array.texels, slice_size(&array) * MAX(extent.depth, 1), MEMORY_INTERNAL))
        return cudaErrorMemoryAllocation;
    arrays = arrays ?: g_hash_table_new_full(NULL, NULL, g_free, NULL);
    g_hash_table_add(arrays, *result = g_memdup2(&array, sizeof array));
    return cudaSuccess;
}

static cudaError_t destroy(cudaArray_t array)
{
    if (!array_exists(array))
        return array ? cudaErrorInvalidValue : cudaSuccess;
    allocation_free(allocation_holding((uintptr_t)array->texels));
    g_hash_table_remove(arrays, array);
    return cudaSuccess;
}

static cudaError_t describe(cudaArray_const_t array, cudaChannelFormatDesc *format,
                            cudaExtent *extent, unsigned *flags)
{
    if (!array_exists(array))
        return cudaErrorInvalidResourceHandle;
    (void)GIVE(format, array->format);
    (void)GIVE(extent, array->extent);
    (void)GIVE(flags, array->flags);
    return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags)
{
    return CALL(create(array, format, make_cudaExtent(width, height, 0), flags));
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              cudaExtent extent, unsigned flags)
{
    return CALL(create(array, format, extent, flags));
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    return CALL(synchronise() ?: destroy(array));
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array)
{
    return CALL(describe(array, format, NULL, NULL));
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent, unsigned *flags,
                             cudaArray_t array)
{
    return CALL(describe(array, format, extent, flags));
}

/* ---- Copies. Here x counts bytes. ---- */

static Box moved(Box box, cudaPos by)
{
    box.address += by.x + by.y * box.pitch + by.z * box.slice_pitch;
    return box;
}

/* A copy refuses the box of an array that does not exist. */
static Box box_in_array(cudaArray_const_t array, cudaPos position)
{
    return array_exists(array)
               ? moved((Box){(uintptr_t)array->texels, row_size(array), slice_size(array)},
                       position)
               : (Box){0};
}

/* For an array, positions and the width count texels. */
static Box side(cudaArray_const_t array, cudaPitchedPtr memory, cudaPos position, size_t texel)
{
    if (!array)
        return moved((Box){(uintptr_t)memory.ptr, memory.pitch, memory.pitch * memory.ysize},
                     position);
    position.x *= texel;
    return memory.ptr ? (Box){0} : box_in_array(array, position);
}

static cudaError_t copy_volume(const struct cudaMemcpy3DParms *copy, const cudaStream_t *stream)
{
    if (!copy)
        return cudaErrorInvalidValue;
    cudaArray_const_t array = copy->srcArray ?: copy->dstArray;
    size_t texel = array_exists(array) ? texel_size(&array->format) : 1;
    return copy_box(
        side(copy->dstArray, copy->dstPtr, copy->dstPos, texel),
        side(copy->srcArray, copy->srcPtr, copy->srcPos, texel),
        make_cudaExtent(copy->extent.width * texel, copy->extent.height, copy->extent.depth),
        copy->kind, stream);
}

#define IN_ARRAY(array) box_in_array(array, make_cudaPos(x, y, 0))
#define ROWS_AT(pointer) ((Box){(uintptr_t)(pointer), .pitch = pitch})

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
    return CALL(copy_volume(copy, NULL));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
    return CALL(copy_volume(copy, &stream));
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              cudaMemcpyKind kind)
{
    return CALL(copy_box(IN_ARRAY(to), LINE_AT(from), make_cudaExtent(size, 1, 1), kind, NULL));
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind)
{
    return CALL(copy_box(LINE_AT(to), IN_ARRAY(from), make_cudaExtent(size, 1, 1), kind, NULL));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind)
{
    return CALL(
        copy_box(IN_ARRAY(to), ROWS_AT(from), make_cudaExtent(width, height, 1), kind, NULL));
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind)
{
    return CALL(
        copy_box(ROWS_AT(to), IN_ARRAY(from), make_cudaExtent(width, height, 1), kind, NULL));
}
