/* A tiny module for the loaders' fuzz target to start from, with each kind of relocation. */
    .text
    .globl __simt_kernel_return
kernel:
    lui a0, %hi(pointer)
    lw a0, %lo(pointer)(a0)
    csrr t0, mhartid
    beqz t0, 1f
    lla a0, pointer
1:  ret
__simt_kernel_return:
    .insn r 0x0b, 5, 0x40, x0, x0, x0 /* simt.exit */

    .data
__init_array_start:
pointer:
    .word kernel
__init_array_end:
