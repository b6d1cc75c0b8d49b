/* Where every kernel returns to. */

    .file 1 "kernel_return.S" /* so the assembler makes no line table, and gdb looks for no source */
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
    nop /* where a debugger shows a thread that has exited */
    .cfi_endproc
    .size __simt_thread, . - __simt_thread
