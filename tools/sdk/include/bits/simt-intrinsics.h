/* How <simt.h> turns into the instructions of docs/simt-extension.md.
 *
 * Each operation is a macro, and a function for those who take its address. gcc gives the body of
 * an inline function the header's line numbers, even that of an artificial one; a macro's
 * instructions belong to the caller's line, where breakpoints, traces and reports need them. */
#ifndef _SIMT_H
#error "include <simt.h> instead"
#endif

#ifdef __cplusplus
#define __SIMT_STATIC_ASSERT static_assert
#else
#define __SIMT_STATIC_ASSERT _Static_assert
#endif

/* ---- Encodings ---- */

#define __SIMT_INSN(funct7, operands) ".insn r 0x0b, 5, " #funct7 ", " operands

/* Spelled as .insn so that it assembles whether or not -march names Zicsr. */
#define __SIMT_CSR(type, number)                                                                   \
    __extension__({                                                                                \
        unsigned long __csr;                                                                       \
        __asm__(".insn i 0x73, 2, %0, x0, " #number " - 0x1000" : "=r"(__csr));                    \
        (type) __csr;                                                                              \
    })

#define __SIMT_COORDS(x_field, y_field, z_field)                                                   \
    __extension__({                                                                                \
        simt_dim3 __coords;                                                                        \
        __asm__(__SIMT_INSN(0x43, "%0, x0, x" #x_field) : "=r"(__coords.x));                       \
        __asm__(__SIMT_INSN(0x43, "%0, x0, x" #y_field) : "=r"(__coords.y));                       \
        __asm__(__SIMT_INSN(0x43, "%0, x0, x" #z_field) : "=r"(__coords.z));                       \
        __coords;                                                                                  \
    })

/* ---- Masks in registers ----
 *
 * On RV32 a mask takes two adjacent registers, which only fixed names give under every compiler.
 * Such variables hold their value only up to the next call, so they are set last. */

#if __riscv_xlen == 32
#define __SIMT_MEMBER_REGISTERS(mask)                                                              \
    register uint32_t __in_low __asm__("a2") = (uint32_t)(mask);                                   \
    register uint32_t __in_high __asm__("a3") = (uint32_t)((mask) >> 32)
#define __SIMT_MEMBER_OPERANDS [__rs2] "r"(__in_low), "r"(__in_high)
#define __SIMT_RESULT_REGISTERS                                                                    \
    register uint32_t __out_low __asm__("a4");                                                     \
    register uint32_t __out_high __asm__("a5")
#define __SIMT_RESULT_OPERANDS "=r"(__out_low), "=r"(__out_high)
#define __SIMT_RESULT ((simt_mask)__out_high << 32 | __out_low)
#else
#define __SIMT_MEMBER_REGISTERS(mask) simt_mask __in = (mask)
#define __SIMT_MEMBER_OPERANDS [__rs2] "r"(__in)
#define __SIMT_RESULT_REGISTERS simt_mask __out
#define __SIMT_RESULT_OPERANDS "=r"(__out)
#define __SIMT_RESULT __out
#endif

/* ---- Collectives ---- */

/* Evaluates the arguments that every collective has, once each. */
#define __SIMT_ARGUMENTS(members, operand)                                                         \
    const simt_mask __members = (members);                                                         \
    const unsigned __operand = (operand)

/* Issues `insn`, which lacks its last field, on the values of __SIMT_ARGUMENTS; the rest of the
 * parameters are its outputs. `members` is looked at only to give "all lanes" its short form. */
#define __SIMT_COLLECTIVE(insn, members, ...)                                                      \
    do {                                                                                           \
        if (__builtin_constant_p(members) && (simt_mask)(members) == SIMT_ALL_LANES) {             \
            __asm__ __volatile__(insn "x0" : __VA_ARGS__ : [__rs1] "r"(__operand) : "memory");     \
        } else {                                                                                   \
            __SIMT_MEMBER_REGISTERS(__members);                                                    \
            __asm__ __volatile__(insn "%[__rs2]"                                                   \
                                 : __VA_ARGS__                                                     \
                                 : [__rs1] "r"(__operand), __SIMT_MEMBER_OPERANDS                  \
                                 : "memory");                                                      \
        }                                                                                          \
    } while (0)

#define __SIMT_VOTE(funct7, members, predicate)                                                    \
    __extension__({                                                                                \
        __SIMT_ARGUMENTS(members, !!(predicate));                                                  \
        int __vote;                                                                                \
        __SIMT_COLLECTIVE(__SIMT_INSN(funct7, "%0, %[__rs1], "), members, "=r"(__vote));           \
        __vote;                                                                                    \
    })

#define __SIMT_SHUFFLE_WORD(funct7, members, word)                                                 \
    __SIMT_COLLECTIVE(__SIMT_INSN(funct7, "%0, %[__rs1], "), members, "+r"(word))

#if __riscv_xlen == 32
#define __SIMT_SHUFFLE_64(funct7, members, bits)                                                   \
    do {                                                                                           \
        uint32_t __low = (uint32_t)(bits), __high = (uint32_t)((bits) >> 32);                      \
        __SIMT_SHUFFLE_WORD(funct7, members, __low);                                               \
        __SIMT_SHUFFLE_WORD(funct7, members, __high);                                              \
        (bits) = (uint64_t)__high << 32 | __low;                                                   \
    } while (0)
#else
#define __SIMT_SHUFFLE_64 __SIMT_SHUFFLE_WORD
#endif

/* Adding 0 drops qualifiers and promotes narrow integers. */
#define __SIMT_SHUFFLE(funct7, members, value, operand)                                            \
    __extension__({                                                                                \
        __SIMT_ARGUMENTS(members, operand);                                                        \
        __typeof__((value) + 0) __value = (value);                                                 \
        __SIMT_STATIC_ASSERT(sizeof __value <= 8, "a shuffle moves 32 or 64 bits");                \
        if (sizeof __value == 4) {                                                                 \
            uint32_t __bits;                                                                       \
            __builtin_memcpy(&__bits, &__value, 4);                                                \
            __SIMT_SHUFFLE_WORD(funct7, members, __bits);                                          \
            __builtin_memcpy(&__value, &__bits, 4);                                                \
        } else {                                                                                   \
            uint64_t __bits;                                                                       \
            __builtin_memcpy(&__bits, &__value, sizeof __value);                                   \
            __SIMT_SHUFFLE_64(funct7, members, __bits);                                            \
            __builtin_memcpy(&__value, &__bits, sizeof __value);                                   \
        }                                                                                          \
        __value;                                                                                   \
    })

#define simt_any(members, predicate) __SIMT_VOTE(0x4a, members, predicate)
#define simt_all(members, predicate) __SIMT_VOTE(0x4b, members, predicate)

#define simt_ballot(members, predicate)                                                            \
    __extension__({                                                                                \
        __SIMT_ARGUMENTS(members, !!(predicate));                                                  \
        __SIMT_RESULT_REGISTERS;                                                                   \
        __SIMT_COLLECTIVE(__SIMT_INSN(0x49, "%0, %[__rs1], "), members, __SIMT_RESULT_OPERANDS);   \
        __SIMT_RESULT;                                                                             \
    })

#define simt_active_mask()                                                                         \
    __extension__({                                                                                \
        __SIMT_RESULT_REGISTERS;                                                                   \
        __asm__ __volatile__(__SIMT_INSN(0x42, "%0, x0, x0") : __SIMT_RESULT_OPERANDS);            \
        __SIMT_RESULT;                                                                             \
    })

/* ---- Waiting and ending ----
 *
 * A waiting thread stands at the instruction after the one that made it wait. The nop keeps that
 * on the same source line, so a breakpoint on the next line fires only when the wait is over. */

#define simt_barrier()                                                                             \
    __extension__({ __asm__ __volatile__(__SIMT_INSN(0x41, "x0, x0, x0\n\tnop") : : : "memory"); })

#define simt_sync_warp(members)                                                                    \
    __extension__({                                                                                \
        const simt_mask __members = (members);                                                     \
        if (__builtin_constant_p(members) && (simt_mask)(members) == SIMT_ALL_LANES) {             \
            __asm__ __volatile__(__SIMT_INSN(0x48, "x0, x0, x0\n\tnop") : : : "memory");           \
        } else {                                                                                   \
            __SIMT_MEMBER_REGISTERS(__members);                                                    \
            __asm__ __volatile__(__SIMT_INSN(0x48, "x0, x0, %[__rs2]\n\tnop")                      \
                                 :                                                                 \
                                 : __SIMT_MEMBER_OPERANDS                                          \
                                 : "memory");                                                      \
        }                                                                                          \
    })

#define simt_exit()                                                                                \
    __extension__({                                                                                \
        __asm__ __volatile__(__SIMT_INSN(0x40, "x0, x0, x0") : : : "memory");                      \
        __builtin_unreachable();                                                                   \
    })

/* ---- Ids and sizes ---- */

#define simt_global_id() __SIMT_CSR(unsigned, 0xcf0)
#define simt_global_size() __SIMT_CSR(unsigned, 0xcf1)
#define simt_block_id() __SIMT_CSR(unsigned, 0xcf2)
#define simt_block_size() __SIMT_CSR(unsigned, 0xcf3)
#define simt_thread_id() __SIMT_CSR(unsigned, 0xcf4)
#define simt_warp_id() __SIMT_CSR(unsigned, 0xcf5)
#define simt_warp_size() __SIMT_CSR(unsigned, 0xcf6)
#define simt_lane_id() __SIMT_CSR(unsigned, 0xcf7)
#define simt_shared() __builtin_assume_aligned(__SIMT_CSR(void *, 0xcf8), 16)
#define simt_shared_size() __SIMT_CSR(size_t, 0xcf9)

#define simt_thread_id_3d() __SIMT_COORDS(0, 1, 2)
#define simt_block_id_3d() __SIMT_COORDS(4, 5, 6)
#define simt_block_size_3d() __SIMT_COORDS(8, 9, 10)
#define simt_grid_size_3d() __SIMT_COORDS(12, 13, 14)

#define simt_global_id_3d()                                                                        \
    __extension__({                                                                                \
        const simt_dim3 __block = simt_block_id_3d(), __size = simt_block_size_3d();               \
        simt_dim3 __id = simt_thread_id_3d();                                                      \
        __id.x += __block.x * __size.x;                                                            \
        __id.y += __block.y * __size.y;                                                            \
        __id.z += __block.z * __size.z;                                                            \
        __id;                                                                                      \
    })

/* ---- The functions behind the macros ---- */

#define __SIMT_QUERY(type, name)                                                                   \
    __SIMT_INLINE type(name)(void)                                                                 \
    {                                                                                              \
        return name();                                                                             \
    }

#define __SIMT_POLL(type, name)                                                                    \
    __SIMT_INLINE type(name)(simt_mask __lanes, int __predicate)                                   \
    {                                                                                              \
        return name(__lanes, __predicate);                                                         \
    }

__SIMT_QUERY(unsigned, simt_global_id)
__SIMT_QUERY(unsigned, simt_global_size)
__SIMT_QUERY(unsigned, simt_block_id)
__SIMT_QUERY(unsigned, simt_block_size)
__SIMT_QUERY(unsigned, simt_thread_id)
__SIMT_QUERY(unsigned, simt_warp_id)
__SIMT_QUERY(unsigned, simt_warp_size)
__SIMT_QUERY(unsigned, simt_lane_id)
__SIMT_QUERY(void *, simt_shared)
__SIMT_QUERY(size_t, simt_shared_size)
__SIMT_QUERY(simt_dim3, simt_global_id_3d)
__SIMT_QUERY(simt_dim3, simt_grid_size_3d)
__SIMT_QUERY(simt_dim3, simt_block_id_3d)
__SIMT_QUERY(simt_dim3, simt_block_size_3d)
__SIMT_QUERY(simt_dim3, simt_thread_id_3d)
__SIMT_QUERY(simt_mask, simt_active_mask)
__SIMT_POLL(simt_mask, simt_ballot)
__SIMT_POLL(int, simt_any)
__SIMT_POLL(int, simt_all)

__SIMT_INLINE void(simt_barrier)(void)
{
    simt_barrier();
}

__SIMT_INLINE void(simt_sync_warp)(simt_mask __lanes)
{
    simt_sync_warp(__lanes);
}

__SIMT_INLINE void(simt_exit)(void)
{
    simt_exit();
}

/* The size tells the runtime which fields the caller was compiled with. */
int __simt_launch_grid(simt_kernel *, void *, const simt_launch_config *, size_t __config_size);

__SIMT_INLINE int simt_launch_grid(simt_kernel *__kernel, void *__arg,
                                   const simt_launch_config *__config)
{
    return __simt_launch_grid(__kernel, __arg, __config, sizeof *__config);
}

/* C++ calls these where a statement expression cannot stand, as in a member's initialiser. */
#ifdef __cplusplus
#undef simt_global_id
#undef simt_global_size
#undef simt_block_id
#undef simt_block_size
#undef simt_thread_id
#undef simt_warp_id
#undef simt_warp_size
#undef simt_lane_id
#undef simt_shared
#undef simt_shared_size
#endif
