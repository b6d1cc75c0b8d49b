/* Touches MIB mebibytes of flat RAM from 0x20000000 on, and a word of the stack. */
        .globl _start
_start: li t0, 0x20000000
        li t1, 0x20000000 + (MIB << 20)
        li t2, 4096
1:      sw t2, 0(t0)
        add t0, t0, t2
        bltu t0, t1, 1b
        sw t2, -4(sp)
        li a0, 0
        li a7, 93
        ecall
