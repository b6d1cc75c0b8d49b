/* OpenCL's built-ins, where libclc lacks one or has one that does not suit. They are in OpenCL C
 * and compiled for nvptx64, so that their names and parameters are those that programs call. */
#pragma once

#define BUILT_IN __attribute__((overloadable, always_inline, convergent))

/* DEFINE(int, twice, (int x), 2 * x) */
#define DEFINE(type, name, parameters, ...)                                                        \
    BUILT_IN type name parameters                                                                  \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

// clang-format off
#define EACH_VECTOR(X, type) X(type##2) X(type##3) X(type##4) X(type##8) X(type##16)
#define EACH_WIDTH(X, type) X(type) EACH_VECTOR(X, type)
#define EACH_INTEGER_TYPE(X)                                                                       \
    EACH_WIDTH(X, char) EACH_WIDTH(X, uchar) EACH_WIDTH(X, short) EACH_WIDTH(X, ushort)            \
    EACH_WIDTH(X, int) EACH_WIDTH(X, uint) EACH_WIDTH(X, long) EACH_WIDTH(X, ulong)
#define EACH_TYPE(X) EACH_INTEGER_TYPE(X) EACH_WIDTH(X, float) EACH_WIDTH(X, double)
// clang-format on

/* From the rest of the device library. */
uint __rvsimt_coordinate(uint what, uint axis);
void __rvsimt_barrier(void);
void __rvsimt_leave_unordered(uint spaces);
void __rvsimt_fence(void);
uint __rvsimt_sub_group_id(void);
uint __rvsimt_sub_group_width(void);
uint __rvsimt_sub_group_lane(void);
void __rvsimt_sub_group_barrier(void);
ulong __rvsimt_sub_group_exchange(ulong value, uint source);
int __rvsimt_sub_group_any(int vote);
