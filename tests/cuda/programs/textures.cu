/* Fetches, against the formulas of the programming guide's appendix, worked out by hand. */
#include "expect.h"

texture<short2, 1, cudaReadModeNormalizedFloat> linear_reference;
texture<float, 2> plane_reference;

static cudaTextureObject_t sampled(cudaArray_t array, cudaTextureAddressMode edge,
                                   cudaTextureFilterMode filter, bool normalized)
{
    cudaResourceDesc resource = {cudaResourceTypeArray, {{array}}};
    cudaTextureDesc sampling = {{edge, edge, edge}, filter, cudaReadModeElementType, 0, {-5},
                                normalized};
    cudaTextureObject_t object;
    SUCCEED(cudaCreateTextureObject(&object, &resource, &sampling, NULL));
    return object;
}

/* Texel (x, y, z) holds x + 10 y + 100 z. */
static cudaArray_t numbered(int width, int height, int depth, unsigned flags = 0)
{
    float values[6 * 4 * 4];
    for (int i = 0; i < width * height * max(depth, 1); i++)
        values[i] = i % width + i / width % height * 10 + i / width / height * 100;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    SUCCEED(cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), flags));
    cudaMemcpy3DParms copy = {.srcPtr =
                                  make_cudaPitchedPtr(values, width * sizeof(float), width, height),
                              .dstArray = array,
                              .extent = make_cudaExtent(width, height, max(depth, 1)),
                              .kind = cudaMemcpyHostToDevice};
    SUCCEED(cudaMemcpy3D(&copy));
    return array;
}

static void objects()
{
    cudaArray_t plane = numbered(4, 2, 0);
    auto clamped = sampled(plane, cudaAddressModeWrap, cudaFilterModePoint, false);
    auto wrapped = sampled(plane, cudaAddressModeWrap, cudaFilterModeLinear, true);
    auto mirrored = sampled(plane, cudaAddressModeMirror, cudaFilterModePoint, true);
    auto bordered = sampled(plane, cudaAddressModeBorder, cudaFilterModeLinear, false);
    auto volume = sampled(numbered(2, 2, 3), cudaAddressModeClamp, cudaFilterModeLinear, false);
    auto layers = sampled(numbered(2, 2, 3, cudaArrayLayered), cudaAddressModeClamp,
                          cudaFilterModePoint, false);
    auto cube = sampled(numbered(2, 2, 6, cudaArrayCubemap), cudaAddressModeClamp,
                        cudaFilterModePoint, true);
    on_device(1, 1, [=] __device__(int) {
        EXPECT(tex2D<float>(clamped, 2.9f, 1) == 12 && tex2D<float>(clamped, 9, -3) == 3);
        EXPECT(tex2D<float>(wrapped, 1.375f, 0.25f) == 1 &&
               tex2D<float>(wrapped, 0, 0.25f) == 1.5f);
        EXPECT(tex2D<float>(mirrored, 1.1f, -0.1f) == 3 &&
               tex2D<float>(mirrored, -0.3f, 0.6f) == 11);
        EXPECT(tex2D<float>(bordered, 1.75f, 1) == 6.25f && tex2D<float>(bordered, 4, 0.5f) == -1);
        EXPECT(tex2D<float>(bordered, 0.6f, 0.5f) == 26 / 256.0f); /* weights have 8 bits */
        EXPECT(tex3D<float>(volume, 1, 1, 2) == 155.5f &&
               tex2DLayered<float>(layers, 1, 0, 2) == 201);
        EXPECT(texCubemap<float>(cube, 2, 1, -1) == 1 && texCubemap<float>(cube, 1, -2, 1) == 301);
        EXPECT(texCubemap<float>(cube, 1, -1, -2) == 510);
    });
    SUCCEED(cudaDestroyTextureObject(clamped));
    EXPECT(cudaDestroyTextureObject(clamped) == cudaErrorInvalidValue);
    cudaGetLastError();
}

static void references()
{
    short2 *pairs = managed<short2>(2);
    pairs[1] = {32767, -32768};
    SUCCEED(cudaBindTexture(NULL, linear_reference, pairs));
    SUCCEED(cudaBindTextureToArray(plane_reference, numbered(4, 2, 0)));
    plane_reference.filterMode = cudaFilterModeLinear;
    on_device(1, 1, [] __device__(int) {
        float2 pair = tex1Dfetch(linear_reference, 1);
        EXPECT(pair.x == 1 && pair.y == -1 && tex1Dfetch(linear_reference, 2).x == 0);
        EXPECT(tex2D(plane_reference, 2, 0.5f) == 1.5f);
    });
}

static void surfaces()
{
    cudaResourceDesc resource = {cudaResourceTypeArray,
                                 {{numbered(4, 2, 0, cudaArraySurfaceLoadStore)}}};
    cudaSurfaceObject_t surface;
    SUCCEED(cudaCreateSurfaceObject(&surface, &resource));
    on_device(1, 1, [=] __device__(int) {
        surf2Dwrite(surf2Dread<float>(surface, 99, 1, cudaBoundaryModeClamp), surface, 4, 0);
        surf2Dwrite(7.0f, surface, 16, 0, cudaBoundaryModeZero);
    });
    float values[8];
    SUCCEED(cudaMemcpy2DFromArray(values, 16, resource.res.array.array, 0, 0, 16, 2,
                                  cudaMemcpyDeviceToHost));
    EXPECT(values[1] == 13 && values[3] == 3 && values[4] == 10);
}

int main()
{
    objects();
    references();
    surfaces();
    return failures;
}
