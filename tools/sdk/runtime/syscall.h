/* System calls, as emu/base/abi.h defines them. */
#pragma once

#include "emu/base/abi.h"

#define RVSIMT_SYS_GETPID 172

/* SYSCALL(NAME, arguments...) gives the result, or a negative Linux error number. As a macro it
 * adds no frame to the backtrace of a failed assertion or a waiting lane. */
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(name, p0, p1, p2, p3, p4, p5, ...)                                          \
    ({                                                                                             \
        /* First, since a call among them would overwrite the registers. */                        \
        const long values[] = {(long)(p0), (long)(p1), (long)(p2),                                 \
                               (long)(p3), (long)(p4), (long)(p5)};                                \
        register long a0 __asm__("a0") = values[0], a1 __asm__("a1") = values[1];                  \
        register long a2 __asm__("a2") = values[2], a3 __asm__("a3") = values[3];                  \
        register long a4 __asm__("a4") = values[4], a5 __asm__("a5") = values[5];                  \
        register long a7 __asm__("a7") = RVSIMT_SYS_##name;                                        \
        __asm__ volatile("ecall"                                                                   \
                         : "+r"(a0)                                                                \
                         : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7)                    \
                         : "memory");                                                              \
        a0;                                                                                        \
    })

/* The same by the C library's convention: on failure it sets errno and gives -1. */
#define CHECKED_SYSCALL(...) __simt_check_result(SYSCALL(__VA_ARGS__))

long __simt_check_result(long result);

/* open(), under a name that a program cannot replace. Takes picolibc's flags. */
int __simt_open(const char *path, int flags, int mode);
