/* For run.c. */
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define RESULT(name, value)                                                                        \
    kernel void name(global int *out, local int *scratch)                                          \
    {                                                                                              \
        int id = get_group_id(1) * 48 + get_local_id(1) * 12 + get_local_id(0), x = id * 37 % 101; \
        out[id] = value;                                                                           \
    }

RESULT(shape, get_num_sub_groups() * 1000000 + get_sub_group_id() * 10000 +
                  get_sub_group_size() * 100 + get_sub_group_local_id())
RESULT(sum, sub_group_reduce_add((long)x << 32) >> 32)
RESULT(before, sub_group_scan_exclusive_add(x))
RESULT(least, sub_group_scan_inclusive_min((double)x))
RESULT(third, sub_group_broadcast((float)x, 2))
RESULT(votes, 2 * sub_group_any(x < 3) + sub_group_all(x > 5))
