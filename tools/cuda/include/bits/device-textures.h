/* Texture fetches and surface accesses, through objects and through the older references. */
#pragma once

extern "C" {
__device__ void __rvsimt_fetch(cudaTextureObject_t object, int x, unsigned count, unsigned *result);
__device__ void __rvsimt_sample_1d(cudaTextureObject_t, float, float, float, int, unsigned *);
__device__ void __rvsimt_sample_2d(cudaTextureObject_t, float, float, float, int, unsigned *);
__device__ void __rvsimt_sample_3d(cudaTextureObject_t, float, float, float, int, unsigned *);
__device__ void __rvsimt_sample_cube(cudaTextureObject_t, float, float, float, int, unsigned *);
__device__ void *__rvsimt_surface_address(cudaSurfaceObject_t, int x, int y, int z, int size,
                                          int boundary);
}

/* On the device, clang makes such a variable a word, into which the runtime puts an object. */
template <class Texel, int Axes = cudaTextureType1D,
          cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
    __host__ texture(int normalizes = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                     cudaTextureAddressMode edge = cudaAddressModeClamp)
        : textureReference{
              normalizes, filter, {edge, edge, edge}, cudaCreateChannelDesc<Texel>(), Mode}
    {
    }
};

namespace __rvsimt
{

template <class Texel> struct texel_words {
    typedef typename channels_of<Texel>::element Element;
    enum { count = sizeof(Texel) / sizeof(Element) };
    unsigned words[4] = {};

    __device__ __RVSIMT_INLINE operator Texel() const
    {
        Element elements[count];
        for (int i = 0; i < count; i++)
            elements[i] =
                Element(0.5) != Element(0) ? (Element)__uint_as_float(words[i]) : (Element)words[i];
        return __builtin_bit_cast(Texel, elements);
    }
};

/* What a reference's fetches give. */
template <class Texel, cudaTextureReadMode Mode, int = texel_words<Texel>::count>
struct fetched : same<Texel> {
};
template <class Texel> struct fetched<Texel, cudaReadModeNormalizedFloat, 1> : same<float> {
};
template <class Texel> struct fetched<Texel, cudaReadModeNormalizedFloat, 2> : same<float2> {
};
template <class Texel> struct fetched<Texel, cudaReadModeNormalizedFloat, 4> : same<float4> {
};

template <class Reference> __RVSIMT_DEVICE cudaTextureObject_t object_of(Reference reference)
{
    cudaTextureObject_t object;
    __asm__("mov.b64 %0, %1;" : "=l"(object) : "l"(reference));
    return object;
}

} // namespace __rvsimt

#define __RVSIMT_LIST(...) __VA_ARGS__
#define __RVSIMT_FETCH(name, parameters, arguments, call)                                          \
    template <class Texel>                                                                         \
    __RVSIMT_DEVICE Texel name(cudaTextureObject_t object, __RVSIMT_LIST parameters)               \
    {                                                                                              \
        __rvsimt::texel_words<Texel> texel;                                                        \
        call;                                                                                      \
        return texel;                                                                              \
    }                                                                                              \
    template <class Texel>                                                                         \
    __RVSIMT_DEFINE(void, name,                                                                    \
                    (Texel * texel, cudaTextureObject_t object, __RVSIMT_LIST parameters),         \
                    (void)(*texel = name<Texel>(object, __RVSIMT_LIST arguments)))                 \
    template <class Texel, int Axes, cudaTextureReadMode Mode,                                     \
              class Result = typename __rvsimt::fetched<Texel, Mode>::type>                        \
    __RVSIMT_DEFINE(Result, name,                                                                  \
                    (texture<Texel, Axes, Mode> reference, __RVSIMT_LIST parameters),              \
                    name<Result>(__rvsimt::object_of(reference), __RVSIMT_LIST arguments))
