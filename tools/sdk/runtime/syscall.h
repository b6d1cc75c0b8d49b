/* System calls, as emu/host/abi.h defines them. */
#pragma once

#include "emu/host/abi.h"

/* SYSCALL(NAME, arguments...) gives the result, or a negative Linux error number. */
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(name, a0, a1, a2, a3, a4, a5, ...)                                          \
    system_call(RVSIMT_SYS_##name, (long)(a0), (long)(a1), (long)(a2), (long)(a3), (long)(a4),     \
                (long)(a5))

/* The same by the C library's convention: on failure it sets errno and gives -1. */
#define CHECKED_SYSCALL(...) __simt_check_result(SYSCALL(__VA_ARGS__))

long __simt_check_result(long result);

/* open(), under a name that a program cannot replace. Takes picolibc's flags. */
int __simt_open(const char *path, int flags, int mode);

static inline __attribute__((always_inline)) long
system_call(long number, long first, long second, long third, long fourth, long fifth, long sixth)
{
    register long a0 __asm__("a0") = first;
    register long a1 __asm__("a1") = second;
    register long a2 __asm__("a2") = third;
    register long a3 __asm__("a3") = fourth;
    register long a4 __asm__("a4") = fifth;
    register long a5 __asm__("a5") = sixth;
    register long a7 __asm__("a7") = number;

    __asm__ volatile("ecall"
                     : "+r"(a0)
                     : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7)
                     : "memory");
    return a0;
}
