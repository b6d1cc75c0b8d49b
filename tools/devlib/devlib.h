/* The device library: what GPU code calls, as RV64 bitcode that rvsimt-lower links into it.
 *
 * A name says who calls the function. __nv_ is libdevice's prefix, which clang's CUDA headers use;
 * __nvvm_ stands for an LLVM intrinsic, __ptx_ for an instruction, and __rvsimt_ is our headers'.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* PTX's names. */
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef uint8_t u8, b8;
typedef uint16_t u16, b16;
typedef uint32_t u32, b32;
typedef uint64_t u64, b64;
typedef float f32;
typedef double f64;

/* Inlined even into code that is not optimised, so that a thread that waits or faults here stands
 * in the user's function. */
#define PRIMITIVE __attribute__((always_inline, convergent))
#define OUT_OF_LINE __attribute__((noinline))

/* DEFINE(int, twice, (int x), 2 * x) */
#define DEFINE(type, name, parameters, ...)                                                        \
    PRIMITIVE type name parameters                                                                 \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

#define BITS_AS(type, value) __builtin_bit_cast(type, value)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* An instruction of docs/simt-extension.md. */
#define SIMT(funct7, operands) ".insn r 0x0b, 5, " #funct7 ", " operands

/* One that does not change while a thread lives. */
#define READ_ID(csr)                                                                               \
    ({                                                                                             \
        u64 id;                                                                                    \
        __asm__("csrr %0, " #csr : "=r"(id));                                                      \
        id;                                                                                        \
    })

enum { WARP_SIZE = 32 };

/* ---- threads.c ---- */

void __rvsimt_barrier(void);
void __rvsimt_fence(void);
u64 __rvsimt_cycles(void);
void __rvsimt_yield(void);
u32 __rvsimt_coordinate(unsigned what, unsigned axis);

enum { THREAD_ID, BLOCK_ID, BLOCK_SIZE, GRID_SIZE };

/* ---- warp.c ---- */

u32 __rvsimt_lane(void);
u32 __rvsimt_active_mask(void);
void __rvsimt_sync_warp(u32 members);
u32 __rvsimt_ballot(u32 members, bool vote);
bool __rvsimt_any(u32 members, bool vote);
bool __rvsimt_all(u32 members, bool vote);
u32 __rvsimt_shuffle(u32 members, u32 value, u32 source);
u32 __rvsimt_match_any(u32 members, u64 value);

/* ---- atomics.c ---- */

f32 __rvsimt_atomic_add_f32(f32 *place, f32 value);
f64 __rvsimt_atomic_add_f64(f64 *place, f64 value);
u32 __rvsimt_atomic_increment(u32 *place, u32 limit);
u32 __rvsimt_atomic_decrement(u32 *place, u32 limit);

/* ---- c_library.c ---- */

void __rvsimt_assert_fail(const char *expression, const char *file, unsigned line);
