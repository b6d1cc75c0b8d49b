/* libdevice's functions on integers. */
#include "tools/devlib/devlib.h"

static PRIMITIVE s32 low_24_bits(s32 x)
{
    return (s32)((u32)x << 8) >> 8;
}

DEFINE(s32, __nv_abs, (s32 x), x < 0 ? -x : x)
DEFINE(s64, __nv_llabs, (s64 x), x < 0 ? -x : x)
DEFINE(s32, __nv_min, (s32 a, s32 b), MIN(a, b))
DEFINE(s32, __nv_max, (s32 a, s32 b), MAX(a, b))
DEFINE(u32, __nv_umin, (u32 a, u32 b), MIN(a, b))
DEFINE(u32, __nv_umax, (u32 a, u32 b), MAX(a, b))
DEFINE(s64, __nv_llmin, (s64 a, s64 b), MIN(a, b))
DEFINE(s64, __nv_llmax, (s64 a, s64 b), MAX(a, b))
DEFINE(u64, __nv_ullmin, (u64 a, u64 b), MIN(a, b))
DEFINE(u64, __nv_ullmax, (u64 a, u64 b), MAX(a, b))

DEFINE(s32, __nv_popc, (u32 x), __builtin_popcount(x))
DEFINE(s32, __nv_popcll, (u64 x), __builtin_popcountl(x))
DEFINE(s32, __nv_clz, (u32 x), x ? __builtin_clz(x) : 32)
DEFINE(s32, __nv_clzll, (u64 x), x ? __builtin_clzl(x) : 64)
DEFINE(s32, __nv_ffs, (s32 x), __builtin_ffs(x))
DEFINE(s32, __nv_ffsll, (s64 x), __builtin_ffsl(x))
DEFINE(u32, __nv_brev, (u32 x), __builtin_bitreverse32(x))
DEFINE(u64, __nv_brevll, (u64 x), __builtin_bitreverse64(x))

DEFINE(s32, __nv_mul24, (s32 a, s32 b), low_24_bits(a) * low_24_bits(b))
DEFINE(u32, __nv_umul24, (u32 a, u32 b), (a & 0xffffff) * (b & 0xffffff))
DEFINE(s32, __nv_mulhi, (s32 a, s32 b), (s32)((s64)a *b >> 32))
DEFINE(u32, __nv_umulhi, (u32 a, u32 b), (u32)((u64)a *b >> 32))
DEFINE(s64, __nv_mul64hi, (s64 a, s64 b), (s64)((__int128)a *b >> 64))
DEFINE(u64, __nv_umul64hi, (u64 a, u64 b), (u64)((unsigned __int128)a *b >> 64))

DEFINE(s32, __nv_hadd, (s32 a, s32 b), (s32)(((s64)a + b) >> 1))
DEFINE(s32, __nv_rhadd, (s32 a, s32 b), (s32)(((s64)a + b + 1) >> 1))
DEFINE(u32, __nv_uhadd, (u32 a, u32 b), (u32)(((u64)a + b) >> 1))
DEFINE(u32, __nv_urhadd, (u32 a, u32 b), (u32)(((u64)a + b + 1) >> 1))
DEFINE(s32, __nv_sad, (s32 a, s32 b, s32 c), MAX(a, b) - MIN(a, b) + c)
DEFINE(u32, __nv_usad, (u32 a, u32 b, u32 c), MAX(a, b) - MIN(a, b) + c)

/* The top bit of a selector asks for the byte's sign. */
PRIMITIVE u32 __ptx_prmt_b32(u32 low, u32 high, u32 selectors)
{
    u32 result = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        s8 byte = (s8)(((u64)high << 32 | low) >> (selectors & 7) * 8);
        result |= (u32)(u8)(selectors & 8 ? byte >> 7 : byte) << i * 8;
    }
    return result;
}

DEFINE(u32, __nv_byte_perm, (u32 a, u32 b, u32 selectors), __ptx_prmt_b32(a, b, selectors & 0x7777))
