/* Cooperative groups: the grid, the block, tiles of it, and the lanes that run together. */
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"

#ifdef __CUDA__
struct __rvsimt_gate {
    unsigned arrived, generation;
};

extern "C" __device__ void __rvsimt_pass_gate(__rvsimt_gate *gate, unsigned count);
extern "C" __device__ void __rvsimt_sync_grid();

// clang-format off
#define __RVSIMT_METHOD __device__ __RVSIMT_INLINE

namespace cooperative_groups
{

/* Any group converts to this one. */
class thread_group {
public:
    enum class __kind { grid, block, warps, lanes };

    __RVSIMT_METHOD thread_group(__kind kind, unsigned long long rank, unsigned long long count, unsigned members = ~0u)
        : __type(kind), __rank(rank), __count(count), __members(members) {}

    __RVSIMT_METHOD unsigned long long thread_rank() const { return __rank; }
    __RVSIMT_METHOD unsigned long long num_threads() const { return __count; }
    __RVSIMT_METHOD unsigned long long size() const { return __count; }

    __RVSIMT_METHOD void sync() const
    {
        if (__type == __kind::grid)
            __rvsimt_sync_grid();
        else if (__type == __kind::block)
            __syncthreads();
        else if (__type == __kind::warps)
            __rvsimt_pass_gate(__gate, __count);
        else
            __syncwarp(__members);
    }

    __kind __type;
    unsigned long long __rank, __count;
    unsigned __members;    /* its lanes in the caller's warp */
    __rvsimt_gate *__gate; /* of a tile of several warps */
};

class thread_block : public thread_group {
public:
    __RVSIMT_METHOD thread_block() : thread_group(__kind::block, thread_rank(), size()) {}

    __RVSIMT_DEVICE void sync() { __syncthreads(); }
    __RVSIMT_DEVICE unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    __RVSIMT_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    __RVSIMT_DEVICE unsigned num_threads() { return size(); }
    __RVSIMT_DEVICE dim3 thread_index() { return threadIdx; }
    __RVSIMT_DEVICE dim3 group_index() { return blockIdx; }
    __RVSIMT_DEVICE dim3 dim_threads() { return blockDim; }
    __RVSIMT_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
public:
    __RVSIMT_METHOD grid_group()
        : thread_group(__kind::grid, block_rank() * thread_block::size() + thread_block::thread_rank(),
                       num_blocks() * thread_block::size()) {}

    __RVSIMT_DEVICE bool is_valid() { return true; }
    __RVSIMT_DEVICE unsigned long long block_rank() { return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    __RVSIMT_DEVICE unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
    __RVSIMT_DEVICE dim3 block_index() { return blockIdx; }
    __RVSIMT_DEVICE dim3 dim_blocks() { return gridDim; }
    __RVSIMT_DEVICE dim3 group_dim() { return gridDim; }
};

/* What tiles and coalesced groups have in common. */
class __partition : public thread_group {
public:
    __RVSIMT_METHOD __partition(const thread_group &group, unsigned index, unsigned siblings)
        : thread_group(group), __index(index), __siblings(siblings) {}

    __RVSIMT_METHOD unsigned thread_rank() const { return __rank; }
    __RVSIMT_METHOD unsigned meta_group_rank() const { return __index; }
    __RVSIMT_METHOD unsigned meta_group_size() const { return __siblings; }

    unsigned __index, __siblings;
};

/* Any lanes of one warp. Their ranks are in the order of the lanes. */
class coalesced_group : public __partition {
public:
    __RVSIMT_METHOD explicit coalesced_group(unsigned members, unsigned index = 0, unsigned siblings = 1)
        : __partition({__kind::lanes, (unsigned)__popc(members & ((1u << __rvsimt_lane()) - 1)), (unsigned)__popc(members), members}, index, siblings) {}

    __RVSIMT_METHOD unsigned num_threads() const { return __count; }
    __RVSIMT_METHOD unsigned size() const { return __count; }

    template <class Item> __RVSIMT_METHOD Item shfl(Item item, unsigned rank) const { return __rvsimt__shfl(__members, item, __lane_of(rank % size()), warpSize); }
    template <class Item> __RVSIMT_METHOD Item shfl_up(Item item, unsigned distance) const { return shfl(item, __rank >= distance ? __rank - distance : __rank); }
    template <class Item> __RVSIMT_METHOD Item shfl_down(Item item, unsigned distance) const { return shfl(item, __rank + distance < __count ? __rank + distance : __rank); }

    __RVSIMT_METHOD int any(int vote) const { return __any_sync(__members, vote); }
    __RVSIMT_METHOD int all(int vote) const { return __all_sync(__members, vote); }
    __RVSIMT_METHOD unsigned ballot(int vote) const { return __by_rank(__ballot_sync(__members, vote)); }
    template <class Item> __RVSIMT_METHOD unsigned match_any(Item item) const { return __by_rank(__match_any_sync(__members, item)); }
    template <class Item> __RVSIMT_METHOD unsigned match_all(Item item, int &all_same) const { return __by_rank(__match_all_sync(__members, item, &all_same)); }

private:
    /* A binary search, which takes the same steps in every lane. */
    __RVSIMT_METHOD unsigned __lane_of(unsigned rank) const
    {
        unsigned lane = 0;
        for (unsigned step = 16; step; step /= 2)
            lane += (unsigned)__popc(__members << (32 - lane - step)) <= rank ? step : 0;
        return lane;
    }

