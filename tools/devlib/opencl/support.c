/* What OpenCL's built-ins need that only C can say. builtins.h declares it for them. */
#include "tools/cuda/include/bits/float16-rounding.h"
#include "tools/devlib/devlib.h"

DEFINE(u32, __rvsimt_sub_group_id, (void), (u32)READ_ID(0xcf5))
DEFINE(u32, __rvsimt_sub_group_width, (void), (u32)READ_ID(0xcf6))
DEFINE(u32, __rvsimt_sub_group_lane, (void), (u32)READ_ID(0xcf7))

PRIMITIVE void __rvsimt_sub_group_barrier(void)
{
    __asm__ volatile(SIMT(0x48, "x0, x0, x0") : : : "memory");
}

PRIMITIVE u64 __rvsimt_sub_group_exchange(u64 value, u32 source)
{
    __asm__ volatile(SIMT(0x4c, "%0, %1, x0") : "+r"(value) : "r"((u64)source));
    return value;
}

PRIMITIVE s32 __rvsimt_sub_group_any(s32 vote)
{
    u64 result;
    __asm__ volatile(SIMT(0x4a, "%0, %1, x0") : "=r"(result) : "r"((s64)vote));
    return (s32)result;
}

DEFINE(u16, __rvsimt_to_half, (f64 x), __rvsimt_narrow(x, __RVSIMT_HALF, __RVSIMT_rn))
DEFINE(f32, __rvsimt_from_half, (u16 bits), __rvsimt_widen(bits, __RVSIMT_HALF))

/* ---- Hints for --check ---- */

PRIMITIVE void __rvsimt_leave_unordered(u32 spaces)
{
    __asm__ volatile("slt x0, %0, x0" : : "r"((u64)spaces));
}

/* clang calls this where an index is outside its array, if it is asked to. */
PRIMITIVE void __ubsan_handle_out_of_bounds_minimal(void)
{
    __asm__ volatile("slt x0, x0, x0");
}
