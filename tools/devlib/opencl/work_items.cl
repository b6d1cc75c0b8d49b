/* A work-item's place in its range, barriers, and copies that a work-group makes together. */
#include "tools/devlib/opencl/builtins.h"

enum { THREAD_ID, BLOCK_ID, BLOCK_SIZE, GRID_SIZE, AXES = 3 };

/* A Range; see offload/exports.h. */
extern constant ulong __rvsimt_range[AXES + 1];

#define COORDINATE(name, what, beyond)                                                             \
    DEFINE(size_t, name, (uint axis), axis < AXES ? __rvsimt_coordinate(what, axis) : beyond)

COORDINATE(get_local_id, THREAD_ID, 0)
COORDINATE(get_group_id, BLOCK_ID, 0)
COORDINATE(get_local_size, BLOCK_SIZE, 1)
COORDINATE(get_enqueued_local_size, BLOCK_SIZE, 1)
COORDINATE(get_num_groups, GRID_SIZE, 1)

DEFINE(uint, get_work_dim, (void), __rvsimt_range[AXES])
DEFINE(size_t, get_global_offset, (uint axis), axis < AXES ? __rvsimt_range[axis] : 0)
DEFINE(size_t, get_global_size, (uint axis), get_num_groups(axis) * get_local_size(axis))

static DEFINE(size_t, from_zero, (uint axis),
              get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
DEFINE(size_t, get_global_id, (uint axis), get_global_offset(axis) + from_zero(axis))
DEFINE(size_t, get_global_linear_id, (void),
       (from_zero(2) * get_global_size(1) + from_zero(1)) * get_global_size(0) + from_zero(0))
DEFINE(size_t, get_local_linear_id, (void),
       (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
           get_local_id(0))
static DEFINE(uint, group_size, (void), get_local_size(0) * get_local_size(1) * get_local_size(2))

DEFINE(uint, get_sub_group_id, (void), __rvsimt_sub_group_id())
DEFINE(uint, get_sub_group_local_id, (void), __rvsimt_sub_group_lane())
DEFINE(uint, get_num_sub_groups, (void), (group_size() - 1) / __rvsimt_sub_group_width() + 1)
DEFINE(uint, get_enqueued_num_sub_groups, (void), get_num_sub_groups())
DEFINE(uint, get_max_sub_group_size, (void),
       __builtin_elementwise_min(group_size(), __rvsimt_sub_group_width()))
DEFINE(uint, get_sub_group_size, (void),
       __builtin_elementwise_min(group_size() - get_sub_group_id() * __rvsimt_sub_group_width(),
                                 __rvsimt_sub_group_width()))

/* ---- Order ---- */

BUILT_IN void barrier(cl_mem_fence_flags flags)
{
    uint left_out = ~flags & (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (left_out)
        __rvsimt_leave_unordered(left_out);
    __rvsimt_barrier();
}

DEFINE(void, work_group_barrier, (cl_mem_fence_flags flags), barrier(flags))
DEFINE(void, work_group_barrier, (cl_mem_fence_flags flags, memory_scope scope), barrier(flags))
DEFINE(void, sub_group_barrier, (cl_mem_fence_flags flags), __rvsimt_sub_group_barrier())
DEFINE(void, sub_group_barrier, (cl_mem_fence_flags flags, memory_scope scope),
       __rvsimt_sub_group_barrier())
DEFINE(void, mem_fence, (cl_mem_fence_flags flags), __rvsimt_fence())
DEFINE(void, read_mem_fence, (cl_mem_fence_flags flags), __rvsimt_fence())
DEFINE(void, write_mem_fence, (cl_mem_fence_flags flags), __rvsimt_fence())
DEFINE(void, atomic_work_item_fence,
       (cl_mem_fence_flags flags, memory_order order, memory_scope scope), __rvsimt_fence())

/* ---- Copies: each work-item does its share at once, so waiting is a barrier ---- */

#define COPY(type, to_space, from_space, to_index, from_index)                                     \
    BUILT_IN event_t async_work_group_strided_copy(to_space type *to, const from_space type *from, \
                                                   size_t count, size_t stride, event_t event)     \
    {                                                                                              \
        for (size_t i = get_local_linear_id(); i < count; i += group_size())                       \
            to[to_index] = from[from_index];                                                       \
        return event;                                                                              \
    }                                                                                              \
    DEFINE(event_t, async_work_group_copy,                                                         \
           (to_space type * to, const from_space type *from, size_t count, event_t event),         \
           async_work_group_strided_copy(to, from, count, 1, event))

#define COPIES(type)                                                                               \
    COPY(type, local, global, i, stride *i)                                                        \
    COPY(type, global, local, stride *i, i)                                                        \
    DEFINE(void, prefetch, (const global type *from, size_t count), (void)0)

EACH_TYPE(COPIES)

DEFINE(void, wait_group_events, (int count, private event_t *events), __rvsimt_barrier())
