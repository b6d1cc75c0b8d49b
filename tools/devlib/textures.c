/* Texture fetches and surface accesses, as the CUDA programming guide's appendix defines them. A
 * texel is four words: floats if it is filtered or scaled, and else what the channels hold. */
#include "tools/cuda/include/bits/float16-rounding.h"
#include "tools/devlib/devlib.h"
#include "tools/devlib/texture_record.h"

enum { AXES = 3, CHANNELS = 4, OUTSIDE = -1, WEIGHT_STEPS = 256, FACES = 6 };

static PRIMITIVE u32 read_channel(const TextureRecord *texture, const u8 *texel, unsigned channel)
{
    if (texture->channel_size == 4)
        return ((const u32 *)texel)[channel];
    unsigned spare = 32 - 8 * texture->channel_size;
    u32 bits = texture->channel_size == 2 ? ((const u16 *)texel)[channel] : texel[channel];
    if (texture->kind == CHANNEL_FLOAT)
        return BITS_AS(u32, __rvsimt_widen((u16)bits, __RVSIMT_HALF));
    bool is_signed = texture->kind == CHANNEL_SIGNED;
    s32 value = is_signed ? (s32)(bits << spare) >> spare : (s32)bits;
    if (!texture->scales_values)
        return (u32)value;
    return BITS_AS(u32, __builtin_fmaxf((f32)value / (f32)(UINT32_MAX >> (spare + is_signed)), -1));
}

/* Lanes that are outside read the first texel too, which saves a branch. */
static PRIMITIVE u32 read_texel(const TextureRecord *texture, const s32 at[AXES], unsigned channel)
{
    bool is_inside = (at[0] | at[1] | at[2]) >= 0;
    u64 offset = 0;
    for (unsigned axis = 0; axis < AXES; axis++)
        offset += (u64)at[axis] * texture->strides[axis];
    u32 value =
        read_channel(texture, (const u8 *)texture->texels + (is_inside ? offset : 0), channel);
    return is_inside ? value : BITS_AS(u32, texture->border[channel]);
}

static PRIMITIVE s32 clamp(s32 index, s32 size)
{
    return MAX(MIN(index, size - 1), 0);
}

static PRIMITIVE s32 modulo(s32 index, s32 size)
{
    s32 rest = index % size;
    return rest < 0 ? rest + size : rest;
}

static PRIMITIVE s32 apply_edge(const TextureRecord *texture, unsigned axis, s32 index)
{
    s32 size = texture->sizes[axis];
    switch (texture->edges[axis]) {
    case EDGE_CLAMP:
        return clamp(index, size);
    case EDGE_WRAP:
        return modulo(index, size);
    case EDGE_MIRROR:
        return MIN(modulo(index, 2 * size), modulo(-1 - index, 2 * size));
    default:
        return (u32)index < (u32)size ? index : OUTSIDE;
    }
}

static PRIMITIVE f32 filter(const TextureRecord *texture, unsigned axes, s32 corners[2][AXES],
                            const f32 weights[AXES], unsigned channel)
{
    f32 sum = 0;
#pragma unroll
    for (unsigned corner = 0; corner < 1u << axes; corner++) {
        s32 at[AXES];
        f32 weight = 1;
        for (unsigned axis = 0; axis < AXES; axis++) {
            unsigned side = corner >> axis & 1;
            at[axis] = corners[side][axis];
            weight *= side ? weights[axis] : 1 - weights[axis];
        }
        f32 value = BITS_AS(f32, read_texel(texture, at, channel));
        sum += weight == 0 ? 0 : weight * value;
    }
    return sum;
}

static PRIMITIVE void sample(const TextureRecord *texture, unsigned axes, const f32 place[AXES],
                             s32 layer, u32 result[CHANNELS])
{
    s32 corners[2][AXES] = {{0, 0, axes < AXES ? clamp(layer, texture->sizes[2]) : 0}};
    f32 weights[AXES] = {0};
    for (unsigned axis = 0; axis < axes; axis++) {
        f32 x = place[axis] * (texture->scales_coordinates ? (f32)texture->sizes[axis] : 1);
        x = __builtin_isnan(x) ? 0 : __builtin_fminf(__builtin_fmaxf(x, -0x1p30f), 0x1p30f);
        x -= texture->filters ? 0.5f : 0;
        f32 whole = __builtin_floorf(x);
        corners[0][axis] = apply_edge(texture, axis, (s32)whole);
        if (texture->filters) {
            corners[1][axis] = apply_edge(texture, axis, (s32)whole + 1);
            weights[axis] = (f32)(s32)((x - whole) * WEIGHT_STEPS + 0.5f) / WEIGHT_STEPS;
        }
    }
    for (unsigned channel = 0; channel < texture->channels; channel++)
        result[channel] = texture->filters
                              ? BITS_AS(u32, filter(texture, axes, corners, weights, channel))
                              : read_texel(texture, corners[0], channel);
}

#define SAMPLER(axes)                                                                              \
    OUT_OF_LINE void __rvsimt_sample_##axes##d(const TextureRecord *texture, f32 x, f32 y, f32 z,  \
                                               s32 layer, u32 *result)                             \
    {                                                                                              \
        sample(texture, axes, (f32[]){x, y, z}, layer, result);                                    \
    }

SAMPLER(1)
SAMPLER(2)
SAMPLER(3)

OUT_OF_LINE void __rvsimt_sample_cube(const TextureRecord *texture, f32 x, f32 y, f32 z, s32 layer,
                                      u32 *result)
{
    f32 ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
    s32 axis = ax > ay && ax > az ? 0 : ay > az ? 1 : 2;
    f32 major = axis == 0 ? x : axis == 1 ? y : z, size = __builtin_fabsf(major);
    f32 s = axis == 0 ? -z / major : axis == 1 ? x / size : x / major;
    f32 t = axis == 1 ? z / major : -y / size;
    TextureRecord face = *texture;
    face.scales_coordinates = true;
    face.edges[0] = face.edges[1] = EDGE_CLAMP;
    __rvsimt_sample_2d(&face, (s + 1) / 2, (t + 1) / 2, 0, FACES * layer + 2 * axis + (major < 0),
                       result);
}

PRIMITIVE void __rvsimt_fetch(const TextureRecord *texture, s32 x, u32 count, u32 *result)
{
    const s32 at[AXES] = {(u32)x < (u32)texture->sizes[0] ? x : OUTSIDE};
    for (unsigned channel = 0; channel < count; channel++) {
        if (channel == 0 || channel < texture->channels)
            result[channel] = read_texel(texture, at, channel);
    }
}

/* x counts bytes. Returns NULL for an access that is to read zeros or write nothing. */
PRIMITIVE void *__rvsimt_surface_address(const TextureRecord *surface, s32 x, s32 y, s32 z,
                                         s32 size, s32 boundary)
{
    enum { ZERO, CLAMP, TRAP };
    s32 last_x = surface->sizes[0] * (s32)surface->strides[0] - size + 1;
    s32 near_x = clamp(x, last_x), near_y = clamp(y, surface->sizes[1]),
        near_z = clamp(z, surface->sizes[2]);
    bool is_inside = near_x == x && near_y == y && near_z == z;
    if (!is_inside && boundary == TRAP)
        __builtin_trap();
    u8 *place = (u8 *)surface->texels + near_x + near_y * surface->strides[1] +
                near_z * surface->strides[2];
    return is_inside || boundary == CLAMP ? place : (void *)0;
}

/* A texture reference is a variable that holds an object. */
DEFINE(u64, __nvvm_texsurf_handle_internal_p1,
       (const __attribute__((address_space(1))) u64 *reference), *reference)