#define __RVSIMT_SAMPLE(name, parameters, arguments, shape, ...)                                   \
    __RVSIMT_FETCH(name, parameters, arguments,                                                    \
                   __rvsimt_sample_##shape(object, __VA_ARGS__, texel.words))

__RVSIMT_FETCH(tex1Dfetch, (int x), (x), __rvsimt_fetch(object, x, texel.count, texel.words))
__RVSIMT_SAMPLE(tex1D, (float x), (x), 1d, x, 0, 0, 0)
__RVSIMT_SAMPLE(tex2D, (float x, float y), (x, y), 2d, x, y, 0, 0)
__RVSIMT_SAMPLE(tex3D, (float x, float y, float z), (x, y, z), 3d, x, y, z, 0)
__RVSIMT_SAMPLE(tex1DLayered, (float x, int layer), (x, layer), 1d, x, 0, 0, layer)
__RVSIMT_SAMPLE(tex2DLayered, (float x, float y, int layer), (x, y, layer), 2d, x, y, 0, layer)
__RVSIMT_SAMPLE(texCubemap, (float x, float y, float z), (x, y, z), cube, x, y, z, 0)
__RVSIMT_SAMPLE(texCubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer), cube,
                x, y, z, layer)

#define __RVSIMT_BOUNDARY cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap
#define __RVSIMT_SURFACE(name, parameters, ...)                                                    \
    template <class Texel>                                                                         \
    __RVSIMT_DEVICE void name##read(Texel *texel, cudaSurfaceObject_t object,                      \
                                    __RVSIMT_LIST parameters, __RVSIMT_BOUNDARY)                   \
    {                                                                                              \
        void *place = __rvsimt_surface_address(object, __VA_ARGS__, sizeof(Texel), boundary);      \
        *texel = place ? *(Texel *)place : Texel();                                                \
    }                                                                                              \
    template <class Texel>                                                                         \
    __RVSIMT_DEVICE Texel name##read(cudaSurfaceObject_t object, __RVSIMT_LIST parameters,         \
                                     __RVSIMT_BOUNDARY)                                            \
    {                                                                                              \
        void *place = __rvsimt_surface_address(object, __VA_ARGS__, sizeof(Texel), boundary);      \
        return place ? *(Texel *)place : Texel();                                                  \
    }                                                                                              \
    template <class Texel>                                                                         \
    __RVSIMT_DEVICE void name##write(Texel texel, cudaSurfaceObject_t object,                      \
                                     __RVSIMT_LIST parameters, __RVSIMT_BOUNDARY)                  \
    {                                                                                              \
        if (void *place = __rvsimt_surface_address(object, __VA_ARGS__, sizeof texel, boundary))   \
            *(Texel *)place = texel;                                                               \
    }

__RVSIMT_SURFACE(surf1D, (int x), x, 0, 0)
__RVSIMT_SURFACE(surf2D, (int x, int y), x, y, 0)
__RVSIMT_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__RVSIMT_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__RVSIMT_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)

#define __RVSIMT_BIND(name, parameters, ...)                                                       \
    __RVSIMT_HOST cudaError_t name parameters                                                      \
    {                                                                                              \
        return name(__VA_ARGS__);                                                                  \
    }

__RVSIMT_BIND(cudaBindTexture,
              (size_t * offset, const textureReference &reference, const void *memory,
               size_t size = UINT_MAX),
              offset, &reference, memory, &reference.channelDesc, size)
__RVSIMT_BIND(cudaBindTexture,
              (size_t * offset, const textureReference &reference, const void *memory,
               const cudaChannelFormatDesc &format, size_t size = UINT_MAX),
              offset, &reference, memory, &format, size)
__RVSIMT_BIND(cudaBindTexture2D,
              (size_t * offset, const textureReference &reference, const void *memory, size_t width,
               size_t height, size_t pitch),
              offset, &reference, memory, &reference.channelDesc, width, height, pitch)
__RVSIMT_BIND(cudaBindTexture2D,
              (size_t * offset, const textureReference &reference, const void *memory,
               const cudaChannelFormatDesc &format, size_t width, size_t height, size_t pitch),
              offset, &reference, memory, &format, width, height, pitch)
__RVSIMT_BIND(cudaBindTextureToArray, (const textureReference &reference, cudaArray_const_t array),
              &reference, array, &reference.channelDesc)
__RVSIMT_BIND(cudaBindTextureToArray,
              (const textureReference &reference, cudaArray_const_t array,
               const cudaChannelFormatDesc &format),
              &reference, array, &format)
__RVSIMT_BIND(cudaUnbindTexture, (const textureReference &reference), &reference)

#undef __RVSIMT_LIST
#undef __RVSIMT_FETCH
#undef __RVSIMT_SAMPLE
#undef __RVSIMT_BOUNDARY
#undef __RVSIMT_SURFACE
#undef __RVSIMT_BIND
