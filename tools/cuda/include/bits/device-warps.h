/* Votes, shuffles, matches and reductions. */
#pragma once

extern "C" {
__device__ unsigned __rvsimt_lane();
__device__ unsigned __rvsimt_active_mask();
__device__ void __rvsimt_sync_warp(unsigned members);
__device__ unsigned __rvsimt_ballot(unsigned members, bool vote);
__device__ bool __rvsimt_any(unsigned members, bool vote);
__device__ bool __rvsimt_all(unsigned members, bool vote);
__device__ unsigned __rvsimt_match_any(unsigned members, unsigned long long value);
}

__RVSIMT_DEFINE(unsigned, __activemask, (), __rvsimt_active_mask())
__RVSIMT_DEFINE(void, __syncwarp, (unsigned members = ~0u), __rvsimt_sync_warp(members))
__RVSIMT_DEFINE(unsigned, __ballot_sync, (unsigned members, int vote),
                __rvsimt_ballot(members, vote))
__RVSIMT_DEFINE(int, __any_sync, (unsigned members, int vote), __rvsimt_any(members, vote))
__RVSIMT_DEFINE(int, __all_sync, (unsigned members, int vote), __rvsimt_all(members, vote))
__RVSIMT_DEFINE(int, __uni_sync, (unsigned members, int vote),
                __all_sync(members, vote) == __any_sync(members, vote))

/* ---- Shuffles ---- */

/* Across the whole warp a shuffle is one instruction. PTX's form takes a mask of segments. */
#define __RVSIMT_WORD_SHUFFLE(name, whole, mode, bound)                                            \
    extern "C" __device__ unsigned __rvsimt_##whole(unsigned, unsigned, unsigned);                 \
    extern "C" __device__ unsigned __ptx_shfl_sync_##mode##_b32(unsigned, int, int, unsigned);     \
    template <class Item>                                                                          \
    __RVSIMT_DEVICE Item __rvsimt##name(unsigned members, const Item &item, int operand,           \
                                        int width)                                                 \
    {                                                                                              \
        unsigned words[(sizeof item + 3) / 4] = {};                                                \
        Item result = item;                                                                        \
        __builtin_memcpy(words, &item, sizeof item);                                               \
        for (unsigned &word : words)                                                               \
            word = width == warpSize                                                               \
                       ? __rvsimt_##whole(members, word, operand)                                  \
                       : __ptx_shfl_sync_##mode##_b32(word, operand,                               \
                                                      (warpSize - width) << 8 | bound, members);   \
        __builtin_memcpy((void *)&result, words, sizeof item);                                     \
        return result;                                                                             \
    }

__RVSIMT_WORD_SHUFFLE(__shfl, shuffle, idx, 31)
__RVSIMT_WORD_SHUFFLE(__shfl_up, shuffle_up, up, 0)
__RVSIMT_WORD_SHUFFLE(__shfl_down, shuffle_down, down, 31)
__RVSIMT_WORD_SHUFFLE(__shfl_xor, shuffle_xor, bfly, 31)

#define __RVSIMT_SHUFFLE(type, name, operand_type)                                                 \
    __RVSIMT_DEFINE(type, name##_sync,                                                             \
                    (unsigned members, type value, operand_type operand, int width = warpSize),    \
                    __rvsimt##name(members, value, operand, width))                                \
    __RVSIMT_DEFINE(type, name, (type value, operand_type operand, int width = warpSize),          \
                    __rvsimt##name(__activemask(), value, operand, width))
#define __RVSIMT_SHUFFLES(type)                                                                    \
    __RVSIMT_SHUFFLE(type, __shfl, int)                                                            \
    __RVSIMT_SHUFFLE(type, __shfl_up, unsigned)                                                    \
    __RVSIMT_SHUFFLE(type, __shfl_down, unsigned)                                                  \
    __RVSIMT_SHUFFLE(type, __shfl_xor, int)

/* ---- Matches ---- */

#define __RVSIMT_COLLECTIVES(type, bits)                                                           \
    __RVSIMT_SHUFFLES(type)                                                                        \
    __RVSIMT_DEFINE(unsigned, __match_any_sync, (unsigned members, type value),                    \
                    __rvsimt_match_any(members, __builtin_bit_cast(bits, value)))                  \
    __RVSIMT_DEVICE unsigned __match_all_sync(unsigned members, type value, int *all_same)         \
    {                                                                                              \
        *all_same = __match_any_sync(members, value) == __ballot_sync(members, true);              \
        return *all_same ? members : 0;                                                            \
    }

__RVSIMT_COLLECTIVES(int, unsigned)
__RVSIMT_COLLECTIVES(unsigned, unsigned)
__RVSIMT_COLLECTIVES(float, unsigned)
__RVSIMT_COLLECTIVES(long, unsigned long)
__RVSIMT_COLLECTIVES(unsigned long, unsigned long)
__RVSIMT_COLLECTIVES(long long, unsigned long)
__RVSIMT_COLLECTIVES(unsigned long long, unsigned long)
__RVSIMT_COLLECTIVES(double, unsigned long)

/* ---- Reductions ---- */

#define __RVSIMT_REDUCTION(name, type, suffix)                                                     \
    extern "C" __device__ type __ptx_redux_sync_##name##_##suffix(type, unsigned);                 \
    __RVSIMT_DEFINE(type, __reduce_##name##_sync, (unsigned members, type value),                  \
                    __ptx_redux_sync_##name##_##suffix(value, members))

__RVSIMT_REDUCTION(add, int, s32)
__RVSIMT_REDUCTION(min, int, s32)
__RVSIMT_REDUCTION(max, int, s32)
__RVSIMT_REDUCTION(add, unsigned, u32)
__RVSIMT_REDUCTION(min, unsigned, u32)
__RVSIMT_REDUCTION(max, unsigned, u32)
__RVSIMT_REDUCTION(and, unsigned, b32)
__RVSIMT_REDUCTION(or, unsigned, b32)
__RVSIMT_REDUCTION(xor, unsigned, b32)

#undef __RVSIMT_WORD_SHUFFLE
#undef __RVSIMT_COLLECTIVES
#undef __RVSIMT_REDUCTION
