/* if (tid < 2) { if (tid == 0) A; else B; }, with structured instructions, in boot mode:
 *
 *     rvsimt-cc -nostdlib nested_if.S -o nested_if
 *     rvsimt --warps 1 --lanes 4 --reconverge mask-stack --trace - nested_if
 *
 * Each thread exits with 0 if it went the right way. */
#include <simt.inc>

    .globl _start
_start:
    csrr    s0, mhartid
    li      a0, 0
    slti    t0, s0, 2
    simt_if t0
        seqz    t1, s0
        simt_if t1
            li      a0, 2 /* A */
        simt_else
            li      a0, 1 /* B */
        simt_fi
        add     a0, a0, s0
        addi    a0, a0, -2
    simt_fi
    li      a7, 93
    ecall
