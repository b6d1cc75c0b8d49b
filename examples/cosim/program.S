/* Each lane counts the bits of its number that differ from the sign. The lanes part at every bit,
 * and leave the loop at different times. */
#define SYS_EXIT 93

    .option norelax             /* the core starts with no global pointer */
    .text
    .globl _start
_start:
    csrr    s0, mhartid
    slli    t0, s0, 1
    lla     t1, numbers
    add     t1, t1, t0
    lh      a0, 0(t1)
    jal     count_bits
    lla     t1, counts
    add     t1, t1, s0
    sb      a0, 0(t1)
    lbu     a1, 0(t1)
    sub     a0, a0, a1          /* the exit status: 0 if the count is in memory */
    li      a7, SYS_EXIT
    j       exit

count_bits:
    mv      t0, a0
    li      a0, 0
    slti    t1, t0, 0
    neg     t1, t1              /* all bits equal to the sign */
next_bit:
    xor     t2, t0, t1
    andi    t2, t2, 1
    beqz    t2, shift
    addi    a0, a0, 1
shift:
    srai    t0, t0, 1
    bne     t0, t1, next_bit
    ret

exit:
    ecall

    .data
numbers:
    .half   45, -7, -100, 3
counts:
    .zero   4
