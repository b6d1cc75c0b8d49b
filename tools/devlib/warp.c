/* Votes, shuffles and what is made of them. */
#include "tools/devlib/devlib.h"

/* By this comment rvsimt-lower knows the kernels that take a warp to have 32 lanes. */
#define OF_FULL_WARP " # full warp"

#define COLLECTIVE(funct7, constraint, result, operand, members)                                   \
    __asm__ volatile(SIMT(funct7, "%0, %1, %2") OF_FULL_WARP                                       \
                     : constraint(result)                                                          \
                     : "r"((u64)(operand)), "r"((u64)(members))                                    \
                     : "memory")

PRIMITIVE u32 __rvsimt_lane(void)
{
    u64 lane;
    __asm__("csrr %0, 0xcf7" OF_FULL_WARP : "=r"(lane));
    __builtin_assume(lane < WARP_SIZE);
    return (u32)lane;
}

PRIMITIVE u32 __rvsimt_active_mask(void)
{
    u64 mask;
    __asm__ volatile(SIMT(0x42, "%0, x0, x0") OF_FULL_WARP : "=r"(mask));
    return (u32)mask;
}

PRIMITIVE void __rvsimt_sync_warp(u32 members)
{
    __asm__ volatile(SIMT(0x48, "x0, x0, %0") OF_FULL_WARP : : "r"((u64)members) : "memory");
}

#define VOTE(type, name, funct7)                                                                   \
    PRIMITIVE type __rvsimt_##name(u32 members, bool vote)                                         \
    {                                                                                              \
        u64 result;                                                                                \
        COLLECTIVE(funct7, "=r", result, vote, members);                                           \
        return (type)result;                                                                       \
    }                                                                                              \
    DEFINE(type, __nvvm_vote_##name, (bool vote), __rvsimt_##name(__rvsimt_active_mask(), vote))

VOTE(u32, ballot, 0x49)
VOTE(bool, any, 0x4a)
VOTE(bool, all, 0x4b)

/* A lane whose source is outside the warp keeps its value. */
#define SHUFFLE(name, funct7)                                                                      \
    PRIMITIVE u32 __rvsimt_##name(u32 members, u32 value, u32 operand)                             \
    {                                                                                              \
        s64 result = (s32)value;                                                                   \
        COLLECTIVE(funct7, "+r", result, operand % WARP_SIZE, members);                            \
        __builtin_assume(result == (s32)result);                                                   \
        return (u32)result;                                                                        \
    }

SHUFFLE(shuffle, 0x4c)
SHUFFLE(shuffle_up, 0x4d)
SHUFFLE(shuffle_down, 0x4e)
SHUFFLE(shuffle_xor, 0x4f)

/* One round for each different value. */
PRIMITIVE u32 __rvsimt_match_any(u32 members, u64 value)
{
    u32 result = 0;
    for (u32 left = __rvsimt_ballot(members, true), same; left; left &= ~same) {
        u32 first = (u32)__builtin_ctz(left);
        u64 theirs = (u64)__rvsimt_shuffle(members, value >> 32, first) << 32;
        theirs |= __rvsimt_shuffle(members, (u32)value, first);
        same = __rvsimt_ballot(members, value == theirs);
        result = value == theirs ? same : result;
    }
    return result;
}

#define REDUCTION(name, type, combined)                                                            \
    PRIMITIVE type __ptx_redux_sync_##name##_##type(type value, u32 members)                       \
    {                                                                                              \
        u32 left = __rvsimt_ballot(members, true);                                                 \
        bool is_whole = left == UINT32_MAX;                                                        \
        type a = is_whole ? value : (type)__rvsimt_shuffle(members, value, __builtin_ctz(left));   \
        for (u32 distance = 1; is_whole && distance < WARP_SIZE; distance *= 2) {                  \
            type b = (type)__rvsimt_shuffle_xor(members, a, distance);                             \
            a = combined;                                                                          \
        }                                                                                          \
        while (!is_whole && (left &= left - 1)) {                                                  \
            type b = (type)__rvsimt_shuffle(members, value, __builtin_ctz(left));                  \
            a = combined;                                                                          \
        }                                                                                          \
        return a;                                                                                  \
    }

REDUCTION(add, u32, a + b)
REDUCTION(add, s32, a + b)
REDUCTION(min, u32, MIN(a, b))
REDUCTION(min, s32, MIN(a, b))
REDUCTION(max, u32, MAX(a, b))
REDUCTION(max, s32, MAX(a, b))
REDUCTION(and, b32, (a & b))
REDUCTION(or, b32, a | b)
REDUCTION(xor, b32, a ^ b)
