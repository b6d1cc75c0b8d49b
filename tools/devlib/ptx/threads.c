/* PTX's special registers, collectives and control instructions. */
#include "tools/devlib/devlib.h"

DEFINE(u32, __ptx__laneid, (void), __rvsimt_lane())
DEFINE(u32, __ptx__warpid, (void), (u32)READ_ID(0xcf4) / WARP_SIZE)
DEFINE(u32, __ptx__lanemask_eq, (void), 1u << __rvsimt_lane())
DEFINE(u32, __ptx__lanemask_lt, (void), __ptx__lanemask_eq() - 1)
DEFINE(u32, __ptx__lanemask_le, (void), 2 * __ptx__lanemask_eq() - 1)
DEFINE(u32, __ptx__lanemask_gt, (void), ~__ptx__lanemask_le())
DEFINE(u32, __ptx__lanemask_ge, (void), ~__ptx__lanemask_lt())
DEFINE(u32, __ptx__clock, (void), (u32)__rvsimt_cycles())
DEFINE(u64, __ptx__clock64, (void), __rvsimt_cycles())

/* The runtime reports this many multiprocessors. */
DEFINE(u32, __ptx__nsmid, (void), 2)
DEFINE(u32, __ptx__smid, (void), (u32)READ_ID(0xcf2) % __ptx__nsmid())

PRIMITIVE u64 __ptx__globaltimer(void)
{
    u64 nanoseconds;
    __asm__ volatile("rdtime %0" : "=r"(nanoseconds));
    return nanoseconds;
}

PRIMITIVE void __ptx_exit(void)
{
    __asm__ volatile(SIMT(0x40, "x0, x0, x0") : : : "memory");
    __builtin_unreachable();
}

DEFINE(void, __ptx_trap, (void), __builtin_debugtrap())
DEFINE(void, __ptx_brkpt, (void), __builtin_debugtrap())
DEFINE(void, __ptx_nanosleep_u32, (u32 longest), ((void)longest, __rvsimt_yield()))

/* Without a count of threads, every numbered barrier waits for the whole block. */
DEFINE(void, __ptx_bar_sync, (u32 number), ((void)number, __rvsimt_barrier()))
DEFINE(void, __ptx_barrier_sync, (u32 number), __ptx_bar_sync(number))
DEFINE(void, __ptx_bar_warp_sync, (u32 members), __rvsimt_sync_warp(members))
DEFINE(u32, __ptx_activemask_b32, (void), __rvsimt_active_mask())

#define VOTE(type, name, suffix)                                                                   \
    DEFINE(type, __ptx_vote_sync_##name##_##suffix, (bool vote, u32 members),                      \
           __rvsimt_##name(members, vote))                                                         \
    DEFINE(type, __ptx_vote_##name##_sync_##suffix, (bool vote, u32 members),                      \
           __rvsimt_##name(members, vote))                                                         \
    DEFINE(type, __ptx_vote_##name##_##suffix, (bool vote),                                        \
           __rvsimt_##name(__rvsimt_active_mask(), vote))

VOTE(u32, ballot, b32)
VOTE(bool, any, pred)
VOTE(bool, all, pred)
DEFINE(u32, __ptx_match_any_sync_b32, (u32 value, u32 members), __rvsimt_match_any(members, value))
DEFINE(u32, __ptx_match_any_sync_b64, (u64 value, u32 members), __rvsimt_match_any(members, value))

/* The third operand holds a mask that divides the warp into segments, and a bound within each. */
#define SHUFFLE(mode, source, is_within)                                                           \
    static PRIMITIVE s32 source_##mode(s32 b, s32 c)                                               \
    {                                                                                              \
        s32 lane = (s32)__rvsimt_lane(), segments = c >> 8 & 31, first = lane & segments;          \
        s32 bound = first | (c & 31 & ~segments), from = source;                                   \
        return is_within ? from : -1;                                                              \
    }                                                                                              \
    DEFINE(bool, __ptx_shfl_sync_##mode##_b32_predicate, (u32 a, s32 b, s32 c, u32 members),       \
           ((void)a, (void)members, source_##mode(b & 31, c) >= 0))                                \
    PRIMITIVE u32 __ptx_shfl_sync_##mode##_b32(u32 a, s32 b, s32 c, u32 members)                   \
    {                                                                                              \
        s32 from = source_##mode(b & 31, c);                                                       \
        return __rvsimt_shuffle(members, a, from < 0 ? __rvsimt_lane() : (u32)from);               \
    }                                                                                              \
    DEFINE(bool, __ptx_shfl_##mode##_b32_predicate, (u32 a, s32 b, s32 c),                         \
           __ptx_shfl_sync_##mode##_b32_predicate(a, b, c, 0))                                     \
    DEFINE(u32, __ptx_shfl_##mode##_b32, (u32 a, s32 b, s32 c),                                    \
           __ptx_shfl_sync_##mode##_b32(a, b, c, __rvsimt_active_mask()))

SHUFFLE(up, lane - b, from >= bound)
SHUFFLE(down, lane + b, from <= bound)
SHUFFLE(bfly, lane ^ b, from <= bound)
SHUFFLE(idx, first | (b & ~segments), from <= bound)
