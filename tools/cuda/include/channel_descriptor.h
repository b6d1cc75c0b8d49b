/* cudaCreateChannelDesc for a type of texel. */
#pragma once

#include "cuda_runtime_api.h"

#ifdef __cplusplus
namespace __rvsimt
{

/* A texel is a number, or a vector of numbers. */
template <class Texel, class = void> struct channels_of {
    typedef Texel element;
};
template <class Texel> struct channels_of<Texel, decltype((void)Texel().x)> {
    typedef decltype(Texel().x) element;
};

} // namespace __rvsimt

template <class Texel> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
    typedef typename __rvsimt::channels_of<Texel>::element Element;
    const int bits = 8 * sizeof(Element), count = sizeof(Texel) / sizeof(Element);
    const cudaChannelFormatKind kind = Element(0.5) != Element(0) ? cudaChannelFormatKindFloat
                                       : Element(-1) < Element(0) ? cudaChannelFormatKindSigned
                                                                  : cudaChannelFormatKindUnsigned;
    return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                                 count > 3 ? bits : 0, kind);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf()
{
    return cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf2()
{
    return cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindFloat);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf4()
{
    return cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
}
#endif
