/* Reductions, scans and copies by a cooperative group. */
#pragma once
#pragma GCC system_header

#include <cooperative_groups.h>

#ifdef __CUDA__
namespace cooperative_groups
{

#define __RVSIMT_FUNCTOR(name, ...)                                                                \
    template <class Item> struct name {                                                            \
        __RVSIMT_METHOD Item operator()(Item a, Item b) const                                      \
        {                                                                                          \
            return __VA_ARGS__;                                                                    \
        }                                                                                          \
    };

/* Despite their names, these two give the lesser or the greater value. */
__RVSIMT_FUNCTOR(less, b < a ? b : a)
__RVSIMT_FUNCTOR(greater, a < b ? b : a)
__RVSIMT_FUNCTOR(plus, a + b)
__RVSIMT_FUNCTOR(bit_and, (a & b))
__RVSIMT_FUNCTOR(bit_or, a | b)
__RVSIMT_FUNCTOR(bit_xor, a ^ b)
#undef __RVSIMT_FUNCTOR

template <class Group, class Item, class Operation = plus<Item>>
__RVSIMT_DEVICE Item inclusive_scan(const Group &group, Item item, Operation combine = {})
{
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        const Item earlier = group.shfl_up(item, distance);
        if (group.thread_rank() >= distance)
            item = combine(earlier, item);
    }
    return item;
}

template <class Group, class Item, class Operation = plus<Item>>
__RVSIMT_DEVICE Item exclusive_scan(const Group &group, Item item, Operation combine = {})
{
    const Item earlier = group.shfl_up(inclusive_scan(group, item, combine), 1);
    return group.thread_rank() ? earlier : Item();
}

template <class Item, class Operation>
__RVSIMT_DEVICE Item reduce(const coalesced_group &group, Item item, Operation combine)
{
    return group.shfl(inclusive_scan(group, item, combine), group.size() - 1);
}

template <unsigned Size, class Parent, class Item, class Operation>
__RVSIMT_DEVICE Item reduce(const thread_block_tile<Size, Parent> &tile, Item item,
                            Operation combine)
{
    for (unsigned distance = (Size < 32 ? Size : 32) / 2; distance; distance /= 2)
        item = combine(item, __rvsimt__shfl_xor(tile.__members, item, distance, warpSize));
    return tile.__across_warps(item, combine);
}

/* A thread's share is copied when this returns, so to wait is only to meet the others. */
template <class Group, class Item>
__RVSIMT_DEVICE void memcpy_async(const Group &group, Item *to, const Item *from, size_t bytes)
{
    for (size_t i = group.thread_rank(); i < bytes; i += group.size())
        ((char *)to)[i] = ((const char *)from)[i];
}

template <class Group, class Item>
__RVSIMT_DEVICE void memcpy_async(const Group &group, Item *to, size_t room, const Item *from,
                                  size_t count)
{
    memcpy_async(group, to, from, min(room, count) * sizeof(Item));
}

template <class Group>
__RVSIMT_DEFINE(void, wait, (const Group &group), group.sync())
template <unsigned Stages, class Group>
__RVSIMT_DEFINE(void, wait_prior, (const Group &group), group.sync())

} // namespace cooperative_groups
#endif
