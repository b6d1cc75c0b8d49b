/* Texture and surface objects, and texture references. Each is a record in device memory. */
#include "tools/cuda/runtime/runtime.h"
#include "tools/devlib/texture_record.h"

typedef struct cudaResourceDesc Resource;
typedef struct cudaTextureDesc Sampling;
typedef struct textureReference Reference;

static cudaError_t describe_texels(TextureRecord *record, const void *texels,
                                   const cudaChannelFormatDesc *format, cudaExtent extent,
                                   size_t pitch)
{
    size_t size = texel_size(format), height = MAX(extent.height, 1);
    if (!size)
        return cudaErrorInvalidChannelDescriptor;
    if (!allocation_holding((uintptr_t)texels) || !extent.width ||
        MAX(extent.width, height) > INT32_MAX)
        return cudaErrorInvalidValue;
    pitch = pitch ?: extent.width * size;
    *record = (TextureRecord){
        .texels = (uintptr_t)texels,
        .strides = {size, pitch, pitch * height},
        .sizes = {(int32_t)extent.width, (int32_t)height, (int32_t)MAX(extent.depth, 1)},
        .channels = (uint32_t)(size * 8) / format->x,
        .channel_size = format->x / 8,
        .kind = format->f,
    };
    return cudaSuccess;
}

static cudaError_t describe_linear(TextureRecord *record, void *texels,
                                   const cudaChannelFormatDesc *format, size_t size)
{
    const Allocation *allocation = allocation_holding((uintptr_t)texels);
    size = allocation ? MIN(size, allocation->start + allocation->size - (uintptr_t)texels) : 0;
    return describe_texels(record, texels, format,
                           make_cudaExtent(size / (texel_size(format) ?: 1), 1, 1), 0);
}

static cudaError_t describe_resource(TextureRecord *record, const Resource *resource)
{
    cudaArray_const_t array = resource->res.array.array;
    switch (resource->resType) {
    case cudaResourceTypeArray:
        return array_exists(array)
                   ? describe_texels(record, array->texels, &array->format, array->extent, 0)
                   : cudaErrorInvalidResourceHandle;
    case cudaResourceTypeLinear:
        return describe_linear(record, resource->res.linear.devPtr, &resource->res.linear.desc,
                               resource->res.linear.sizeInBytes);
    case cudaResourceTypePitch2D:
        return describe_texels(
            record, resource->res.pitch2D.devPtr, &resource->res.pitch2D.desc,
            make_cudaExtent(resource->res.pitch2D.width, resource->res.pitch2D.height, 1),
            resource->res.pitch2D.pitchInBytes);
    }
    return cudaErrorInvalidValue;
}

static cudaError_t describe_sampling(TextureRecord *record, const Resource *resource,
                                     const Sampling *sampling)
{
    bool is_linear = resource->resType == cudaResourceTypeLinear,
         has_floats = record->kind == CHANNEL_FLOAT;
    record->scales_values = sampling->readMode == cudaReadModeNormalizedFloat && !has_floats;
    record->filters = sampling->filterMode == cudaFilterModeLinear && !is_linear;
    record->scales_coordinates = sampling->normalizedCoords && !is_linear;
    for (unsigned axis = 0; axis < 3; axis++) {
        EdgeRule rule = (EdgeRule)sampling->addressMode[axis];
        record->edges[axis] = record->scales_coordinates || rule == EDGE_BORDER ? rule : EDGE_CLAMP;
    }
    if (!is_linear)
        memcpy(record->border, sampling->borderColor, sizeof record->border);
    if (sampling->sRGB)
        return cudaErrorNotSupported;
    if (record->scales_values && record->channel_size == 4)
        return cudaErrorInvalidNormSetting;
    return record->filters && !has_floats && !record->scales_values ? cudaErrorInvalidFilterSetting
                                                                    : cudaSuccess;
}

static GHashTable *objects;

static cudaError_t create(unsigned long long *object, const Resource *resource,
                          const Sampling *sampling)
{
    TextureRecord record;
    void *place = NULL;
    if (!object || !resource || !sampling)
        return cudaErrorInvalidValue;
    cudaError_t error = describe_resource(&record, resource) ?: describe_sampling(&record, resource, sampling) ?: allocate(&place, sizeof record, MEMORY_INTERNAL);
    if (error)
        return error;
    rvsimt_write(device.machine, *object = (uintptr_t)place, &record, sizeof record);
    g_hash_table_add(objects = objects ?: g_hash_table_new(NULL, NULL), place);
    return cudaSuccess;
}

