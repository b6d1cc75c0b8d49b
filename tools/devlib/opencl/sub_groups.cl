/* The collectives of cl_khr_subgroups. A sub-group is a warp. */
#include "tools/devlib/opencl/builtins.h"

DEFINE(int, sub_group_any, (int vote), __rvsimt_sub_group_any(vote))
DEFINE(int, sub_group_all, (int vote), !__rvsimt_sub_group_any(!vote))

#define SCANS(type, name, identity, combined)                                                      \
    BUILT_IN type sub_group_scan_inclusive_##name(type b)                                          \
    {                                                                                              \
        uint lane = get_sub_group_local_id();                                                      \
        for (uint distance = 1; distance < __rvsimt_sub_group_width(); distance *= 2) {            \
            type a = sub_group_broadcast(b, lane >= distance ? lane - distance : lane);            \
            b = lane >= distance ? combined : b;                                                   \
        }                                                                                          \
        return b;                                                                                  \
    }                                                                                              \
    BUILT_IN type sub_group_scan_exclusive_##name(type value)                                      \
    {                                                                                              \
        uint lane = get_sub_group_local_id();                                                      \
        type before =                                                                              \
            sub_group_broadcast(sub_group_scan_inclusive_##name(value), lane - (lane > 0));        \
        return lane ? before : identity;                                                           \
    }                                                                                              \
    DEFINE(type, sub_group_reduce_##name, (type value),                                            \
           sub_group_broadcast(sub_group_scan_inclusive_##name(value), get_sub_group_size() - 1))

#define COLLECTIVES(type, bits, least, most)                                                       \
    DEFINE(type, sub_group_broadcast, (type value, uint source),                                   \
           as_##type((bits)__rvsimt_sub_group_exchange(as_##bits(value), source)))                 \
    SCANS(type, add, 0, a + b)                                                                     \
    SCANS(type, min, most, __builtin_elementwise_min(a, b))                                        \
    SCANS(type, max, least, __builtin_elementwise_max(a, b))

COLLECTIVES(int, uint, INT_MIN, INT_MAX)
COLLECTIVES(uint, uint, 0, UINT_MAX)
COLLECTIVES(long, ulong, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, ulong, 0, ULONG_MAX)
COLLECTIVES(float, uint, -INFINITY, INFINITY)
COLLECTIVES(double, ulong, -INFINITY, INFINITY)
