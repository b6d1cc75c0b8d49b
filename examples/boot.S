/* Boot mode: no library and no launch. Every thread starts at _start, as on Simty.
 *
 *     rvsimt-cc -nostdlib boot.S -o boot && rvsimt --warps 2 --lanes 4 --trace - boot
 *
 * Thread n adds up 1 to n, so the lanes leave the loop one by one, and the trace shows them meet
 * again after it. Thread 0 then checks the sum of those sums. */

#define SIMT_BARRIER .insn r 0x0b, 5, 0x41, x0, x0, x0
#define SIMT_GLOBAL_SIZE 0xcf1
#define SYS_WRITE 64
#define SYS_EXIT 93

    .text
    .globl _start
_start:
    csrr    s0, mhartid
    li      t0, 0               /* the sum */
    mv      t1, s0              /* the next term */
    beqz    t1, add_to_total
next_term:
    add     t0, t0, t1
    addi    t1, t1, -1
    bnez    t1, next_term

add_to_total:
    lla     s1, total
    amoadd.w zero, t0, (s1)
    SIMT_BARRIER
    li      a0, 0
    bnez    s0, exit

    /* With N threads, 6 times the total is (N - 1) N (N + 1): here, in the low 32 bits. */
    csrr    t0, SIMT_GLOBAL_SIZE
    mul     t1, t0, t0
    addi    t1, t1, -1
    mul     t1, t1, t0
    lw      t2, (s1)
    li      t3, 6
    mul     t2, t2, t3
    sub     t2, t2, t1
    slli    t2, t2, __riscv_xlen - 32
    snez    a0, t2
    bnez    a0, exit

    li      a0, 1               /* standard output */
    lla     a1, message
    lla     a2, message_end
    sub     a2, a2, a1
    li      a7, SYS_WRITE
    ecall
    li      a0, 0

exit:
    li      a7, SYS_EXIT        /* ends this thread, with the status in a0 */
    ecall

    .section .rodata
message:
    .ascii  "the threads' sums add up: correct\n"
message_end:

    .bss
    .balign 4
total:
    .zero   4
