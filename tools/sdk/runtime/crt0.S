/* The entry point. */

    .file 1 "crt0.S" /* so the assembler makes no line table, and gdb looks for no source */
    .cfi_sections .debug_frame
    .text
    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .cfi_undefined ra /* backtraces end here */

    /* rvsimt cannot preset gp in a stripped program. */
    .option push
    .option norelax
    lla gp, __global_pointer$
    .option pop

    mv a0, a1 /* argv, which is null in boot mode */
    call __simt_start
    unimp
    .cfi_endproc
    .size _start, . - _start
