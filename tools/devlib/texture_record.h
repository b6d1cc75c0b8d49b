/* A texture or surface object is the address of one of these, which the runtime writes. Stored
 * executables read it, so members may only be added at the end. */
#pragma once

#include <stdint.h>

/* These have the values of CUDA's enumerations. */
typedef enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT } ChannelKind;
typedef enum { EDGE_WRAP, EDGE_CLAMP, EDGE_MIRROR, EDGE_BORDER } EdgeRule;

typedef struct {
    uint64_t texels;
    uint64_t strides[3]; /* bytes to the next texel, row, and slice or layer */
    int32_t sizes[3];
    uint32_t edges[3];
    uint32_t channels, channel_size, kind;
    uint32_t filters, scales_coordinates, scales_values;
    float border[4];
} TextureRecord;
