/* make_int2, make_float4 and the like. */
#pragma once

#include "vector_types.h"

#define __RVSIMT_MAKER(type, parameters, ...)                                                      \
    __RVSIMT_BOTH type make_##type parameters                                                      \
    {                                                                                              \
        type vector = {__VA_ARGS__};                                                               \
        return vector;                                                                             \
    }
#define __RVSIMT_VECTOR_MAKERS(name, element)                                                      \
    __RVSIMT_MAKER(name##1, (element x), x)                                                        \
    __RVSIMT_MAKER(name##2, (element x, element y), x, y)                                          \
    __RVSIMT_MAKER(name##3, (element x, element y, element z), x, y, z)                            \
    __RVSIMT_MAKER(name##4, (element x, element y, element z, element w), x, y, z, w)

__RVSIMT_EACH_VECTOR(__RVSIMT_VECTOR_MAKERS)
