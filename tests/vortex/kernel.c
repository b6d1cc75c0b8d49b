/* Each thread adds to its result what its core's opposite thread has put into local memory.
 * Without a host, mscratch is 0, and MODE says what to do. */
#include <stdint.h>

enum { RIGHT, NO_BARRIER, NULL_POINTER, SLOW };

#ifndef MODE
#define MODE RIGHT
#endif

#define CSR(number)                                                                                \
    ({                                                                                             \
        uintptr_t value;                                                                           \
        __asm__ volatile("csrr %0, " #number : "=r"(value));                                       \
        value;                                                                                     \
    })
#define VORTEX(funct3, a, b)                                                                       \
    __asm__ volatile(".insn r 0x0b, " #funct3 ", 0, x0, %0, %1" : : "r"(a), "r"(b) : "memory")

static uint32_t own_results[256];

__attribute__((noinline)) static uint32_t value_of(unsigned thread)
{
    uintptr_t token, odd = thread % 2;
    __asm__ volatile(".insn r 0x0b, 2, 0, %0, %1, x0" : "=r"(token) : "r"(odd) : "memory");
    volatile uint32_t value = odd ? 100 * thread : thread; /* in split */
    VORTEX(3, token, 0);
    return value;
}

void kernel(void)
{
    const uint64_t *arguments = (const uint64_t *)CSR(0x340);
    unsigned mode = arguments ? arguments[0] : MODE;
    uint32_t *results = arguments ? (uint32_t *)(uintptr_t)arguments[1] : own_results;
    unsigned thread = CSR(0xf14), per_core = CSR(0xfc0) * CSR(0xfc1), place = thread % per_core;
    uint32_t *local = (uint32_t *)CSR(0xfc3);
    local[place] = value_of(thread); /* write */
    if (mode != NO_BARRIER)
        VORTEX(4, 0, CSR(0xfc1));
    for (volatile unsigned i = 0; mode == SLOW && i < 3000000; i++)
        continue;
    if (mode == NULL_POINTER)
        results = 0;
    results[thread] += local[per_core - 1 - place]; /* read */
    if (!arguments &&
        results[thread] != (100 - thread % 2 * 99) * (thread - place + per_core - 1 - place))
        *(volatile uint32_t *)0x88 = 1;
    *(volatile uint32_t *)(0x90 + 256 * CSR(0xcc2)) = 1; /* where minstret goes */
}

/* Every thread gets a stack of 8 KiB below local memory. */
__asm__(".section .text.start, \"ax\"\n"
        ".globl _start\n"
        "_start: csrr t0, 0xfc1; la t1, 1f; .insn r 0x0b, 1, 0, x0, t0, t1\n"
        "1: li t0, -1; .insn r 0x0b, 0, 0, x0, t0, x0\n"
        "csrr sp, 0xfc3; csrr t0, mhartid; slli t0, t0, 13; sub sp, sp, t0\n"
        "call kernel\n"
        ".insn r 0x0b, 0, 0, x0, x0, x0\n"
        ".text");