    __RVSIMT_METHOD unsigned __by_rank(unsigned lanes) const
    {
        unsigned ranks = 0;
        for (unsigned left = __members, rank = 0; left; left &= left - 1, rank++)
            ranks |= (unsigned)((lanes & left & -left) != 0) << rank;
        return ranks;
    }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public __partition {
    static_assert(Size && Size <= 1024 && !(Size & (Size - 1)), "a tile's size is a power of two");

public:
    __RVSIMT_METHOD explicit thread_block_tile(const thread_group &parent)
        : __partition({Size > 32 ? __kind::warps : __kind::lanes, parent.__rank % Size, Size, (~0u >> (Size < 32 ? 32 - Size : 0)) << __first_lane()},
                      parent.__rank / Size, (parent.__count + Size - 1) / Size)
    {
        if constexpr (Size > 32) {
            __shared__ __rvsimt_gate __rvsimt_gates[1024 / Size];
            __gate = &__rvsimt_gates[thread_block::thread_rank() / Size];
            parent.sync();
            if (__rank == 0)
                *__gate = {};
            parent.sync();
        }
    }

    __RVSIMT_DEVICE constexpr unsigned num_threads() { return Size; }
    __RVSIMT_DEVICE constexpr unsigned size() { return Size; }

    template <class Item> __RVSIMT_METHOD Item shfl(Item item, unsigned rank) const
    {
        if constexpr (Size > 32)
            return __exchange(item, __rank == rank % Size, 0)[0];
        else
            return __rvsimt__shfl(__members, item, rank, Size);
    }
    template <class Item> __RVSIMT_METHOD Item shfl_up(Item item, unsigned distance) const { return __rvsimt__shfl_up(__lanes(), item, distance, Size); }
    template <class Item> __RVSIMT_METHOD Item shfl_down(Item item, unsigned distance) const { return __rvsimt__shfl_down(__lanes(), item, distance, Size); }
    template <class Item> __RVSIMT_METHOD Item shfl_xor(Item item, unsigned flips) const { return __rvsimt__shfl_xor(__lanes(), item, flips, Size); }

    __RVSIMT_METHOD int any(int vote) const { return __across_warps(__any_sync(__members, vote), [](int a, int b) { return a | b; }); }
    __RVSIMT_METHOD int all(int vote) const { return !any(!vote); }
    __RVSIMT_METHOD unsigned ballot(int vote) const { return __ballot_sync(__lanes(), vote) >> __first_lane(); }
    template <class Item> __RVSIMT_METHOD unsigned match_any(Item item) const { return __match_any_sync(__lanes(), item) >> __first_lane(); }
    template <class Item> __RVSIMT_METHOD unsigned match_all(Item item, int &all_same) const { return __match_all_sync(__lanes(), item, &all_same) >> __first_lane(); }

    /* Combines a value of each warp. */
    template <class Item, class Operation> __RVSIMT_METHOD Item __across_warps(Item item, Operation combine) const
    {
        if constexpr (Size > 32) {
            const Item *items = __exchange(item, __rank % 32 == 0, __rank / 32);
            item = items[0];
            for (unsigned warp = 1; warp < Size / 32; warp++)
                item = combine(item, items[warp]);
        }
        return item;
    }

private:
    __RVSIMT_DEVICE unsigned __first_lane() { return __rvsimt_lane() & ~(Size - 1); }

    __RVSIMT_METHOD unsigned __lanes() const
    {
        static_assert(Size <= 32, "only a tile within one warp has this operation");
        return __members;
    }

    /* The tile has a slot for each of its warps. Returns them when they are written. */
    template <class Item> __RVSIMT_METHOD const Item *__exchange(const Item &item, bool writes, unsigned slot) const
    {
        __shared__ __align__(16) char __rvsimt_slots[32 * sizeof(Item)];
        Item *slots = (Item *)__rvsimt_slots + thread_block::thread_rank() / Size * (Size / 32);
        sync();
        if (writes)
            slots[slot] = item;
        sync();
        return slots;
    }
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
public:
    __RVSIMT_METHOD explicit thread_block_tile(const Parent &parent) : thread_block_tile<Size>(static_cast<const thread_group &>(parent)) {}
};

/* Tiles of several warps find their own scratch space. */
template <unsigned BlockSize = 1024> struct block_tile_memory {};

__RVSIMT_DEVICE grid_group this_grid() { return {}; }
__RVSIMT_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned BlockSize> __RVSIMT_DEVICE thread_block this_thread_block(block_tile_memory<BlockSize> &) { return {}; }
__RVSIMT_DEVICE thread_block_tile<1> this_thread() { return thread_block_tile<1>(thread_block()); }
__RVSIMT_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned Size, class Parent> __RVSIMT_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) { return thread_block_tile<Size, Parent>(parent); }

/* The size is at most 32. */
__RVSIMT_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size)
{
    const unsigned index = parent.__rank / size;
    return coalesced_group(__match_any_sync(parent.__members, index), index, (parent.__count + size - 1) / size);
}

template <class Label> __RVSIMT_DEVICE coalesced_group labeled_partition(const thread_group &parent, Label label)
{
    const unsigned members = __match_any_sync(parent.__members, (unsigned long long)label), first = members & -members;
    const unsigned firsts = __ballot_sync(parent.__members, first == 1u << __rvsimt_lane());
    return coalesced_group(members, __popc(firsts & (first - 1)), __popc(firsts));
}

__RVSIMT_DEVICE coalesced_group binary_partition(const thread_group &parent, bool side) { return labeled_partition(parent, side); }

template <class Group> __RVSIMT_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> __RVSIMT_DEVICE auto thread_rank(const Group &group) -> decltype(group.thread_rank()) { return group.thread_rank(); }
template <class Group> __RVSIMT_DEVICE auto group_size(const Group &group) -> decltype(group.size()) { return group.size(); }

} // namespace cooperative_groups
// clang-format on
#endif
