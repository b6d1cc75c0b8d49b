/* What <simt.h> builds from its instructions. It avoids branches on a lane's number, which would
 * show as divergence in the caller's line. No shuffle here names a lane that is absent. */
#ifndef _SIMT_H
#error "include <simt.h> instead"
#endif

/* ---- Shared variables ---- */

void __simt_assertion_failed(const char *, int, const char *, const char *) __asm__("__assert_func")
    __attribute__((__noreturn__));

#define __SIMT_SHARED(name, ...)                                                                   \
    struct __simt_one_SIMT_SHARED_per_scope {                                                      \
        __VA_ARGS__                                                                                \
    } *const name = (struct __simt_one_SIMT_SHARED_per_scope *)simt_shared();                      \
    __extension__({                                                                                \
        __SIMT_STATIC_ASSERT(__alignof__(*name) <= 16, "shared memory is aligned to 16 bytes");    \
    });                                                                                            \
    if (sizeof *name > simt_shared_size())                                                         \
        __simt_assertion_failed(__FILE__, __LINE__, __func__,                                      \
                                "sizeof *" #name " <= simt_shared_size()");                        \
    (void)0

/* ---- Shuffles within segments ---- */

/* The operand with which a shuffle of the whole warp does the same. */
__SIMT_INLINE unsigned __simt_in_segment(int __funct7, unsigned __operand, unsigned __width)
{
    const unsigned __lane = simt_lane_id(), __place = __lane & (__width - 1);
    if (__funct7 == 0x4c)
        return __lane - __place + (__operand & (__width - 1));
    const unsigned __most = __funct7 == 0x4d   ? __place
                            : __funct7 == 0x4e ? __width - 1 - __place
                                               : __width - 1;
    return __operand & -(unsigned)(__operand <= __most);
}

#define __SIMT_SEGMENT_SHUFFLE(funct7, members, value, operand, width)                             \
    __SIMT_SHUFFLE(funct7, members, value, __simt_in_segment(funct7, operand, width))

#define __SIMT_FIFTH(a, b, c, d, e, ...) e
#define __SIMT_ANY_SHUFFLE(funct7, ...)                                                            \
    __SIMT_FIFTH(__VA_ARGS__, __SIMT_SEGMENT_SHUFFLE, __SIMT_SHUFFLE, __SIMT_SHUFFLE, 0)           \
    (funct7, __VA_ARGS__)

/* ---- Matches ---- */

/* 0 if there is none. __builtin_ctz would call libgcc, which branches and reads a table. */
__SIMT_INLINE unsigned __simt_lowest_bit(uint32_t __bits)
{
    __bits &= -__bits;
    return (unsigned)(!!(__bits & 0xffff0000) << 4 | !!(__bits & 0xff00ff00) << 3 |
                      !!(__bits & 0xf0f0f0f0) << 2 | !!(__bits & 0xcccccccc) << 1 |
                      !!(__bits & 0xaaaaaaaa));
}

/* The members whose bits are those of the lowest lane in `__among`. */
__SIMT_INLINE simt_mask __simt_like_first(simt_mask __lanes, simt_mask __among, uint64_t __own,
                                          size_t __size)
{
    const unsigned __first = (uint32_t)__among ? __simt_lowest_bit((uint32_t)__among)
                                               : 32 + __simt_lowest_bit((uint32_t)(__among >> 32));
    const uint64_t __theirs = __size == 4 ? simt_shuffle(__lanes, (uint32_t)__own, __first)
                                          : simt_shuffle(__lanes, __own, __first);
    const uint64_t __difference = __own ^ __theirs;
    return simt_ballot(__lanes, !(uint32_t)(__difference | __difference >> 32));
}

/* The 32 bits of a mask among which a lane's is. */
__SIMT_INLINE uint32_t __simt_half_with(simt_mask __mask, unsigned __lane)
{
    return (uint32_t)__mask ^ ((uint32_t)(__mask ^ __mask >> 32) & -(__lane >> 5));
}

__SIMT_INLINE simt_mask __simt_match_any(simt_mask __lanes, uint64_t __own, size_t __size)
{
    const unsigned __lane = simt_lane_id();
    simt_mask __result = 0;
    for (simt_mask __rest = simt_ballot(__lanes, 1); __rest;) {
        const simt_mask __alike = __simt_like_first(__lanes, __rest, __own, __size);
        __result |= __alike & -(simt_mask)(__simt_half_with(__alike, __lane) >> __lane % 32 & 1);
        __rest &= ~__alike;
    }
    return __result;
}

__SIMT_INLINE int __simt_match_all(simt_mask __lanes, uint64_t __own, size_t __size)
{
    const simt_mask __live = simt_ballot(__lanes, 1);
    return __simt_like_first(__lanes, __live, __own, __size) == __live;
}

#define __SIMT_MATCH(function, members, value)                                                     \
    __extension__({                                                                                \
        const __typeof__((value) + 0) __matched = (value);                                         \
        uint64_t __pattern = 0;                                                                    \
        __SIMT_STATIC_ASSERT(sizeof __matched <= 8, "a match compares 32 or 64 bits");             \
        __builtin_memcpy(&__pattern, &__matched, sizeof __matched);                                \
        function(members, __pattern, sizeof __matched);                                            \
    })

/* ---- Reductions ----
 *
 * Before each step, the live members of every aligned group of `__step` lanes hold that group's
 * result. Each then fetches that of the neighbouring group, unless it is empty. */

/* A live member of the neighbouring group, else the caller. */
__SIMT_INLINE unsigned __simt_partner(simt_mask __live, unsigned __step)
{
    const unsigned __lane = simt_lane_id(), __start = (__lane ^ __step) & -__step;
    const uint32_t __group =
        __simt_half_with(__live, __start) >> __start % 32 & UINT32_MAX >> (32 - __step);
    return __lane ^ ((__lane ^ (__start + __simt_lowest_bit(__group))) & -(unsigned)(__group != 0));
}

/* As in fmin and fmax, a number wins over a NaN. */
#define __SIMT_PICK(b_wins) ((b_wins) || __a != __a ? __b : __a)

#define __SIMT_REDUCE(members, value, combined)                                                    \
    __extension__({                                                                                \
        const simt_mask __reducing = (members);                                                    \
        __typeof__((value) + 0) __sum = (value);                                                   \
        const simt_mask __present = simt_ballot(__reducing, 1);                                    \
        for (unsigned __span = 1; __span < simt_warp_size(); __span *= 2) {                        \
            const unsigned __from = __simt_partner(__present, __span);                             \
            const __typeof__(__sum) __a = __sum, __b = simt_shuffle(__reducing, __sum, __from);    \
            if (__from != simt_lane_id())                                                          \
                __sum = (combined);                                                                \
        }                                                                                          \
        __sum;                                                                                     \
    })
