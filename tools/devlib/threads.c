/* A thread's place in the grid, and its ways of waiting for other warps. */
#include "emu/base/abi.h"
#include "tools/devlib/devlib.h"

#define SHARED __attribute__((address_space(3), loader_uninitialized))

#define COORDINATE_CASE(number)                                                                    \
    case number:                                                                                   \
        __asm__(SIMT(0x43, "%0, x0, x" #number) : "=r"(value));                                    \
        break;

PRIMITIVE u32 __rvsimt_coordinate(unsigned what, unsigned axis)
{
    u64 value = 0;
    // clang-format off
    switch (4 * what + axis) {
        COORDINATE_CASE(0) COORDINATE_CASE(1) COORDINATE_CASE(2)
        COORDINATE_CASE(4) COORDINATE_CASE(5) COORDINATE_CASE(6)
        COORDINATE_CASE(8) COORDINATE_CASE(9) COORDINATE_CASE(10)
        COORDINATE_CASE(12) COORDINATE_CASE(13) COORDINATE_CASE(14)
    }
    // clang-format on
    __builtin_assume(value <= (what == THREAD_ID ? 1023 : what == BLOCK_SIZE ? 1024 : INT32_MAX));
    return (u32)value;
}

#define COORDINATES(variable, sreg, what)                                                          \
    PRIMITIVE void __rvsimt_get_##variable(u32 axes[3])                                            \
    {                                                                                              \
        axes[0] = __rvsimt_coordinate(what, 0);                                                    \
        axes[1] = __rvsimt_coordinate(what, 1);                                                    \
        axes[2] = __rvsimt_coordinate(what, 2);                                                    \
    }                                                                                              \
    AXIS(sreg##_x, what, 0) AXIS(sreg##_y, what, 1) AXIS(sreg##_z, what, 2)
#define AXIS(sreg, what, axis)                                                                     \
    DEFINE(u32, __ptx__##sreg, (void), __rvsimt_coordinate(what, axis))                            \
    DEFINE(u32, __nvvm_read_ptx_sreg_##sreg, (void), __rvsimt_coordinate(what, axis))

COORDINATES(threadIdx, tid, THREAD_ID)
COORDINATES(blockIdx, ctaid, BLOCK_ID)
COORDINATES(blockDim, ntid, BLOCK_SIZE)
COORDINATES(gridDim, nctaid, GRID_SIZE)

/* ---- Time and order ---- */

PRIMITIVE u64 __rvsimt_cycles(void)
{
    u64 count;
    __asm__ volatile("rdcycle %0" : "=r"(count) : : "memory");
    return count;
}

PRIMITIVE void __rvsimt_clobber_memory(void)
{
    __asm__ volatile("" : : : "memory");
}

DEFINE(void, __rvsimt_fence, (void), __atomic_thread_fence(__ATOMIC_SEQ_CST))
DEFINE(void, __nvvm_membar_cta, (void), __rvsimt_fence())
DEFINE(void, __nvvm_membar_gl, (void), __rvsimt_fence())
DEFINE(void, __nvvm_membar_sys, (void), __rvsimt_fence())
DEFINE(s32, __nvvm_read_ptx_sreg_clock, (void), (s32)__rvsimt_cycles())
DEFINE(s64, __nvvm_read_ptx_sreg_clock64, (void), (s64)__rvsimt_cycles())

static PRIMITIVE void system_call(u64 number, u64 first, u64 second, u64 third)
{
    register u64 a0 __asm__("a0") = first, a1 __asm__("a1") = second, a2 __asm__("a2") = third;
    register u64 a3 __asm__("a3") = 0, a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a7) : "memory");
}

DEFINE(void, __rvsimt_yield, (void), system_call(RVSIMT_SYS_SCHED_YIELD, 0, 0, 0))

/* ---- Barriers ---- */

PRIMITIVE void __rvsimt_barrier(void)
{
    __asm__ volatile(SIMT(0x41, "x0, x0, x0") : : : "memory");
}

/* Shared memory starts with any contents, and any thread may have exited, so all clear the count.
 */
static PRIMITIVE u32 count_at_barrier(bool vote)
{
    static SHARED u32 __rvsimt_votes;
    __atomic_exchange_n(&__rvsimt_votes, 0, __ATOMIC_RELAXED);
    __rvsimt_barrier();
    __atomic_fetch_add(&__rvsimt_votes, vote, __ATOMIC_RELAXED);
    __rvsimt_barrier();
    u32 count = __rvsimt_votes;
    __rvsimt_barrier();
    return count;
}

DEFINE(void, __nvvm_barrier0, (void), __rvsimt_barrier())
DEFINE(s32, __nvvm_barrier0_popc, (s32 vote), (s32)count_at_barrier(vote))
DEFINE(s32, __nvvm_barrier0_or, (s32 vote), count_at_barrier(vote) != 0)
DEFINE(s32, __nvvm_barrier0_and, (s32 vote), count_at_barrier(!vote) == 0)

typedef struct {
    u32 arrived, generation;
} Gate;

/* Holds the caller until `count` threads have come. A gate starts as zeros, and can be used again.
 */
PRIMITIVE void __rvsimt_pass_gate(Gate *gate, u32 count)
{
    enum { FUTEX_WAIT = 128, FUTEX_WAKE = 129 }; /* the private forms */
    u32 generation = __atomic_fetch_add(&gate->generation, 0, __ATOMIC_RELAXED);
    if (__atomic_add_fetch(&gate->arrived, 1, __ATOMIC_ACQ_REL) == count) {
        __atomic_exchange_n(&gate->arrived, 0, __ATOMIC_RELAXED);
        __atomic_fetch_add(&gate->generation, 1, __ATOMIC_ACQ_REL);
        system_call(RVSIMT_SYS_FUTEX, (u64)&gate->generation, FUTEX_WAKE, INT32_MAX);
    }
    while (__atomic_fetch_add(&gate->generation, 0, __ATOMIC_ACQ_REL) == generation)
        system_call(RVSIMT_SYS_FUTEX, (u64)&gate->generation, FUTEX_WAIT, (u64)(s32)generation);
}

PRIMITIVE void __rvsimt_sync_grid(void)
{
    static Gate __rvsimt_grid_gate;
    __rvsimt_fence();
    __rvsimt_barrier();
    if (READ_ID(0xcf4) == 0) /* the block's first thread */
        __rvsimt_pass_gate(&__rvsimt_grid_gate, (u32)(READ_ID(0xcf1) / READ_ID(0xcf3)));
    __rvsimt_barrier();
    __rvsimt_fence();
}
