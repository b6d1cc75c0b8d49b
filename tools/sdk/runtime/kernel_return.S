/* Where every kernel returns to. */

    .cfi_sections .debug_frame
    .section .text.__simt_thread, "ax", @progbits
    .type __simt_thread, @function
__simt_thread:
    .cfi_startproc
    .cfi_undefined ra /* backtraces end here */

    /* Unwinders look up the address before a return address, where they expect the call. */
    nop
    .globl __simt_kernel_return
__simt_kernel_return:
    .insn r 0x0b, 5, 0x40, x0, x0, x0 /* simt.exit */
    .cfi_endproc
    .size __simt_thread, . - __simt_thread