static cudaError_t destroy(unsigned long long object)
{
    queue_drain();
    if (!objects || !g_hash_table_remove(objects, GSIZE_TO_POINTER(object)))
        return object ? cudaErrorInvalidValue : cudaSuccess;
    allocation_free(allocation_holding(object));
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const Resource *resource,
                                    const Sampling *sampling,
                                    const struct cudaResourceViewDesc *view)
{
    return CALL(view ? cudaErrorNotSupported : create(object, resource, sampling));
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object, const Resource *resource)
{
    return CALL(resource && resource->resType == cudaResourceTypeArray
                    ? create(object, resource, &(Sampling){0})
                    : cudaErrorInvalidValue);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object)
{
    return CALL(destroy(object));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object)
{
    return CALL(destroy(object));
}

/* ---- References ---- */

typedef struct {
    Resource resource;
    Reference settings; /* from which the object was made */
    cudaTextureObject_t object;
} Binding;

static GHashTable *bindings; /* by the host's variable */

static cudaError_t apply(const Reference *reference, Binding *binding)
{
    const Symbol *symbol = registry_find(reference, false);
    Sampling sampling = {.filterMode = reference->filterMode,
                         .readMode = reference->__readMode,
                         .normalizedCoords = reference->normalized};
    memcpy(sampling.addressMode, reference->addressMode, sizeof sampling.addressMode);
    if (!symbol)
        return cudaErrorInvalidTexture;
    destroy(binding->object);
    binding->object = 0;
    binding->settings = *reference;
    cudaError_t error = create(&binding->object, &binding->resource, &sampling);
    rvsimt_write(device.machine, symbol->address, &binding->object, sizeof binding->object);
    return error;
}

static cudaError_t unbind(const Reference *reference)
{
    const Binding *binding = bindings ? g_hash_table_lookup(bindings, reference) : NULL;
    if (binding) {
        destroy(binding->object);
        g_hash_table_remove(bindings, reference);
    }
    return cudaSuccess;
}

static cudaError_t bind(size_t *offset, const Reference *reference, Resource resource)
{
    if (!reference)
        return cudaErrorInvalidTexture;
    (void)GIVE(offset, 0);
    unbind(reference);
    Binding *binding = g_memdup2(&(Binding){.resource = resource}, sizeof *binding);
    bindings = bindings ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(bindings, (void *)reference, binding);
    return apply(reference, binding);
}

cudaError_t textures_before_launch(void)
{
    cudaError_t error = cudaSuccess;
    g_autoptr(GList) references = bindings ? g_hash_table_get_keys(bindings) : NULL;
    for (const GList *link = references; link && !error; link = link->next) {
        Binding *binding = g_hash_table_lookup(bindings, link->data);
        if (binding && memcmp(&binding->settings, link->data, sizeof(Reference)) != 0)
            error = apply(link->data, binding);
    }
    return error;
}

void textures_reset(void)
{
    g_clear_pointer(&bindings, g_hash_table_unref);
    g_clear_pointer(&objects, g_hash_table_unref);
}

cudaError_t cudaBindTexture(size_t *offset, const Reference *reference, const void *memory,
                            const cudaChannelFormatDesc *format, size_t size)
{
    return CALL(format ? bind(offset, reference,
                              (Resource){cudaResourceTypeLinear,
                                         .res.linear = {(void *)memory, *format, size}})
                       : cudaErrorInvalidValue);
}

cudaError_t cudaBindTexture2D(size_t *offset, const Reference *reference, const void *memory,
                              const cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch)
{
    return CALL(
        format ? bind(offset, reference,
                      (Resource){cudaResourceTypePitch2D,
                                 .res.pitch2D = {(void *)memory, *format, width, height, pitch}})
               : cudaErrorInvalidValue);
}

cudaError_t cudaBindTextureToArray(const Reference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format G_GNUC_UNUSED)
{
    return CALL(bind(NULL, reference,
                     (Resource){cudaResourceTypeArray, .res.array = {(cudaArray_t)array}}));
}

cudaError_t cudaUnbindTexture(const Reference *reference)
{
    return CALL(unbind(reference));
}
